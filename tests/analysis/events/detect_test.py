import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanpaths import LOOK_S, LOOKS, SACCADE_S, SCREEN, of_kind, recording_of, scanpath

from gazerig.analysis.events import detect, detect_events
from gazerig.analysis.events.table import COLUMNS
from gazerig.session.errors import GazerigError

each_detector = pytest.mark.parametrize("detector", ["adaptive", "clearview", "eyelink"])


@each_detector
@pytest.mark.parametrize("rate_hz", [50, 60, 120, 250, 300, 500, 1000, 2000])
@pytest.mark.parametrize("jitter", [0, 0.6])
def test_finds_each_look_at_every_rate(detector, rate_hz, jitter):
    time, *gaze = scanpath(rate_hz, jitter=jitter)
    events = detect_events(recording_of(time, right=gaze), detector)
    fixations, saccades = of_kind(events), of_kind(events, "saccade")
    np.testing.assert_allclose(fixations[["x_px", "y_px"]], LOOKS, atol=3)
    ends = LOOK_S * np.arange(1, 7)
    np.testing.assert_allclose(fixations["offset_s"], ends, atol=0.02 + 2 / rate_hz)
    assert fixations["duration_s"].between(0.4, 0.53).all()
    assert set(events["eye"]) == {"right"}
    assert len(saccades) == 5


@each_detector
@pytest.mark.parametrize("measured_mm", [np.nan, 450.0])
def test_saccades_are_measured_at_the_measured_distance(detector, measured_mm):
    time, *gaze = scanpath(1000)
    distance = measured_mm + np.random.default_rng(0).normal(0, 15, time.size)
    events = detect_events(recording_of(time, gaze, distance_mm=distance), detector)
    saccades = of_kind(events, "saccade")
    size = SCREEN.angle_deg(*LOOKS[:-1].T, *LOOKS[1:].T, measured_mm)
    assert len(of_kind(events)) == 6
    np.testing.assert_allclose(saccades["amplitude_deg"], size, rtol=0.03)
    np.testing.assert_allclose(saccades[["end_x_px", "end_y_px"]], LOOKS[1:], atol=10)
    # The peak of a minimum-jerk move is 1.875 times its mean speed.
    np.testing.assert_allclose(saccades["peak_velocity_deg_s"], 1.875 * size / SACCADE_S, rtol=0.06)


@each_detector
@pytest.mark.parametrize("rate_hz", [60, 500])
@pytest.mark.parametrize("delivered", [True, False])
def test_no_event_crosses_a_loss(detector, rate_hz, delivered):
    time, x, y = scanpath(rate_hz)
    lost = (time > 1.28) & (time < 1.4)
    x[lost] = np.nan
    keep = ~lost | delivered
    events = detect_events(recording_of(time[keep], (x[keep], y[keep])), detector)
    during = events[(events["onset_s"] < 1.39) & (events["offset_s"] > 1.29)]
    assert list(during["kind"]) == ["blink"] * delivered
    assert of_kind(events)["offset_s"].between(1.2, 1.28).sum() == 1


@each_detector
def test_the_lid_is_kept_out_of_fixations_and_saccades(detector):
    time, x, y = scanpath(500)
    y += np.interp(time, [1.27, 1.29, 1.39, 1.42], [0, 300, 300, 0])
    x[(time > 1.29) & (time < 1.39)] = np.nan
    events = detect_events(recording_of(time, (x, y)), detector)
    [blink] = of_kind(events, "blink").itertuples()
    assert blink.onset_s < 1.28 and blink.offset_s > 1.41
    assert not of_kind(events, "saccade")["onset_s"].between(1.2, 1.45).any()


@each_detector
def test_a_long_absence_is_no_blink(detector):
    time, x, y = scanpath(250)
    x[(time > 0.9) & (time < 2.1)] = np.nan
    assert of_kind(detect_events(recording_of(time, (x, y)), detector), "blink").empty


@each_detector
def test_trial_edges_cut_events_and_mark_what_was_under_way(detector):
    time, *gaze = scanpath(500)
    trials = {"onset_s": [0, 0.75, 1.25, 2.02, 2.75], "offset_s": [0.3, 1.25, 1.8, np.nan, 3]}
    trials["stimulus"] = ["a.png"] * 4 + [""]
    events = detect_events(recording_of(time, gaze, trials=trials), detector)
    for edge in (0.3, 0.75, 1.25, 1.8, 2.02, 2.75):
        assert not ((events["onset_s"] < edge) & (events["offset_s"] > edge)).any()
    assert list(events.loc[events["carried_over"], "onset_s"].round(2)) == [0, 0.75, 1.25]


@each_detector
def test_two_eyes_give_each_fixation_once(detector):
    time, x, y = scanpath(250)
    left_x = np.where((time > 1.1) & (time < 2.2), np.nan, x - 40)
    fixations = of_kind(detect_events(recording_of(time, (left_x, y), (x + 40, y)), detector))
    shift, eye = (40, "right") if detector == "eyelink" else (0, "both")
    np.testing.assert_allclose(fixations["x_px"], LOOKS[:, 0] + shift, atol=3)
    assert list(fixations["eye"]) == [eye, eye, "right", "right", eye, eye]


@each_detector
def test_blocks_do_not_change_the_result(detector, monkeypatch):
    time, *gaze = scanpath(250, repeats=15, noise_deg=0.02)
    whole = detect_events(recording_of(time, gaze), detector)
    monkeypatch.setattr(detect, "_BLOCK_S", 7.3)
    blocks = detect_events(recording_of(time, gaze), detector)
    assert list(blocks["kind"]) == list(whole["kind"])
    # The noise estimate draws on every other sample, which can move an edge by one.
    np.testing.assert_allclose(blocks["onset_s"], whole["onset_s"], atol=0.0041)


@each_detector
@given(
    count=st.integers(0, 12) | st.integers(0, 400),
    rate_hz=st.sampled_from([50, 120, 500, 2000]),
    lost=st.sampled_from([0, 0.05, 0.6, 1]),
    wander_px=st.sampled_from([0, 0.3, 30, 1e6]),
    seed=st.integers(0, 999),
)
def test_any_signal_gives_an_orderly_table(detector, count, rate_hz, lost, wander_px, seed):
    rng = np.random.default_rng(seed)
    time = np.cumsum(rng.choice([1, 2, 12], count, p=[0.97, 0.02, 0.01])) / rate_hz
    left, right = 500 + np.cumsum(rng.normal(0, wander_px, (2, 2, count)), axis=2)
    for eye in (left, right):
        eye[0, rng.random(count) < lost] = rng.choice([np.nan, np.inf])
    trials = {"onset_s": rng.uniform(-1, 2, 2), "offset_s": rng.uniform(2, 9, 2)}
    events = detect_events(recording_of(time, left, right, trials=trials), detector)
    assert tuple(events.columns) == COLUMNS
    assert events["carried_over"].dtype == bool
    assert (events["onset_s"].to_numpy()[1:] > events["offset_s"].to_numpy()[:-1]).all()
    assert (events["duration_s"] > 0).all()
    assert np.isfinite(of_kind(events)[["x_px", "y_px"]].to_numpy(float)).all()


def test_options_reach_the_detector():
    time, *gaze = scanpath(120)
    assert len(of_kind(detect_events(recording_of(time, gaze), "clearview", radius_px=200))) == 5


@pytest.mark.parametrize(
    ("detector", "options", "cause"),
    [("ivt", {}, "Use one of: adaptive"), ("tracker", {}, "no fixations from the tracker")],
)
def test_refusals_name_the_remedy(detector, options, cause):
    time, *gaze = scanpath(60)
    with pytest.raises(GazerigError, match=cause):
        detect_events(recording_of(time, gaze), detector, **options)
