"""What an adapter has drained and not yet handed over, put on the session clock."""

import numpy as np

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import Batch, Row
from gazerig.experiment.trackers.clock_map import JUMP_S, ClockMap
from gazerig.session.schema import Samples

# No sample is captured after it has arrived, give or take the error of a young clock map.
FUTURE_S = 0.25
# Nor long before its connection was made.
PAST_S = 10.0


class Inbox:
    """Stamps samples and events, and refuses those whose time it cannot vouch for.

    Once the device's clock has jumped, only samples that continue the earlier stream are kept,
    until `restart`. The rest become a gap.
    """

    def __init__(self, clock: Clock, device: str):
        self.map = ClockMap()
        self._clock, self._device = clock, device
        self._began_s = clock.now()
        self._batch = Batch()
        self._blocks: list[Samples] = []
        self._last_device_s: float | None = None
        self._jumped = self._cut = self.failed = False

    def restart(self) -> None:
        """Begin a new connection. What is waiting stays, except the old connection's fault."""
        self.map.restart()
        self._began_s = self._clock.now()
        if self._batch.fault:
            self.say(self._batch.fault)
        self._batch.fault = self._last_device_s = None
        self._jumped = self._cut = self.failed = False

    def say(self, message: str) -> None:
        self._batch.messages.append(message)

    def fail(self, message: str) -> None:
        """Report a fault. Only the first of a connection counts: the others follow from it."""
        if not self.failed:
            self._batch.fault, self.failed = message, True

    def check_reading(self, sent_s: float, device_s: float, received_s: float) -> None:
        if self.map.jumped(sent_s, device_s, received_s):
            self._clock_jumped()

    def add_reading(self, sent_s: float, device_s: float, received_s: float) -> None:
        self.check_reading(sent_s, device_s, received_s)
        if not self._jumped:
            self._batch.clock.append(self.map.add(sent_s, device_s, received_s))

    def breaks(self, samples: Samples) -> bool:
        """Whether the stamps leap, so that the clock should be read before trusting them."""
        return bool(len(samples)) and bool((np.abs(self._steps(samples)) > JUMP_S).any())

    def add_samples(self, samples: Samples) -> Samples:
        """Stamp and keep `samples`, which have `device_time_s`. Returns those that were kept."""
        if self._cut or not len(samples):
            return samples[:0]
        steps = self._steps(samples)
        if self._jumped or steps.min() <= 0 or steps.max() > JUMP_S:
            samples = self._sift(samples, steps)
        if len(samples):
            self.map.stamp(samples)
            self._last_device_s = float(samples["device_time_s"][-1])
            self._blocks.append(samples)
        return samples

    def add_event(self, event: Row) -> None:
        """Keep a row of `events` whose times are the device's."""
        if not self._jumped:
            onset_s, offset_s = self.map.to_session([event["onset_s"], event["offset_s"]]).tolist()
            self._batch.events.append(event | {"onset_s": onset_s, "offset_s": offset_s})

    def take(self) -> Batch:
        batch, blocks = self._batch, self._blocks
        self._batch, self._blocks = Batch(), []
        if blocks:
            batch.samples = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        return batch

    def _steps(self, samples: Samples) -> np.ndarray:
        device = samples["device_time_s"]
        steps = np.empty(len(device))
        steps[0] = np.inf if self._last_device_s is None else device[0] - self._last_device_s
        steps[1:] = device[1:] - device[:-1]
        return steps

    def _sift(self, samples: Samples, steps: np.ndarray) -> Samples:
        time_s = self.map.to_session(samples["device_time_s"])
        wrong = (time_s < self._began_s - PAST_S) | (time_s > self._clock.now() + FUTURE_S)
        wrong |= steps < -JUMP_S
        if wrong.any():
            self._clock_jumped()
        if self._jumped:
            wrong |= steps > JUMP_S
        if wrong.any():
            self._cut = True
            samples = samples[: wrong.argmax()]
        before = -np.inf if self._last_device_s is None else self._last_device_s
        latest = np.maximum.accumulate(np.append(before, samples["device_time_s"]))
        fresh = samples["device_time_s"] > latest[:-1]
        if not fresh.all():
            self.say(
                f"Left out {(~fresh).sum()} samples that the {self._device} repeated or sent late."
            )
        return samples[fresh]

    def _clock_jumped(self) -> None:
        self._jumped = True
        self.fail(f"The {self._device}'s clock jumped, as it does when the device restarts.")
