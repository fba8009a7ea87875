"""A three-threshold parser after the EyeLink Host's."""

import numba
import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.events.labels import as_signal, mark_blinks, sample_interval, stretches


def label_eyelink(
    time_s: ArrayLike,
    x_deg: ArrayLike,
    y_deg: ArrayLike,
    *,
    motion_deg: float = 0.15,
    velocity_deg_s: float = 30.0,
    acceleration_deg_s2: float = 8000.0,
) -> np.ndarray:
    """A `Label` for each sample. Positions are degrees, NaN where lost."""
    time, x, y = as_signal(time_s, x_deg, y_deg)
    interval = sample_interval(time)
    labels = np.ones(time.size, np.int8)
    for part in stretches(time, interval):
        if interval:
            _parse(
                x[part],
                y[part],
                interval,
                motion_deg,
                velocity_deg_s,
                acceleration_deg_s2,
                labels[part],
            )
        lost = ~np.isfinite(x[part] + y[part])
        labels[part][lost] = 0
        mark_blinks(labels[part], lost, interval, 0)
    return labels


@numba.njit(cache=True, nogil=True)
def _parse(
    x: np.ndarray,
    y: np.ndarray,
    dt: float,
    motion: float,
    velocity: float,
    acceleration: float,
    labels: np.ndarray,
) -> None:
    h = max(1, round(0.004 / dt))
    window = max(1, round(0.04 / dt))
    start = last = -1
    for i in range(2 * h, x.size - 2 * h):
        speed = np.hypot(x[i + h] - x[i - h], y[i + h] - y[i - h]) / (2 * h * dt)
        change = (
            np.hypot(x[i + 2 * h] - 2 * x[i] + x[i - 2 * h], y[i + 2 * h] - 2 * y[i] + y[i - 2 * h])
            / (2 * h * dt) ** 2
        )
        a, b = max(i - 5 - window, 0), max(i - 5, 0)
        pursuit = np.hypot(x[b] - x[a], y[b] - y[a]) / (window * dt)
        if not (speed <= velocity + (pursuit if pursuit < 60 else 60) and change <= acceleration):
            start, last = i if start < 0 else start, i
        elif start >= 0 and (i - last) * dt >= 0.016:
            if not np.hypot(x[last + 1] - x[start - 1], y[last + 1] - y[start - 1]) < motion:
                labels[start : last + 1] = 2
            start = -1
