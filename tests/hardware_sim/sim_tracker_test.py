import numpy as np
import pytest
from sittings import sit

from gazerig.experiment.scenes import Target, Text
from gazerig.experiment.trackers.base import TrackerError
from gazerig.hardware_sim import EYELINK, T120, SimTracker

both_models = pytest.mark.parametrize("model", [EYELINK, T120], ids=["eyelink", "t120"])


class Bench:
    """A connected tracker, and the stage and recorder that a session would lend it."""

    window = None

    def __init__(self, model=EYELINK, **options):
        self.device = sit(model, **options)
        self.clock, self.batches, self.shown = self.device.clock, [], []
        self.tracker = SimTracker(self.device, self.clock)
        self.tracker.connect()
        self.device.participant.see(Text("Words to read."), self.clock.now())

    def wait(self, seconds, step_s=0.1):
        for _ in range(round(seconds / step_s)):
            self.clock.sleep(step_s)
            self.keep(self.tracker.poll())

    def keep(self, batch):
        self.batches.append(batch)

    def targets(self, count):
        return [(100.0 * number, 500.0) for number in range(count)]

    def show_target(self, x_px, y_px, seconds):
        self.shown.append((x_px, y_px))
        self.device.participant.see(Target(x_px, y_px), self.clock.now())
        self.wait(seconds)

    @property
    def faults(self):
        return [batch.fault for batch in self.batches if batch.fault]

    def rows(self, table):
        return [row for batch in self.batches for row in getattr(batch, table)]

    def check_against_the_truth(self, twin, tolerance_s=0.002):
        """`twin` is the same device, unread, which therefore knows the true times."""
        twin.participant.see(Text("Words to read."), twin.clock.now())
        twin.clock.sleep(self.clock.now() - twin.clock.now())
        truth, samples = twin.read(), np.concatenate([batch.samples for batch in self.batches])
        np.testing.assert_array_equal(samples["left_x_px"], truth["left_x_px"])
        np.testing.assert_allclose(samples["time_s"], truth["time_s"], rtol=0, atol=tolerance_s)
        assert (np.diff(samples["time_s"]) > 0).all()
        for row in self.rows("events"):
            assert np.abs(samples["time_s"] - row["offset_s"]).min() < 0.001


@both_models
def test_stamps_are_mapped_to_the_true_times_despite_drift(model):
    options = {"start_s": 86_400.0, "drift_ppm": 100}
    bench = Bench(model, **options)
    bench.wait(120, 0.25)
    bench.check_against_the_truth(sit(model, **options), tolerance_s=0.0005)
    assert bool(bench.rows("events")) == model.reports_events
    assert len(bench.rows("clock")) > 30
    assert not bench.faults
    last = bench.batches[-1].samples
    assert np.isnan(last["distance_mm"]).all() == model.needs_sticker
    assert np.isnan(last["sticker_distance_mm"]).all() != model.needs_sticker
    info = bench.tracker.info
    assert (info.kind, info.simulated, info.rate_hz) == ("sim", True, model.rate_hz)


def test_calibration_shows_its_targets_and_reports_failures():
    bench = Bench(T120, person={"trackable": False})
    results = [bench.tracker.calibrate(bench, 5) for _ in range(8)]
    assert bench.shown == bench.targets(5) * 8
    assert {(result.succeeded, bool(result.detail)) for result in results} == {
        (True, False),
        (False, True),
    }


def test_a_pulled_cable_is_reported_once_and_mended_only_when_it_is_back():
    bench = Bench()
    bench.device.inject("cable", 1.0, 3.0)
    bench.wait(2)
    assert len(bench.faults) == 1 and "link" in bench.faults[0]
    assert bench.tracker.head() is None
    for action in (bench.tracker.reconnect, lambda: bench.tracker.calibrate(bench, 5)):
        with pytest.raises(TrackerError):
            action()
    bench.wait(2.5)
    bench.tracker.reconnect()
    bench.wait(1)
    assert len(bench.faults) == 1
    assert 0.3 < bench.tracker.head().x < 0.7
    bench.device.inject("cable", 6.0, 1.0)
    bench.wait(1)
    assert len(bench.faults) == 2


def test_silence_is_left_to_the_sessions_watchdog():
    bench = Bench()
    bench.device.inject("silent", 1.0, 5.0)
    bench.wait(5)
    assert not bench.faults and not len(bench.batches[-1].samples)


@both_models
@pytest.mark.parametrize("step_s", [1 / 64, 1 / 8, 4])
@pytest.mark.parametrize("lasting_s", [0, 5])
@pytest.mark.parametrize("at_s", [1.99, 3.05])
def test_a_clock_restart_is_reported_once_and_costs_no_sample(model, step_s, lasting_s, at_s):
    bench, twin = Bench(model), sit(model)
    for device in (bench.device, twin):
        device.inject("clock_restart", at_s, lasting_s)
    bench.wait(12, step_s)
    assert len(bench.faults) == 1 and "restarted" in bench.faults[0]
    bench.check_against_the_truth(twin)


def test_a_restart_during_an_outage_is_no_second_fault():
    bench, twin = Bench(), sit()
    for device in (bench.device, twin):
        device.inject("cable", 1.0, 2.0)
        device.inject("clock_restart", 2.0)
    bench.wait(2, 0.125)
    bench.clock.sleep(1.5)
    bench.tracker.reconnect()
    bench.wait(3, 0.125)
    assert len(bench.faults) == 1
    assert "restarted" in bench.rows("messages")[0]
    bench.check_against_the_truth(twin)


def test_close_returns_the_last_data_once():
    bench = Bench()
    bench.clock.sleep(1)
    assert len(bench.tracker.close().samples) > 490
    bench.clock.sleep(1)
    assert not len(bench.tracker.close().samples) and not len(bench.tracker.poll().samples)
