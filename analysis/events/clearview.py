"""The ClearView fixation filter of Tobii Studio, as the texture study used it."""

import numba
import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.events.labels import (
    DROPOUT_S,
    Label,
    as_signal,
    is_lost,
    mark_blinks,
    runs,
    sample_interval,
    stretches,
)

# A longer span between fixations holds a glance too short to count, so it is not one saccade.
_LONGEST_SACCADE_S = 0.12


def label_clearview(
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    *,
    radius_px: float = 50.0,
    min_duration_s: float = 0.2,
) -> np.ndarray:
    """A `Label` for each sample, by dispersion. Positions are screen pixels, NaN where lost.

    A sample joins the current group while it lies within `radius_px` of the group's mean, and a
    group that lasts `min_duration_s` is a fixation. The distance is taken to the mean rather than
    to the previous sample so that it means the same at every rate. A group survives a loss shorter
    than 75 ms. Between fixations, a move of up to 120 ms is a saccade.
    """
    time, x, y = as_signal(time_s, x_px, y_px)
    interval = sample_interval(time)
    labels = np.zeros(time.size, np.int8)
    for part in stretches(time, interval):
        own = labels[part]
        _group(time[part], x[part], y[part], interval, float(radius_px), float(min_duration_s), own)
        for start, stop in zip(*runs(own == Label.NONE.value), strict=True):
            if start and stop < own.size and (stop - start) * interval <= _LONGEST_SACCADE_S:
                own[start:stop] = Label.SACCADE
        mark_blinks(own, is_lost(x[part], y[part]), interval, DROPOUT_S)
    return labels


@numba.njit(cache=True, nogil=True)
def _group(
    time: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    interval: float,
    radius: float,
    min_duration: float,
    labels: np.ndarray,
) -> None:
    first = last = count = 0
    sum_x = sum_y = 0.0
    for i in range(time.size + 1):
        if i < time.size and not np.isfinite(x[i] + y[i]):
            continue
        if count and (
            i == time.size
            or time[i] - time[last] - interval >= DROPOUT_S
            or (x[i] - sum_x / count) ** 2 + (y[i] - sum_y / count) ** 2 > radius**2
        ):
            # Half an interval of slack, so that jitter in the stamps cannot drop a full-length one.
            if time[last] - time[first] + 1.5 * interval >= min_duration:
                # Two fixations never touch: the sample on which gaze arrives is the saccade's.
                labels[first + (first > 0 and labels[first - 1] == 1) : last + 1] = 1
            count, sum_x, sum_y = 0, 0.0, 0.0
        if i < time.size:
            if count == 0:
                first = i
            last, count, sum_x, sum_y = i, count + 1, sum_x + x[i], sum_y + y[i]
