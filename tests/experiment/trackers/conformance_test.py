"""What a session may rely on, from every tracker."""

import numpy as np
import pytest
from benches import DEVICE_KINDS

from gazerig.experiment.clock import RealClock
from gazerig.experiment.trackers.base import TrackerError
from gazerig.session.recording import conform
from gazerig.session.schema import SAMPLE_DTYPE

every_tracker = pytest.mark.parametrize("kind", [*DEVICE_KINDS, "mouse"])
every_device = pytest.mark.parametrize("kind", DEVICE_KINDS)
SIGNALS = [f"{eye}_{name}" for eye in ("left", "right") for name in ("x_px", "y_px", "pupil")]


@every_tracker
def test_streams_at_its_rate_and_says_that_it_is_simulated(bench, kind):
    it = bench(kind).connect().run(3)
    samples, info = it.samples, it.tracker.info
    assert info.simulated and not it.faults
    assert samples.dtype == SAMPLE_DTYPE
    assert np.diff(samples["time_s"]) * info.rate_hz == pytest.approx(1, abs=0.06)
    assert it.clock.now() - 0.05 < samples["time_s"][-1] <= it.clock.now()
    assert len(samples) >= 2.9 * info.rate_hz


@every_tracker
def test_calibrates_and_streams_on(bench, kind):
    it = bench(kind, perfect=True).connect().run(0.2)
    assert it.tracker.calibrate(it, 5).succeeded
    since_s = it.clock.now()
    time_s = it.run(0.5).samples["time_s"]
    assert (np.diff(time_s) > 0).all() and time_s[-1] > since_s + 0.4 and not it.faults


@every_tracker
def test_marks_never_raise_and_a_second_close_does_nothing(bench, kind):
    it = bench(kind).connect().run(0.2)
    for event in ("end", "start", "onset", "offset", "end"):
        it.tracker.mark(event, it.clock.now(), {"trial": 1})
    assert it.close().fault is None
    it.tracker.mark("start", it.clock.now(), {"trial": 2})
    again = it.tracker.close()
    assert not (len(again.samples) or again.messages or again.fault)


@every_device
def test_every_value_arrives_as_the_device_sent_it_through_stalls(bench, kind):
    it = bench(kind).connect().run(2, 1 / 60).run(20, 1.0).run(1, 1 / 60)
    it.close()
    samples, truth = it.samples, it.truth
    assert np.isnan(truth["left_x_px"]).any(), "no blink was met"
    distances = ["distance_mm", "sticker_distance_mm"]
    assert np.isnan(samples[distances.pop(not it.tracker.info.needs_sticker)]).all()
    for name in (*SIGNALS, *distances):
        np.testing.assert_allclose(samples[name], truth[name], rtol=1e-6, err_msg=name)
    assert np.abs(samples["time_s"] - truth["time_s"]).max() < 0.0005
    assert len(conform("clock", it.all("clock"))) > 10


@every_device
@pytest.mark.parametrize("eye", ["left", "right"])
def test_one_eye_leaves_the_other_missing(bench, kind, eye):
    it = bench(kind, eyes=eye, perfect=True).connect().run(0.5)
    other = {"left": "right", "right": "left"}[eye]
    assert it.tracker.info.eyes == eye
    assert np.isfinite(it.samples[f"{eye}_x_px"]).all()
    assert np.isnan([it.samples[f"{other}_x_px"], it.samples[f"{other}_pupil"]]).all()


@every_device
def test_gaze_lands_on_an_off_centre_target(bench, kind):
    it = bench(kind, perfect=True).connect()
    it.show_target(200, 900, 1.5)
    last = it.samples[-1]
    assert (last["left_x_px"], last["right_y_px"]) == pytest.approx((200, 900), abs=3)


@every_device
def test_head_is_where_the_device_sees_it(bench, kind):
    it = bench(kind, seed=3).connect().run(1.2)
    head, true = it.tracker.head(), it.device.head()
    assert abs(true.x - 0.5) > 0.02, "a mirrored x would pass"
    assert (head.x, head.y) == pytest.approx((true.x, true.y), abs=0.005)
    # An EyeLink measures from its camera, which stands in front of the screen.
    true_mm = it.truth["sticker_distance_mm"][-1] if kind == "sim-eyelink" else true.distance_mm
    assert head.distance_mm == pytest.approx(true_mm, abs=3)


def mend(it):
    """Retry as a session does."""
    for _ in range(20):
        try:
            return it.tracker.reconnect()
        except TrackerError:
            it.run(0.5)
    pytest.fail("it never reconnected")


@every_device
@pytest.mark.parametrize("step_s", [0.05, 1.0])
@pytest.mark.parametrize(
    ("fault", "lasting_s"),
    [("silent", 5), ("cable", 5), ("clock_restart", 0), ("clock_restart", 5)],
)
def test_reconnects_after_a_fault_and_stamps_no_sample_wrongly(
    bench, kind, fault, lasting_s, step_s
):
    it = bench(kind).connect().run(2)
    at_s = it.clock.now() + 0.52
    it.device.inject(fault, at_s, lasting_s)
    it.run(3.5, step_s)
    assert len(it.faults) == (fault != "silent")
    mend(it)
    it.run(6).close()
    time_s = it.samples["time_s"]
    assert len(it.faults) == (fault != "silent")
    assert (np.diff(time_s) > 0).all() and time_s[-1] > at_s + lasting_s + 2
    assert np.abs(it.time_errors_s()).max() < 0.0005
    # Only what was on its way as the fault struck may be missing from before it.
    assert time_s[time_s < at_s][-1] > at_s - step_s - 0.05
    assert all(0 <= row["onset_s"] <= row["offset_s"] < it.clock.now() for row in it.all("events"))


@every_device
def test_a_restart_that_leaves_the_clock_running_forwards_is_noticed(bench, kind):
    it = bench(kind).connect()
    it.device.inject("clock_restart", it.clock.now() + 0.5)
    mend(it.run(1.5))
    it.device.inject("clock_restart", it.clock.now() + 0.5, 8)
    it.run(11)
    assert len(it.faults) == 2
    assert np.isin(it.samples["time_s"].round(2), it.truth["time_s"].round(2)).mean() > 0.9


@every_device
def test_cannot_connect_without_a_cable(bench, kind):
    it = bench(kind)
    it.device.inject("cable", 0, 100)
    with pytest.raises(TrackerError, match=r"cable|link"):
        it.connect()
    assert it.close().fault is None


@every_device
@pytest.mark.parametrize("speed", [1, 40])
def test_runs_in_real_time_at_any_speed(bench, kind, speed):
    it = bench(kind, clock=RealClock(speed=speed)).connect().run(0.3 * speed)
    it.close()
    assert not it.faults and len(it.samples) > 0.2 * speed * it.tracker.info.rate_hz
    np.testing.assert_allclose(
        it.samples["device_time_s"], it.truth["device_time_s"], rtol=0, atol=1e-6
    )
    assert np.abs(it.time_errors_s()).max() < 0.002 * speed
