"""`--tracker sim`: a simulated device behind the tracker interface, with no vendor SDK between."""

from pathlib import Path

import numpy as np

from gazerig.experiment.clock import Clock
from gazerig.experiment.scenes import HeadPosition
from gazerig.experiment.trackers.base import (
    Batch,
    Calibration,
    Row,
    Stage,
    Tracker,
    TrackerError,
    TrackerInfo,
)
from gazerig.experiment.trackers.clock_map import ClockMap
from gazerig.hardware_sim.device import Device
from gazerig.session.schema import Samples, blank_samples

TARGET_S = 1.0
_READING_EVERY_S = 4.0
_FIRST_READINGS = 8
_NO_SAMPLES = blank_samples(0)
_LINK_LOST = "The link to the simulated tracker is lost."
_RESTARTED = "The simulated tracker's clock has restarted."


class SimTracker(Tracker):
    """Like a real adapter, it knows only the device's stamps, never the true times of capture."""

    def __init__(self, device: Device, clock: Clock):
        self.device, self._clock = device, clock
        self._map = ClockMap()
        self._streaming = self._link_lost = False
        self._held = Batch()
        self._jumped_s: float | None = None
        self._last_device_s = self._polled_s = self._reading_due_s = -np.inf

    def connect(self, session_file: Path | None = None) -> None:
        self._require_link()
        device, model = self.device, self.device.model
        self.info = TrackerInfo(
            kind="sim",
            maker=model.maker,
            model=f"Simulated {model.name}",
            rate_hz=device.rate_hz,
            eyes=device.eyes,
            simulated=True,
            method="simulated",
            head_restraint="none",
            pupil_units=model.pupil_units,
            needs_sticker=model.needs_sticker,
            distance_range_mm=model.distance_range_mm,
            details={"participant_seed": device.participant.seed, "device_seed": device.seed},
        )
        device.configure()
        self._synchronise(self._held)
        self._streaming, self._polled_s = True, self._clock.now()

    def poll(self) -> Batch:
        if not self._streaming:
            return Batch()
        batch, self._held = self._held, Batch(_NO_SAMPLES)
        device, now = self.device, self._clock.now()
        samples, events = device.read(), device.read_events()
        # The device offers both distances, for either SDK's stand-in; a real tracker has one.
        samples["distance_mm" if device.model.needs_sticker else "sticker_distance_mm"] = np.nan
        while (restart := self._restart_in(samples)) is not None:
            self._deliver(samples[:restart], events, batch)
            samples = samples[restart:]
            self._synchronise(batch)
            batch.fault = _RESTARTED
        self._deliver(samples, events, batch)
        if not device.connected:
            batch.fault = batch.fault if self._link_lost else _LINK_LOST
            self._link_lost = True
        elif now >= self._reading_due_s:
            self._read_clock(batch)
        self._polled_s = now
        return batch

    def calibrate(self, stage: Stage, points: int) -> Calibration:
        self._require_link()
        for x_px, y_px in stage.targets(points):
            stage.show_target(x_px, y_px, TARGET_S)
        self._require_link()
        succeeded = self.device.calibrate()
        return Calibration(succeeded, points, "" if succeeded else "Too few targets gave data.")

    def head(self) -> HeadPosition | None:
        return self.device.head() if self.device.connected else None

    def reconnect(self) -> None:
        self._require_link()
        self._link_lost, self._reading_due_s, self._jumped_s = False, -np.inf, -np.inf
        # A restart during the outage is part of the fault that is being mended, not a new one.
        self._held = self.poll()
        if self._held.fault:
            self._held.messages.append(self._held.fault)
            self._held.fault = None

    def close(self) -> Batch:
        batch = self.poll()
        self._streaming = False
        return batch

    def _require_link(self) -> None:
        if not self.device.connected:
            raise TrackerError(f"{_LINK_LOST} Wait for the injected fault to end.")

    def _restart_in(self, samples: Samples) -> int | None:
        stamps = samples["device_time_s"]
        if not len(stamps):
            return None
        if stamps[0] <= self._last_device_s:
            return 0
        if abs((stamps[-1] - stamps[0]) * self.device.rate_hz + 1 - len(stamps)) < 0.5:
            return None
        back = stamps[1:] <= stamps[:-1]
        return int(back.argmax()) + 1 if back.any() else None

    def _deliver(self, samples: Samples, events: list[Row], batch: Batch) -> None:
        if len(samples):
            self._map.stamp(samples)
            self._last_device_s = samples["device_time_s"][-1]
            held = batch.samples
            batch.samples = np.concatenate([held, samples]) if len(held) else samples
        if not events:
            return
        times_s = self._map.to_session([(row["onset_s"], row["offset_s"]) for row in events])
        earliest_s, latest_s = self._polled_s - 1, self._clock.now() + 1
        for row, (onset_s, offset_s) in zip(events, times_s.tolist(), strict=True):
            # An event from the other side of a restart maps to minutes away.
            if earliest_s < offset_s < latest_s:
                batch.events.append({**row, "onset_s": onset_s, "offset_s": offset_s})

    def _read_clock(self, batch: Batch) -> None:
        reading = self.device.query_clock()
        if not self._map.jumped(*reading):
            batch.clock.append(self._map.add(*reading))
            self._reading_due_s = reading[2] + self._map.pause_s(_READING_EVERY_S)
            self._jumped_s = None
        elif self._jumped_s is None:
            self._jumped_s = reading[2]
        elif reading[2] > self._jumped_s + self.device.model.latency_s:
            # No sample has shown the restart, and none from before it can still be on its way.
            self._synchronise(batch)
            batch.fault = _RESTARTED

    def _synchronise(self, batch: Batch) -> None:
        self._map.restart()
        self._last_device_s, self._jumped_s = -np.inf, None
        batch.clock += [self._map.add(*self.device.query_clock()) for _ in range(_FIRST_READINGS)]
        self._reading_due_s = self._clock.now() + self._map.pause_s(_READING_EVERY_S)
