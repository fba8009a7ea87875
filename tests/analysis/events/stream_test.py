import numpy as np
import pytest
from scanpaths import recording_of, scanpath

from gazerig.analysis.events import gaze_stream


@pytest.mark.parametrize("average", [True, False])
def test_no_jump_when_an_eye_drops_out(average):
    time, x, y = scanpath(500, noise_deg=0)
    half = 20 + 5 * time
    left, right = x - half, x + half
    left[:50] = left[400:700] = right[650:900] = right[-80:] = np.nan
    stream = gaze_stream(recording_of(time, (left, y), (right, y)), average=average)
    expected = x if average else x - half
    expected[650:700] = np.nan
    np.testing.assert_allclose(stream.x_px, expected, atol=2.2)
    assert np.nanmax(np.abs(np.diff(stream.x_px - expected))) < 1.1
    assert list(stream.eye[[0, 100, 500, 660, 800]]) == [2, 3 if average else 1, 2, 0, 1]


def test_a_wild_sample_at_the_edge_of_a_dropout_does_not_shift_it():
    time, x, y = scanpath(120, noise_deg=0)
    left = x - 20
    left[99], left[100:200] = 5000, np.nan
    stream = gaze_stream(recording_of(time, (left, y), (x + 20, y)))
    np.testing.assert_allclose(stream.x_px[100:200], x[100:200], atol=0.01)


def test_each_validation_chooses_the_eyes_until_the_next():
    time, x, y = scanpath(100, noise_deg=0)
    right = np.where((time > 0.5) & (time < 0.6), np.nan, x + 30)
    validations = {"time_s": [-1, 1, 1.5, 2], "eyes": ["right", "both", "", "left"]}
    stream = gaze_stream(recording_of(time, (x - 30, y), (right, y), validations=validations))
    # The eye that failed never stands in.
    expected = np.select([np.isnan(right), time < 1, time < 2], [np.nan, 30, 0], -30)
    np.testing.assert_allclose(stream.x_px - x, expected, atol=0.01)


def test_the_only_recorded_eye_is_used_whatever_was_validated():
    time, x, y = scanpath(100)
    validations = {"time_s": [-1], "eyes": ["left"]}
    assert (gaze_stream(recording_of(time, right=(x, y), validations=validations)).eye == 2).all()


def test_the_better_eye_is_the_more_accurate():
    time, x, y = scanpath(100)
    recording = recording_of(
        time,
        (x, y),
        (x, y),
        validations={"validation": [1], "time_s": [-1], "eyes": ["both"]},
        validation_points={"validation": 1, "eye": ["left", "right"], "accuracy_deg": [0.8, 0.3]},
    )
    assert (gaze_stream(recording, average=False).eye == 2).all()
