"""A three-threshold parser after the EyeLink Host's.

SR Research's manual gives the rules but not the filters. The filters and times here are those that
best reproduced the Host's own events in public recordings; docs/events.md has the agreement.
"""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.events.labels import (
    Label,
    as_signal,
    is_lost,
    mark_blinks,
    sample_interval,
    stretches,
)

_PURSUIT_LIMIT_DEG_S = 60.0
_FIXATION, _SACCADE = int(Label.FIXATION), int(Label.SACCADE)
_FAST, _SUDDEN, _LOST = 1, 2, 4


class _Timing(NamedTuple):
    """The parser's spans of time: in milliseconds here, in samples within `_parse`."""

    smoothing: int = 4
    reach: int = 4
    """Velocity is taken from this far before a sample to this far after it."""
    pursuit_window: int = 16
    pursuit_lag: int = 16
    onset_verify: int = 6
    offset_verify: int = 20
    motion_lead: int = 6
    warm_up: int = 8
    extension: int = 0


_REMOTE = _Timing(
    smoothing=6,
    pursuit_window=8,
    pursuit_lag=20,
    onset_verify=12,
    offset_verify=24,
    motion_lead=4,
    warm_up=14,
    extension=4,
)


def label_eyelink(
    time_s: ArrayLike,
    x_deg: ArrayLike,
    y_deg: ArrayLike,
    *,
    motion_deg: float = 0.15,
    velocity_deg_s: float = 30.0,
    acceleration_deg_s2: float = 8000.0,
    remote: bool = False,
) -> np.ndarray:
    """A `Label` for each sample, by velocity. Positions are degrees, NaN where lost.

    A saccade lasts while velocity or acceleration is above its threshold, and begins once gaze has
    moved `motion_deg`. Recent movement raises the velocity threshold by up to 60 deg/s, as during
    pursuit. Any loss ends a fixation. `remote` follows a Host in head-free mode, which ignores
    acceleration, waits longer before it believes a saccade, and ends it 4 ms later.
    """
    time, x, y = as_signal(time_s, x_deg, y_deg)
    interval = sample_interval(time)
    labels = np.zeros(time.size, np.int8)
    if not interval:
        return labels
    # Rounded to a whole rate, so that jitter in the stamps cannot tip a span to another length.
    rate = round(1 / interval, -1) or 1 / interval
    spans = [int(ms * rate / 1000 + 0.5) for ms in (_REMOTE if remote else _Timing())]
    timing = _Timing(*(max(1, span) for span in spans[:-1]), spans[-1])
    limits = (
        float(motion_deg),
        float(velocity_deg_s),
        math.inf if remote else float(acceleration_deg_s2),
    )
    for part in stretches(time, interval):
        if _parse(x[part], y[part], interval, timing, *limits, labels[part]):
            mark_blinks(labels[part], is_lost(x[part], y[part]), interval, 0)
    return labels


@numba.njit(cache=True, nogil=True)
def _smooth(values: np.ndarray, width: int, margin: int) -> np.ndarray:
    """The moving mean, with its end values repeated `margin` times. Single precision is ample."""
    out = np.zeros(values.size + 2 * margin, np.float32)
    lead, count = margin + (width - 1) // 2, values.size - width + 1
    body, share = out[lead : lead + count], 1 / width
    for k in range(width):
        shifted = values[k : k + count]
        for i in range(count):
            body[i] += np.float32(shifted[i] * share)
    out[:lead] = body[0]
    out[lead + count :] = body[-1]
    return out


@numba.njit(cache=True, nogil=True)
def _screen(x: np.ndarray, y: np.ndarray, h: int, fast: float, sudden: float) -> np.ndarray:
    """Each sample's crossings, from sample `2 * h` on. The limits are squared distances.

    Written with slices and no branches, so that it compiles to vector instructions.
    """
    x1, x2, x3, x4 = x[h:], x[2 * h :], x[3 * h :], x[4 * h :]
    y1, y2, y3, y4 = y[h:], y[2 * h :], y[3 * h :], y[4 * h :]
    flags = np.empty(x4.size, np.uint8)
    for i in range(flags.size):
        step = (x3[i] - x1[i]) ** 2 + (y3[i] - y1[i]) ** 2
        bend = (x4[i] - x3[i] - x1[i] + x[i]) ** 2 + (y4[i] - y3[i] - y1[i] + y[i]) ** 2
        seen = bend + abs(x2[i] + y2[i]) < np.inf
        flags[i] = _FAST * (step > fast) + _SUDDEN * (bend > sudden) + _LOST * (not seen)
    return flags


@numba.njit(cache=True, nogil=True, inline="always")
def _distance(x: np.ndarray, y: np.ndarray, first: int, second: int) -> float:
    return math.sqrt((x[second] - x[first]) ** 2 + (y[second] - y[first]) ** 2)


@numba.njit(cache=True, nogil=True)
def _parse(
    raw_x: np.ndarray,
    raw_y: np.ndarray,
    interval: float,
    timing: _Timing,
    motion: float,
    velocity: float,
    acceleration: float,
    labels: np.ndarray,
) -> bool:
    """Fill in fixations and saccades, with lost samples among the saccades. True if any is lost."""
    size, h, window = labels.size, timing.reach, timing.pursuit_window
    if size <= 2 * h + timing.smoothing:
        return False
    margin = window + timing.pursuit_lag + timing.motion_lead + 2 * h
    x, y = _smooth(raw_x, timing.smoothing, margin), _smooth(raw_y, timing.smoothing, margin)
    span = 2 * h * interval
    limits = (velocity * span) ** 2, (acceleration * 3 * (h * interval) ** 2) ** 2
    flags = _screen(x, y, h, limits[0], limits[1])[margin - 2 * h :]
    labels[:] = _FIXATION
    start = last = -1
    verified = lost = any_lost = False
    for i in range(size + 1):
        flag = flags[i] if i < size else 0
        if flag == 0 and start < 0:
            continue
        at = i + margin
        if flag == _FAST:
            recent = 0.0
            for k in range(at - timing.pursuit_lag - window, at - timing.pursuit_lag):
                recent += _distance(x, y, k - h, k + h) / (window * span)
            pursuit = recent if recent < _PURSUIT_LIMIT_DEG_S else _PURSUIT_LIMIT_DEG_S
            if _distance(x, y, at - h, at + h) <= (velocity + pursuit) * span:
                flag = 0
        if flag:
            start, last = i if start < 0 else start, i
            lost |= flag >= _LOST
            verified |= lost or last - start + 1 >= timing.onset_verify
        elif not verified:
            start = -1
        elif i - last >= timing.offset_verify or i == size:
            origin, ahead = margin + start - 1, margin + timing.motion_lead
            while start <= last and not lost and _distance(x, y, origin, ahead + start) < motion:
                start += 1
            if start <= last:
                labels[start : last + 1 + timing.extension] = _SACCADE
            any_lost |= lost
            start, verified, lost = -1, False, False
    # Like the Host, say nothing while the filters fill, nor of the last sample.
    labels[: max(timing.warm_up - 2, 0)] = 0
    labels[-1] = 0
    return any_lost
