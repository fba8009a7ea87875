"""A tracker of any kind on the bench, with a record of what its simulated device really sent."""

import importlib
import os
from types import SimpleNamespace

import numpy as np
import pytest

from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.scenes import Target
from gazerig.experiment.trackers.base import Batch
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker
from gazerig.experiment.trackers.mouse import MouseTracker
from gazerig.experiment.trackers.tobii.tracker import TobiiTracker
from gazerig.experiment.validation import target_positions
from gazerig.hardware_sim.device import EYELINK, T120, Device
from gazerig.hardware_sim.eyelink_sdk.graphics import best_graphics
from gazerig.hardware_sim.eyelink_sdk.pylink import SimulatedPylink
from gazerig.hardware_sim.participant import Participant
from gazerig.hardware_sim.sim_tracker import SimTracker
from gazerig.hardware_sim.tobii_sdk.native import NativeT120
from gazerig.hardware_sim.tobii_sdk.research import SimulatedTobii
from gazerig.hardware_sim.tobii_sdk.streams import PacedClock
from gazerig.session.rig import Rig

SCREEN = {
    "width_px": 1280,
    "height_px": 1024,
    "width_mm": 338,
    "height_mm": 270,
    "distance_mm": 650,
}
# "real-tobii-layer" is Tobii's own Python code over the simulated native library.
DEVICE_KINDS = ["sim", "sim-eyelink", "sim-tobii", "real-tobii-layer"]


def vendor_package(name):
    """Skips where it is not installed, except in CI on the one Python that has them all."""
    import sys

    if os.environ.get("CI") and sys.version_info[:2] == (3, 10):
        return importlib.import_module(name)
    return pytest.importorskip(name)


def real_tobii_layer(native, monkeypatch):
    """tobii_research, cut off from its native library and so from every network."""
    sdk = vendor_package("tobii_research")
    monkeypatch.setattr("tobiiresearch.interop.interop.tobii_research_interop", native)
    names = {name: it for name, it in vars(sdk).items() if name != "find_all_eyetrackers"}
    return SimpleNamespace(**names)


class Bench:
    """Also the stage that the tracker calibrates on. `settings` are the rig's tracker settings."""

    window = None

    def __init__(
        self, kind, folder, monkeypatch, *, clock=None, seed=1, perfect=False, host=None, **settings
    ):
        self.kind, self.clock = kind, clock or VirtualClock()
        self.session = folder / "P01_bench.h5"
        self.batches, self.sent, self.shown = [], [], []
        geometry, model = Rig(screen=SCREEN).geometry, T120 if "tobii" in kind else EYELINK
        self.person = Participant(geometry, seed, steady=perfect)
        model = model.perfect() if perfect else model
        self.device = Device(model, self.person, self.clock, seed, drift_ppm=100)
        read = self.device.read

        def recorded_read():
            self.sent.append(samples := read())
            return samples.copy()

        self.device.read = recorded_read
        if kind == "sim-eyelink":
            self.sdk = SimulatedPylink(self.device, disk=folder / "host", **(host or {}))
            self.rig = Rig(screen=SCREEN, tracker={"address": self.sdk.address, **settings})
            self.tracker = EyeLinkTracker(self.rig, self.clock, self.sdk, best_graphics)
        elif "tobii" in kind:
            self.native = NativeT120(self.device)
            real = kind == "real-tobii-layer"
            self.sdk = (
                real_tobii_layer(self.native, monkeypatch) if real else SimulatedTobii(self.native)
            )
            self.rig = Rig(screen=SCREEN, tracker={"address": self.native.address, **settings})
            self.tracker = TobiiTracker(
                self.rig, PacedClock(self.clock, self.native.streams), self.sdk
            )
        else:
            self.rig = Rig(screen=SCREEN, tracker=settings)
            self.device.configure(eyes=self.rig.tracker.eyes)
            mouse = MouseTracker(lambda: (300.0, 200.0), self.clock)
            self.tracker = mouse if kind == "mouse" else SimTracker(self.device, self.clock)

    def connect(self):
        self.tracker.connect(self.session)
        return self

    def run(self, seconds, step_s=0.05):
        until_s = self.clock.now() + seconds
        while self.clock.now() < until_s:
            self.clock.sleep(step_s)
            self.batches.append(self.tracker.poll())
        return self

    def close(self):
        self.batches.append(self.tracker.close())
        return self.batches[-1]

    def all(self, name):
        return [item for batch in self.batches for item in getattr(batch, name)]

    @property
    def samples(self):
        return np.concatenate([batch.samples for batch in [Batch(), *self.batches]])

    @property
    def truth(self):
        return np.concatenate(self.sent)

    @property
    def faults(self):
        return [batch.fault for batch in self.batches if batch.fault]

    def time_errors_s(self):
        """Each kept sample's time minus its true time of capture."""
        truth, samples = self.truth, self.samples
        true_s = dict(zip(np.rint(truth["device_time_s"] * 1e6), truth["time_s"], strict=True))
        return samples["time_s"] - [true_s[it] for it in np.rint(samples["device_time_s"] * 1e6)]

    def targets(self, count):
        return target_positions(self.rig.geometry, count)

    def show_target(self, x_px, y_px, seconds):
        self.shown.append((x_px, y_px))
        self.person.see(Target(x_px, y_px), self.clock.now())
        self.run(seconds)

    def keep(self, batch):
        self.batches.append(batch)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Makes benches, and closes their trackers afterwards."""
    made = []

    def make(kind, **options):
        made.append(Bench(kind, tmp_path, monkeypatch, **options))
        return made[-1]

    yield make
    for it in made:
        it.tracker.close()
