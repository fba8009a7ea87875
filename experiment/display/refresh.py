"""Measure a window's refresh rate, and find out whether flips really wait for it."""

import time
from collections.abc import Callable

import numpy as np

from gazerig.experiment.display.base import Refresh

_FLIPS = 40


def measure_refresh(
    flip: Callable[[], object],
    nominal_hz: float,
    *,
    now: Callable[[], float] = time.perf_counter,
    sleep: Callable[[float], None] = time.sleep,
) -> Refresh:
    """A slow renderer can flip at a steady rate too. Only vsync keeps it when work is added."""

    def intervals(count: int, work_s: float) -> np.ndarray:
        times = []
        for _ in range(count + 1):
            sleep(work_s)
            flip()
            times.append(now())
        return np.diff(times)

    intervals(10, 0.0)
    idle = intervals(_FLIPS, 0.0)
    period_s = float(np.median(idle))
    regular = idle[np.abs(idle - period_s) < 0.15 * period_s]
    if 1 / 500 < period_s < 1 / 23 and len(regular) > 0.8 * _FLIPS:
        busy = intervals(_FLIPS // 2, 0.4 * period_s)
        if abs(np.median(busy) - period_s) < 0.05 * period_s:
            return Refresh(1 / float(regular.mean()), True, float(idle.std()))
    return Refresh(nominal_hz, False, float(idle.std()))
