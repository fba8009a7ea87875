"""The detectors on plain arrays."""

import numpy as np
import pytest
from scanpaths import LOOKS, SCREEN, scanpath

from gazerig.analysis.events import Label, label_adaptive, label_clearview, label_eyelink
from gazerig.analysis.events.labels import runs
from gazerig.session.errors import GazerigError

TIME = np.arange(1000) / 1000
FLAT = np.zeros(1000)


def count(labels, label=Label.FIXATION):
    return runs(labels == label)[0].size


def ramp(size, seconds):
    return np.interp(TIME, [0.5, 0.5 + seconds], [0, size])


@pytest.mark.parametrize(
    ("x_deg", "options", "saccades"),
    [
        (ramp(1.0, 0.025), {}, 1),  # 40 deg/s
        (ramp(1.0, 0.025), {"velocity_deg_s": 50}, 0),
        (ramp(1.0, 0.05), {}, 0),
        (ramp(2.0, 0.004), {"velocity_deg_s": 500}, 1),
        (ramp(2.0, 0.004), {"velocity_deg_s": 500, "acceleration_deg_s2": 50_000}, 0),
        (ramp(1.0, 0.025), {"motion_deg": 1.5}, 0),
        (30 * TIME**2, {}, 0),  # pursuit that speeds up to 60 deg/s
    ],
)
def test_each_eyelink_threshold_has_its_effect(x_deg, options, saccades):
    assert count(label_eyelink(TIME, x_deg, FLAT, **options), Label.SACCADE) == saccades


@pytest.mark.parametrize(
    ("step_px", "at_s", "fixations"), [(49, 0.5, 1), (51, 0.5, 2), (99, 0.19, 1), (99, 0.2, 2)]
)
@pytest.mark.parametrize("rate_hz", [100, 2000])
def test_clearview_limits(step_px, at_s, fixations, rate_hz):
    time = np.arange(rate_hz) / rate_hz
    assert count(label_clearview(time, step_px * (time >= at_s), 0 * time)) == fixations


@pytest.mark.parametrize("label", [label_adaptive, label_clearview])
def test_flicker_does_not_split_a_fixation(label):
    time = np.arange(120) / 120
    x = np.zeros(120)
    x[[20, 50, 51, 52, 90]] = np.nan
    assert (label(time, x, x) == Label.FIXATION).all()


@pytest.mark.parametrize("rate_hz", [60, 120, 300])
@pytest.mark.parametrize("noise_deg", [0, 0.1, 0.3, 0.5])
def test_adaptive_needs_no_tuning_for_noise(rate_hz, noise_deg):
    time, x, y = scanpath(rate_hz, noise_deg=noise_deg, repeats=10)
    x[np.random.default_rng(1).random(x.size) < 0.03] = np.nan
    starts, stops = runs(label_adaptive(time, *SCREEN.to_degrees(x, y)) == Label.FIXATION)
    assert 60 <= starts.size <= 61
    centres = np.array([np.nanmean(x[a:b]) for a, b in zip(starts, stops, strict=True)])
    assert np.abs(centres[:, None] - LOOKS[:, 0]).min(axis=1).max() < 15


def test_adaptive_keeps_the_oscillation_out_of_the_fixation():
    since = np.maximum(TIME - 0.53, 0)
    x = ramp(8, 0.03) + 1.2 * np.exp(-since / 0.015) * np.sin(2 * np.pi * 45 * since)
    labels = label_adaptive(TIME, x + np.random.default_rng(0).normal(0, 0.01, 1000), FLAT)
    assert list(labels[[480, 515, 550, 600]]) == [1, 2, 3, 1]


@pytest.mark.parametrize("rate_hz", [50, 500])
@pytest.mark.parametrize("seconds", [0.12, 0.4])
def test_adaptive_never_takes_a_slow_sweep_for_a_fixation(rate_hz, seconds):
    time = np.arange(2 * rate_hz) / rate_hz
    y = np.interp(time, [0.8, 0.8 + seconds], [-10, 10])
    labels = label_adaptive(time, 0 * time, y)
    assert count(labels) == 2
    assert (labels[np.abs(y) < 8] != Label.FIXATION).all()


@pytest.mark.parametrize("label", [label_adaptive, label_clearview, label_eyelink])
@pytest.mark.parametrize(
    ("time", "cause"),
    [([0, 0.1, 0.1], "does not rise at sample 2"), ([0, 1], "long"), ([0, 2, 4], "in seconds")],
)
def test_bad_signals_are_named(label, time, cause):
    with pytest.raises(GazerigError, match=cause):
        label(time, [1, 2, 3], [1, 2, 3])
