import math

import ETDQualitizer as reference
import numpy as np
import pandas as pd
import pytest

from gazerig.session.geometry import Screen
from gazerig.session.quality import gaze_quality

SCREEN = Screen(1920, 1080, 528.0, 297.0, 650.0)


def assert_as_reference(time_s, x, y, target, rate_hz, distance_mm=650.0):
    """Positions are from the screen's centre, as ETDQualitizer takes them."""
    screen = reference.ScreenConfiguration(528.0, 297.0, 1920, 1080, distance_mm)
    expected = reference.DataQuality(x, y, time_s, "pixels", screen)
    arguments = SCREEN, time_s, x + 960, y + 540
    options = {"rate_hz": rate_hz, "distance_mm": distance_mm}
    found = gaze_quality(*arguments, target_px=(target[0] + 960, target[1] + 540), **options)
    assert found.accuracy_deg == pytest.approx(expected.accuracy(*screen.pix_to_deg(*target))[0])
    assert found.rms_s2s_deg == pytest.approx(expected.precision_RMS_S2S()[0])
    assert found.std_deg == pytest.approx(expected.precision_STD()[0])
    assert found.bcea_deg2 == pytest.approx(expected.precision_BCEA()[0])
    assert found.effective_rate_hz == pytest.approx(expected.effective_frequency())
    losses = expected.data_loss_from_expected(rate_hz), expected.data_loss_from_invalid()
    assert 100 * found.data_loss == pytest.approx(max(losses), abs=1e-6)

    sliding = gaze_quality(*arguments, window_s=24 / rate_hz, **options)
    ours = {"RMS-S2S": sliding.rms_s2s_deg, "STD": sliding.std_deg, "BCEA": sliding.bcea_deg2}
    for name, value in ours.items():
        assert value == pytest.approx(expected.precision_using_moving_window(24, name))


@pytest.mark.parametrize(("distance_mm", "lost"), [(650.0, 0), (500.0, 0.1), (800.0, 0.3)])
def test_matches_etdqualitizer_with_invalid_and_undelivered_samples(distance_mm, lost):
    rng = np.random.default_rng(1)
    time = np.delete(np.arange(300) / 120, slice(100, 112))
    x = rng.normal(700, 9, time.size)
    y = rng.normal(-400, 5, time.size) + 0.4 * (x - 700)
    missing = rng.random(time.size) < lost
    x[missing] = y[missing] = np.nan
    assert_as_reference(time, x, y, (680, -380), 120, distance_mm)


def test_matches_etdqualitizer_on_a_real_validation(shared_data):
    table = pd.read_csv(shared_data / "tobii/spectrum_120hz_validation.tsv.gz", sep="\t")
    targets = table[table["target_id"] > 0].groupby(["tar_x", "tar_y"])
    assert len(targets) == 9
    for target, rows in targets:
        time, x, y = rows[["timestamp", "left_x", "left_y"]].to_numpy().T
        assert_as_reference(time / 1000, x, y, target, 120)


@pytest.mark.parametrize("count", [0, 1, 50])
def test_no_valid_sample_is_never_a_perfect_score(count):
    lost = np.full(count, np.nan)
    found = gaze_quality(SCREEN, np.arange(count) / 60, lost, lost, rate_hz=60, target_px=(0, 0))
    assert np.isnan([found.accuracy_deg, found.rms_s2s_deg, found.std_deg, found.bcea_deg2]).all()
    assert (found.data_loss, found.effective_rate_hz) == (1, 0)


def test_one_sample_has_an_accuracy_but_no_precision():
    found = gaze_quality(SCREEN, [0.0], [960], [540], rate_hz=60, target_px=(1060, 540))
    assert found.accuracy_deg == pytest.approx(math.degrees(math.atan(27.5 / 650)))
    assert np.isnan([found.rms_s2s_deg, found.std_deg, found.bcea_deg2]).all()


def test_samples_missing_at_the_end_count_as_lost():
    still = np.full(100, 500.0)
    found = gaze_quality(SCREEN, np.arange(100) / 100, still, still, rate_hz=100, duration_s=4)
    assert (found.data_loss, found.effective_rate_hz) == (0.75, 25)


def test_noise_in_the_measured_distance_is_not_noise_in_gaze():
    still, distance = np.full(100, 1800.0), np.random.default_rng(0).normal(600, 10, 100)
    found = gaze_quality(
        SCREEN, np.arange(100) / 100, still, still, rate_hz=100, distance_mm=distance
    )
    assert found.rms_s2s_deg == 0
