"""The session clock: real time in a lab, virtual time in a pilot."""

import time
from typing import Protocol


class Clock(Protocol):
    speed: float
    """Session seconds per real second; infinite in virtual time."""

    def now(self) -> float:
        """Seconds on the session clock. Safe from any thread."""

    def sleep(self, seconds: float) -> None: ...


class RealClock:
    """Reads `start_s` when made. A `speed` above 1 is for simulated trackers."""

    def __init__(self, start_s: float = 0.0, speed: float = 1.0):
        self.speed = speed
        self._start_s = start_s
        self._origin = time.perf_counter()

    def now(self) -> float:
        return self._start_s + (time.perf_counter() - self._origin) * self.speed

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0) / self.speed)


class VirtualClock:
    """Time passes only in `sleep`, and takes none."""

    speed = float("inf")

    def __init__(self, start_s: float = 0.0):
        self._now = start_s

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float) -> None:
        self._now += max(seconds, 0.0)
