"""The ClearView fixation filter of Tobii Studio, as the texture study used it."""

import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.events.labels import (
    DROPOUT_S,
    Label,
    as_signal,
    cover,
    is_lost,
    mark_blinks,
    sample_interval,
    stretches,
)

# A longer span between fixations holds a glance too short to count, so it is not one saccade.
_LONGEST_SACCADE_S = 0.12
_FEW, _MANY = 12, 256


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
        own, lost = labels[part], is_lost(x[part], y[part])
        first, last = _groups(time[part], x[part], y[part], lost, interval, radius_px)
        # Half an interval of slack, so that jitter in the stamps cannot drop a full-length one.
        long = time[part][last] - time[part][first] + 1.5 * interval >= min_duration_s
        starts, stops = first[long], last[long] + 1
        # Two fixations never touch: the sample on which gaze arrives is the saccade's.
        starts[1:] += starts[1:] == stops[:-1]
        own[cover(own.size, starts, stops)] = Label.FIXATION
        brief = (starts[1:] - stops[:-1]) * interval <= _LONGEST_SACCADE_S
        own[cover(own.size, stops[:-1][brief], starts[1:][brief])] = Label.SACCADE
        mark_blinks(own, lost, interval, DROPOUT_S)
    return labels


def _groups(
    time: np.ndarray, x: np.ndarray, y: np.ndarray, lost: np.ndarray, interval: float, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last sample of each group."""
    valid = np.flatnonzero(~lost)
    if not valid.size:
        return valid, valid
    gaze = x[valid] + 1j * y[valid]
    resumed = np.flatnonzero(np.diff(valid) > 1) + 1
    resumed = resumed[time[valid[resumed]] - time[valid[resumed - 1]] - interval >= DROPOUT_S]
    edges = [0]
    for stop in [*resumed.tolist(), valid.size]:
        while edges[-1] < stop:
            edges.append(edges[-1] + _group_length(gaze[edges[-1] : stop], radius))
    return valid[edges[:-1]], valid[np.array(edges[1:]) - 1]


def _group_length(gaze: np.ndarray, radius: float) -> int:
    """How many samples come before the first that is too far from the mean of those before it."""
    # Most groups are a few samples of a saccade, for which NumPy's calls would cost the most.
    total, count = 0j, 0
    for point in gaze[:_FEW].tolist():
        if abs(point * count - total) > radius * count:
            return count
        total += point
        count += 1
    while count < gaze.size:
        ahead = gaze[count : count + _MANY]
        counts = np.arange(count + 1, count + 1 + ahead.size, dtype=float)
        totals = ahead.cumsum(dtype=complex) + total
        outside = np.abs(ahead * counts - totals) > radius * (counts - 1)
        if outside[place := int(outside.argmax())]:
            return count + place
        total, count = totals[-1], count + ahead.size
    return count
