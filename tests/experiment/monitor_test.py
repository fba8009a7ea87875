from types import SimpleNamespace

import pytest

from gazerig.experiment import monitor
from gazerig.experiment.clock import VirtualClock
from gazerig.session.schema import blank_samples


@pytest.mark.parametrize("frame_hz", [20, 60, 144])
def test_the_alert_comes_and_goes_with_the_eyes(monkeypatch, frame_hz):
    clock, state, sample = VirtualClock(), {}, blank_samples(1)[0]
    monkeypatch.setattr(monitor, "time", SimpleNamespace(perf_counter=clock.now))
    tracker = SimpleNamespace(info=SimpleNamespace(eyes="both"), head=lambda: None)
    recorder = SimpleNamespace(tracker=tracker, clock=clock, storing_gaze=True, newest=sample)
    watcher = monitor.Monitor(recorder, SimpleNamespace(update=state.update))

    def look(x_px, seconds):
        sample["left_x_px"] = sample["left_y_px"] = x_px
        for _ in range(round(seconds * frame_hz)):
            clock.sleep(1 / frame_hz)
            recorder.last_sample_s = clock.now()
            watcher.refresh(True)
        return "tracking" in watcher.alerts

    blink, lost, back = look(float("nan"), 0.3), look(float("nan"), 2), look(100, 4)
    assert (blink, lost, back) == (False, True, False)
    assert state["gaze"] == (100, 100) and state["data_loss"] == 0
