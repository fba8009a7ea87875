import numpy as np
import pandas as pd
import pytest
from scanpaths import of_kind, recording_of, scanpath

from gazerig.analysis.events import DETECTORS, detect_events


def stored(*rows):
    table = pd.DataFrame(rows, columns=["kind", "eye", "onset_s", "offset_s", "x_px"])
    return table.assign(y_px=table["x_px"])


def summary(events):
    return list(events[["kind", "eye", "onset_s", "offset_s"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("detector", DETECTORS)
def test_a_fixation_list_is_its_own_result(detector):
    rows = [("fixation", "", 0.0, 0.1 + 0.2, 10), ("fixation", "", 0.3, 0.5, 20)]
    trials = {"onset_s": [0, 0.3], "offset_s": [0.3, 0.5], "stimulus": "a.png"}
    events = detect_events(recording_of([], events=stored(*rows), trials=trials), detector)
    assert summary(events) == [row[:4] for row in rows]
    np.testing.assert_allclose(events["duration_s"], [0.3, 0.2])
    assert not events["carried_over"].any()


def test_one_eye_counts_and_the_other_stands_in_without_a_jump():
    events = stored(
        ("fixation", "left", 0.0, 4.0, 100),
        ("fixation", "right", 0.0, 3.5, 130),
        ("saccade", "left", 4.1, 4.9, np.nan),
        ("blink", "left", 4.2, 4.8, np.nan),
        ("fixation", "right", 4.2, 4.7, 330),
        ("fixation", "left", 5.0, 6.0, 500),
        ("fixation", "right", 5.0, 6.0, 530),
    )
    found = detect_events(recording_of([], events=events), "tracker")
    assert list(found["eye"]) == ["left", "right", "left"]
    assert list(found["x_px"]) == [100, 300, 500]

    validations = {"time_s": [-1], "eyes": ["right"]}
    found = detect_events(recording_of([], events=events, validations=validations), "tracker")
    assert list(found["x_px"]) == [130, 330, 530]


def test_the_saccade_around_a_blink_is_the_blink():
    events = stored(
        ("fixation", "left", 0.0, 1.0, 100),
        ("saccade", "left", 1.1, 1.5, np.nan),
        ("blink", "left", 1.2, 1.3, np.nan),
        ("blink", "left", 1.35, 1.4, np.nan),
        ("saccade", "left", 2.0, 2.1, np.nan),
    )
    found = detect_events(recording_of([], events=events), "tracker")
    assert summary(found)[1:] == [("blink", "left", 1.1, 1.5), ("saccade", "left", 2.0, 2.1)]


def test_stored_events_are_cut_at_trial_edges_and_gaps():
    time, x, y = scanpath(100)
    keep = (time <= 2.0) | (time >= 2.5)
    recording = recording_of(
        time[keep],
        (x[keep], y[keep]),
        events=stored(("fixation", "left", 0.2, 2.9, 100)),
        trials={"onset_s": [0.5], "offset_s": [1.5], "stimulus": ["a.png"]},
    )
    found = of_kind(detect_events(recording, "tracker"))
    spans = [[0.2, 0.5], [0.5, 1.5], [1.5, 2.0], [2.5, 2.9]]
    assert found[["onset_s", "offset_s"]].to_numpy().tolist() == spans
    assert list(found["carried_over"]) == [False, True, False, False]
