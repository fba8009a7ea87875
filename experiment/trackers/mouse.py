"""The mouse as a tracker, for trying a script by hand."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gazerig.experiment.clock import Clock
from gazerig.experiment.scenes import HeadPosition
from gazerig.experiment.trackers.base import Batch, Calibration, Point, Stage, Tracker, TrackerInfo
from gazerig.session.schema import blank_samples


class MouseTracker(Tracker):
    """Samples `pointer` at a steady rate, for both eyes. Off the window, gaze is missing."""

    def __init__(self, pointer: Callable[[], Point | None], clock: Clock, rate_hz: float = 120.0):
        self._pointer, self._clock = pointer, clock
        self.info = TrackerInfo(
            "mouse", "gazerig", "mouse", rate_hz, simulated=True, method="mouse pointer"
        )
        self._next = 0

    def connect(self, session_file: Path | None = None) -> None:
        self._next = math.ceil(self._clock.now() * self.info.rate_hz)

    def poll(self) -> Batch:
        end = max(self._next, math.floor(self._clock.now() * self.info.rate_hz) + 1)
        samples = blank_samples(end - self._next)
        samples["time_s"] = samples["device_time_s"] = (
            np.arange(self._next, end) / self.info.rate_hz
        )
        if point := self._pointer():
            for eye in ("left", "right"):
                samples[f"{eye}_x_px"], samples[f"{eye}_y_px"] = point
        self._next = end
        return Batch(samples)

    def calibrate(self, stage: Stage, points: int) -> Calibration:
        return Calibration(True, 0, "A mouse needs no calibration.")

    def head(self) -> HeadPosition | None:
        return None

    def reconnect(self) -> None:
        pass

    def close(self) -> Batch:
        return Batch()
