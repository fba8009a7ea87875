"""A simulated tracker's hardware: it watches a participant, on a clock of its own."""

import math
from bisect import bisect_right
from typing import Literal, NamedTuple, get_args

import numpy as np

from gazerig.experiment.clock import Clock
from gazerig.experiment.scenes import HeadPosition
from gazerig.hardware_sim.chance import dice
from gazerig.hardware_sim.device_events import Row, event_rows, next_event
from gazerig.hardware_sim.miscalibration import EYES, Miscalibration, draw_calibration
from gazerig.hardware_sim.models import EYELINK, T120, DeviceModel
from gazerig.hardware_sim.participant import Participant
from gazerig.hardware_sim.sensor import BLOCK, Sensor
from gazerig.session.errors import GazerigError
from gazerig.session.schema import SAMPLE_DTYPE, Samples

__all__ = ["EYELINK", "T120", "Device", "DeviceModel"]

FaultKind = Literal["silent", "cable", "clock_restart"]
_AHEAD_S = (0.5, 4.0)
_PARSER_DELAY_S = 0.024
# Samples wait as bytes, which are cut and copied many times faster than NumPy's records.
_NOTHING, _SIZE = memoryview(b""), SAMPLE_DTYPE.itemsize


class _Fault(NamedTuple):
    kind: str
    start_s: float
    end_s: float


class Device:
    """Streams from the moment it is made. Safe from any thread.

    The stream follows from the seeds, the scenes and their times, however often it is read.
    `drift_ppm` is how much faster its clock runs than the session's; by default the seed decides.
    """

    def __init__(
        self,
        model: DeviceModel,
        participant: Participant,
        clock: Clock,
        seed: int,
        *,
        rate_hz: float | None = None,
        eyes: str = "both",
        drift_ppm: float | None = None,
    ):
        self.model, self.participant, self.clock, self.seed = model, participant, clock, seed
        draw, now = dice(seed, "clock"), clock.now()
        drawn_ppm = model.clock_drift_ppm * draw.uniform(0.3, 1.7) * draw.choice([-1, 1])
        self.drift_ppm = drawn_ppm if drift_ppm is None else drift_ppm
        self._pace = 1 + self.drift_ppm * 1e-6
        self._uptime_s = draw.uniform(600, 20_000)
        self._lock, self._degree = participant.lock, participant.screen.px_per_deg
        self._scanpath = participant.arrive(now)
        self._faults: list[_Fault] = []
        self._restarts_s: list[float] = []
        self._replies, self._luck = dice(seed, "replies"), dice(seed, "calibrations", now // 60)
        self._calibrations = [self._draw_calibration(now)]
        self._latest = _NOTHING
        self.configure(rate_hz=rate_hz or model.rate_hz, eyes=eyes)

    def configure(self, *, rate_hz: float | None = None, eyes: str | None = None) -> None:
        """Change the rate or the eyes, if given, and stream from now on. Unread data is dropped."""
        if eyes not in (None, "both", *EYES):
            raise GazerigError(f"A tracker has no eyes {eyes!r}. Choose both, left or right.")
        if rate_hz is not None and not 1 <= rate_hz <= 2000:
            raise GazerigError(f"No tracker is simulated at {rate_hz} Hz. Choose 1 to 2000.")
        with self._lock:
            self.rate_hz: float = rate_hz or self.rate_hz
            self.eyes: str = eyes or self.eyes
            self._sensor = Sensor(self.model, self.participant, self.seed, self.rate_hz)
            now = self.clock.now()
            self._next = self._numbers_by(now)
            self._event = self._scanpath.index_at(now) + 1
            self._ahead, self._revision = _NOTHING, -1

    @property
    def connected(self) -> bool:
        now = self.clock.now()
        return not any(kind == "cable" and start <= now < end for kind, start, end in self._faults)

    def inject(self, kind: FaultKind, at_s: float, lasting_s: float = 0.0) -> None:
        """No sample or event is captured for `lasting_s` from `at_s` on the session clock.

        In a "silent" fault the link stays up, and with "cable" it is down. With "clock_restart"
        device time starts again near 0.
        """
        if kind not in get_args(FaultKind):
            raise GazerigError(f"No fault is called {kind!r}. Choose from {get_args(FaultKind)}.")
        with self._lock:
            self._faults = [*self._faults, _Fault(kind, at_s, at_s + lasting_s)]
            if kind == "clock_restart":
                self._restarts_s = sorted([*self._restarts_s, at_s])
            self._ahead = _NOTHING

    def read(self) -> Samples:
        """Each sample once, when its latency has passed. `time_s` is the true time of capture."""
        with self._lock:
            person, due_s = self.participant, self.clock.now() - self.model.latency_s
            due, delivered = self._numbers_by(due_s), bytearray()
            if self._revision != person.revision:
                self._ahead, self._revision = _NOTHING, person.revision
            while self._next < due:
                self._ahead = self._ahead or self._work_ahead(due - self._next)
                piece = self._ahead[: (due - self._next) * _SIZE]
                self._ahead, self._latest = self._ahead[len(piece) :], piece[-_SIZE:]
                self._next += len(piece) // _SIZE
                delivered += piece
            person.observed_s = max(person.observed_s, due_s)
            samples = np.frombuffer(delivered, SAMPLE_DTYPE)
            for _, start_s, end_s in self._faults:
                time_s = samples["time_s"]
                if len(time_s) and start_s <= time_s[-1] and time_s[0] < end_s:
                    samples = samples[(time_s < start_s) | (time_s >= end_s)]
            return samples

    def read_events(self) -> list[Row]:
        """Rows of /events in device time, once they have ended. A T120 reports none."""
        rows: list[Row] = []
        if not self.model.reports_events:
            return rows
        with self._lock:
            person, due_s = self.participant, self.clock.now() - _PARSER_DELAY_S
            person.observed_s = max(person.observed_s, due_s)
            current = self._scanpath.index_at(due_s)
            while self._event < current:
                event, following = next_event(self._scanpath, self._event)
                if following > current:
                    break
                self._event = following
                if any(
                    f.start_s <= event.offset_s and event.onset_s < f.end_s for f in self._faults
                ):
                    continue
                calibration = self._calibrations[self._calibration_at(event.offset_s)]
                rows += event_rows(event, calibration, self.eyes, self._span, self._degree)
        return rows

    def device_time(self, time_s: float | None = None) -> float:
        """The device's clock, in seconds, at that session time or now."""
        time_s = self.clock.now() if time_s is None else time_s
        return self._uptime(time_s) - self._lost_in_restarts(time_s)

    def query_clock(self) -> tuple[float, float, float]:
        """(sent_s, device_s, received_s) of an exchange that has just ended.

        The two ways take unequal times, and one reply in twenty is held up.
        """
        with self._lock:
            draw, now = self._replies, self.clock.now()
            out_s, back_s = (draw.skewed(self.model.round_trip_s / 2, 0.35) for _ in range(2))
            if draw.random() < 0.05:
                back_s *= draw.uniform(5, 40)
            return now - back_s - out_s, self.device_time(now - back_s), now

    def calibrate(self) -> bool:
        """Draw a new calibration error, in force from now. True can still be a poor one."""
        with self._lock:
            self._calibrations.append(self._draw_calibration(self.clock.now()))
            self._ahead = _NOTHING
            return self._calibrations[-1].succeeded

    def head(self) -> HeadPosition:
        """Where the head is now, and which eyes the last sample read had."""
        now = np.array([self.clock.now()])
        offset_mm, (width_mm, height_mm) = self.participant.head_mm(now)[0], self.model.head_box_mm
        latest = np.frombuffer(self._latest, SAMPLE_DTYPE)
        blind = any(start_s <= now[0] < end_s for _, start_s, end_s in self._faults)
        left, right = (
            not blind and self.eyes in (eye, "both") and not np.isnan(latest[f"{eye}_x_px"]).any()
            for eye in EYES
        )
        return HeadPosition(
            x=0.5 + float(offset_mm.real) / width_mm,
            y=0.5 + float(offset_mm.imag) / height_mm,
            distance_mm=self.participant.distance_mm(now).item(),
            left_seen=left,
            right_seen=right,
        )

    def _uptime(self, time_s: float) -> float:
        return self._uptime_s + time_s * self._pace

    def _lost_in_restarts(self, time_s: float) -> int:
        # Whole seconds, which keeps an EyeLink's stamps on whole milliseconds.
        count = bisect_right(self._restarts_s, time_s)
        return math.floor(self._uptime(self._restarts_s[count - 1])) if count else 0

    def _numbers_by(self, time_s: float) -> int:
        """The number of the first sample after `time_s`. Sample n is taken at uptime n / rate."""
        return math.floor(self._uptime(time_s) * self.rate_hz) + 1

    def _span(self, onset_s: float, offset_s: float) -> Row:
        first, lost_s = self._numbers_by(onset_s), self._lost_in_restarts(onset_s)
        last = max(self._numbers_by(offset_s) - 1, first)
        return {"onset_s": first / self.rate_hz - lost_s, "offset_s": last / self.rate_hz - lost_s}

    def _draw_calibration(self, time_s: float) -> Miscalibration:
        person = self.participant
        return draw_calibration(self.model, person.traits, person.screen, self._luck, time_s)

    def _calibration_at(self, time_s: float) -> int:
        return max(bisect_right(self._calibrations, time_s, key=lambda c: c.time_s) - 1, 0)

    def _work_ahead(self, wanted: int) -> memoryview:
        """The next samples, as far as one noise block, calibration and clock epoch reach."""
        left_s = self.participant.scene_end_s - self.clock.now() + self.model.latency_s
        ahead = math.ceil(min(max(left_s, _AHEAD_S[0]), _AHEAD_S[1]) * self.rate_hz)
        count = min(wanted + ahead, BLOCK - self._next % BLOCK)
        uptime_s = np.arange(self._next, self._next + count) / self.rate_hz
        time_s = (uptime_s - self._uptime_s) / self._pace
        index = self._calibration_at(time_s[0])
        changes_s = [later.time_s for later in self._calibrations[index + 1 :]] + self._restarts_s
        count = min([count, *(int(time_s.searchsorted(s)) for s in changes_s if s > time_s[0])])
        samples = self._sensor.measure(
            self._next, time_s[:count], self._calibrations[index], self.eyes
        )
        ticks_per_s = round(1 / self.model.stamp_step_s)
        device_s = uptime_s[:count] - self._lost_in_restarts(time_s[0])
        samples["device_time_s"] = np.rint(device_s * ticks_per_s) / ticks_per_s
        return memoryview(samples.tobytes())
