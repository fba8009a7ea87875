import threading
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sittings import SCREEN, show, sit

from gazerig.experiment.clock import RealClock
from gazerig.experiment.scenes import Blank, Target, Text
from gazerig.hardware_sim import EYELINK, T120, Device, Participant
from gazerig.session.errors import GazerigError
from gazerig.session.schema import SAMPLE_DTYPE

READING = Text("Some words to read. " * 20)
both_models = pytest.mark.parametrize("model", [EYELINK, T120], ids=["eyelink", "t120"])


def validation(device):
    """The worse eye's mean and worst error over nine targets."""
    errors = []
    for x in (960, 200, 1720):
        for y in (540, 100, 980):
            samples = pd.DataFrame(show(device, Target(x, y), 1.3))
            gaze = samples[samples.time_s > device.clock.now() - 0.6].mean()
            xs, ys = ([gaze[f"{eye}_{axis}_px"] for eye in ("left", "right")] for axis in "xy")
            errors.append(SCREEN.angle_deg(xs, ys, x, y))
    errors = pd.DataFrame(errors)
    return errors.mean().max(), errors.max().max()


@both_models
@pytest.mark.parametrize("start_s", [0.0, 86_400.0])
def test_each_sample_comes_once_when_its_latency_has_passed(model, start_s):
    device, pieces = sit(model, start_s=start_s, drift_ppm=50), []
    for _ in range(600):
        device.clock.sleep(0.0173)
        pieces.append(device.read())
        due_s = device.clock.now() - model.latency_s
        if len(pieces[-1]):
            assert due_s - 1 / model.rate_hz - 1e-9 < pieces[-1]["time_s"][-1] <= due_s + 1e-9
        assert not len(device.read())
    samples = np.concatenate(pieces)
    assert samples.dtype == SAMPLE_DTYPE
    assert 0 < samples["time_s"][0] - start_s <= 1 / model.rate_hz
    np.testing.assert_allclose(np.diff(samples["time_s"]), 1 / model.rate_hz / 1.00005, atol=1e-9)
    stamps = [device.device_time(time_s) for time_s in samples["time_s"]]
    np.testing.assert_allclose(samples["device_time_s"], stamps, rtol=0, atol=1e-6)


def scripted(polls, durations_s):
    device, samples, events = sit(), [], []
    device.inject("clock_restart", 1.25, 0.125)
    for number, seconds in enumerate(durations_s):
        scene = [READING, Target(100 * number, 300), Blank()][number % 3]
        device.participant.see(scene, device.clock.now())
        if number % 2:
            device.calibrate()
        for _ in range(polls):
            device.clock.sleep(seconds / polls)
            samples.append(device.read().tobytes())
            events += device.read_events()
    return b"".join(samples), events, device.participant.truth().to_dict()


@settings(max_examples=25)
@given(st.lists(st.integers(1, 512), min_size=1, max_size=9), st.sampled_from([2, 8, 64]))
def test_the_stream_does_not_depend_on_how_often_it_is_read(ticks, polls):
    durations_s = [count / 128 for count in ticks]  # exact in binary, however they are divided
    assert scripted(polls, durations_s) == scripted(1, durations_s)


def test_a_scene_reported_late_does_not_rewrite_what_was_delivered():
    device = sit(EYELINK.perfect())
    samples = show(device, READING, 3)
    device.participant.see(Target(50, 50), 1.0)
    samples = np.concatenate([samples, show(device, Target(50, 50), 2)])
    truth = device.participant.gaze_px(samples["time_s"])
    np.testing.assert_allclose(samples["left_x_px"], truth.real, atol=0.051)


def test_values_are_rounded_as_each_device_rounds_them():
    eyelink, tobii = (pd.DataFrame(show(sit(m), READING, 5)) for m in (EYELINK, T120))

    def on_grid(column, step):
        steps = column.dropna().to_numpy(float) / step
        return np.abs(steps - steps.round()).max() < 0.01

    assert on_grid(eyelink.left_x_px, 0.1) and not on_grid(tobii.left_x_px, 0.1)
    assert on_grid(eyelink.device_time_s, 0.002) and on_grid(tobii.device_time_s, 1e-6)
    assert on_grid(eyelink.right_pupil, 1) and 2 < tobii.right_pupil.mean() < 8


@both_models
def test_a_lost_eye_loses_all_its_values(model):
    samples = pd.DataFrame(show(sit(model), READING, 120))
    lost = samples.isna()
    assert 0.002 < lost.left_x_px.mean() < 0.1
    assert (lost.left_x_px != lost.right_x_px).any()
    assert lost.left_x_px.equals(lost.left_y_px) and lost.left_x_px.equals(lost.left_pupil)
    assert lost.distance_mm.equals(lost.left_x_px & lost.right_x_px)
    assert samples.sticker_distance_mm.between(500, 660).all()
    assert 0.2 < samples.distance_mm.std() < 15


def test_one_eye_at_another_rate():
    device = sit(rate_hz=2000, eyes="right")
    samples = show(device, READING, 2)
    assert len(samples) == pytest.approx(3994, abs=1)
    assert np.isnan(samples["left_x_px"]).all() and np.isfinite(samples["right_x_px"]).any()
    assert {row["eye"] for row in device.read_events()} == {"right"}
    assert not device.head().left_seen


def test_events_describe_the_samples():
    device = sit(seed=4)
    samples = pd.DataFrame(show(device, READING, 60)).set_index("device_time_s")
    events = pd.DataFrame(device.read_events()).query("eye == 'left'")
    assert not device.read_events()
    assert set(events.kind) == {"fixation", "saccade", "blink"}
    chain = events.query("kind != 'blink'")
    np.testing.assert_allclose(chain.onset_s[1:].to_numpy() - chain.offset_s[:-1], 0.002, atol=1e-6)
    for row in events.itertuples():
        x = samples.left_x_px[row.onset_s - 1e-4 : row.offset_s + 1e-4]
        if row.kind == "fixation":
            assert x.mean() == pytest.approx(row.x_px, abs=35)
        elif row.kind == "blink":
            assert x.iloc[1:-1].isna().all()
    tobii = sit(T120)
    show(tobii, READING, 5)
    assert not tobii.read_events()


@pytest.mark.parametrize(("model", "worst_limit"), [(EYELINK, 1.5), (T120, 2.0)])
def test_calibrations_usually_pass_and_sometimes_fail(model, worst_limit):
    computed, passed = [], []
    for seed in range(60):
        device = sit(model, seed)
        computed.append(device.calibrate())
        mean, worst = validation(device)
        passed.append(mean <= 1.0 and worst <= worst_limit)
        assert computed[-1] or not passed[-1]
    assert 0.7 < np.mean(passed) < np.mean(computed) < 1


@both_models
def test_an_untrackable_person_never_passes(model):
    for seed in range(10):
        device = sit(model, seed, person={"trackable": False})
        device.calibrate()
        assert validation(device)[0] > 2
    assert np.isnan(show(device, Blank(), 20)["left_x_px"]).mean() > 0.25


def test_error_creeps_up_until_the_next_calibration():
    model = replace(EYELINK.perfect(), slip_deg=EYELINK.slip_deg)
    errors = []
    for seed in range(12):
        device = sit(model, seed, rate_hz=30, person={"steady": True})
        early = validation(device)[0]
        show(device, Blank(), 600)
        late = validation(device)[0]
        device.calibrate()
        errors.append((early, late, validation(device)[0]))
    early, late, again = np.median(errors, axis=0)
    assert max(early, again) < 0.08 and 0.15 < late < 0.6


@both_models
def test_a_clock_reply_falls_within_its_jittery_round_trip(model):
    device = sit(model, start_s=5.0)
    sent, reply, received = np.array([device.query_clock() for _ in range(300)]).T
    assert all(
        device.device_time(a) < stamp < device.device_time(b)
        for a, stamp, b in zip(sent, reply, received, strict=True)
    )
    assert np.max(received - sent) > 4 * np.median(received - sent)
    assert 5 < abs(device.drift_ppm) < 100


@pytest.mark.parametrize("kind", ["silent", "cable", "clock_restart"])
def test_faults(kind):
    device = sit()
    before = show(device, READING, 1)
    device.inject(kind, 2.0, 1.5)
    before = np.concatenate([before, show(device, READING, 2)])
    assert device.connected == (kind != "cable")
    assert not device.head().left_seen
    after = show(device, READING, 2)
    assert device.connected
    assert before["time_s"][-1] == pytest.approx(2.0, abs=0.002)
    assert after["time_s"][0] == pytest.approx(3.5, abs=0.002)
    assert (after["device_time_s"][0] < 3) == (kind == "clock_restart")
    assert after["device_time_s"][0] == pytest.approx(device.device_time(3.5), abs=0.0021)
    stamps = np.round(np.concatenate([before, after])["device_time_s"], 4)
    ends = np.round([(row["onset_s"], row["offset_s"]) for row in device.read_events()], 4)
    assert len(ends) > 10 and np.isin(ends, stamps).all()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: sit().inject("unplugged", 1, 1), "cable"),
        (lambda: sit(eyes="L"), "both, left or right"),
        (lambda: sit(rate_hz=5000), "1 to 2000"),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(GazerigError, match=message):
        misuse()


def test_threads_share_the_stream_without_loss_or_repeat():
    clock = RealClock(speed=100)
    device, pieces = Device(EYELINK, Participant(SCREEN, 1), clock, 1), []

    def drain():
        while clock.now() < 30:
            pieces.append(device.read()["device_time_s"])
            device.read_events()
            clock.sleep(0.05)

    readers = [threading.Thread(target=drain) for _ in range(3)]
    for reader in readers:
        reader.start()
    while clock.now() < 30:
        device.participant.see(Target(50 * clock.now(), 500), clock.now())
        clock.sleep(0.4)
    for reader in readers:
        reader.join()
    stamps = np.sort(np.concatenate([*pieces, device.read()["device_time_s"]]))
    assert len(stamps) > 1000
    np.testing.assert_allclose(np.diff(stamps), 0.002, atol=1e-6)


def test_memory_holds_the_ground_truth_and_no_samples():
    device = sit(rate_hz=2000)
    tracemalloc.start()
    try:
        used = []
        for _ in range(60):
            show(device, READING, 5)
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert min(used[-10:]) - min(used[:10]) < 300_000  # the samples came to 29 MB
