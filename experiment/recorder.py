"""From the tracker to the journal, noting gaps and silence on the way."""

import math
from collections import deque
from typing import Any

import numpy as np

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import Batch, Tracker
from gazerig.session.journal import row_record, samples_record
from gazerig.session.journal_writer import JournalWriter
from gazerig.session.schema import SAMPLE_DTYPE, Samples

SILENCE_S = 1.0
_RECENT_S = 12.0


class Recorder:
    """Call `pump` every frame. `fault` is the reason to pause, until the caller clears it."""

    def __init__(
        self,
        tracker: Tracker,
        journal: JournalWriter,
        clock: Clock,
        last_sample_s: float = math.nan,
    ):
        self.tracker, self.journal, self.clock = tracker, journal, clock
        self.fault: str | None = None
        self.storing_gaze = True
        self.gap_cause = "stream" if math.isnan(last_sample_s) else "resume"
        self.last_sample_s = last_sample_s
        self.newest: np.void | None = None
        self._recent: deque[tuple[float, bytes]] = deque()
        self._pumped_s = clock.now()
        self._silent_s = 0.0
        # Sped up, a second can be shorter than a thread's turn.
        self._silence_limit_s = (
            SILENCE_S if math.isinf(clock.speed) else max(SILENCE_S, clock.speed / 4)
        )

    def pump(self) -> None:
        batch, now = self.tracker.poll(), self.clock.now()
        self.keep(batch)
        if not len(batch.samples):
            # Our own stall says nothing about the tracker, whose thread may have stalled with us.
            self._silent_s += min(now - self._pumped_s, self._silence_limit_s / 8)
            if self._silent_s > self._silence_limit_s:
                self._fail("The tracker has stopped sending samples.")
        self._pumped_s = now

    def keep(self, batch: Batch) -> None:
        if len(batch.samples):
            self._silent_s = 0.0
            if self.storing_gaze:
                self._keep_samples(batch.samples)
        for event in batch.events if self.storing_gaze else ():
            self.write("events", event)
        for reading in batch.clock:
            self.write("clock", reading)
        for text in batch.messages:
            self.message(text)
        if batch.fault:
            self._fail(batch.fault)

    def write(self, table: str, row: dict[str, Any]) -> None:
        self.journal.append(row_record(table, row))

    def message(self, text: str) -> None:
        self.write("messages", {"time_s": self.clock.now(), "text": text})

    def recent(self, since_s: float) -> Samples:
        """The samples from `since_s` on, out of the last few seconds."""
        pieces = []
        for end_s, piece in reversed(self._recent):
            if end_s < since_s:
                break
            pieces.append(piece)
        samples = np.frombuffer(b"".join(reversed(pieces)), SAMPLE_DTYPE)
        return samples[np.searchsorted(samples["time_s"], since_s) :]

    def clear_fault(self) -> None:
        self.fault, self._silent_s = None, 0.0

    def _fail(self, fault: str) -> None:
        if not self.fault:
            self.fault, self.gap_cause = fault, "tracker fault"
            self.message(f"Tracker fault: {fault}")

    def _keep_samples(self, samples: Samples) -> None:
        self.journal.append(samples_record(samples))
        times, rate_hz = samples["time_s"], self.tracker.info.rate_hz
        end_s = float(times[-1])
        # Most batches span just what their count needs, and that is cheap to see.
        if not (end_s - self.last_sample_s) * rate_hz < len(times) + 0.25:
            self._keep_gaps(np.concatenate(([self.last_sample_s], times)), rate_hz)
        self.last_sample_s, self.newest = end_s, samples[-1]
        self._recent.append((end_s, samples.tobytes()))
        while self._recent[0][0] < end_s - _RECENT_S:
            self._recent.popleft()

    def _keep_gaps(self, times: np.ndarray, rate_hz: float) -> None:
        steps = np.diff(times) * rate_hz
        for place in np.flatnonzero(steps > 1.5):
            gap = {"start_s": times[place], "end_s": times[place + 1], "cause": self.gap_cause}
            self.write("gaps", gap | {"missing_samples": round(steps[place]) - 1})
