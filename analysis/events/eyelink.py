"""A three-threshold parser after the EyeLink Host's.

SR Research's manual gives the rules but not the filters. The filters and times here are those that
best reproduced the Host's own events in public recordings; docs/events.md has the agreement.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.events.labels import (
    Label,
    as_signal,
    cover,
    is_lost,
    mark_blinks,
    runs,
    sample_interval,
    stretches,
)

_PURSUIT_LIMIT_DEG_S = 60.0


class _Timing(NamedTuple):
    """The parser's spans of time: in milliseconds here, and in samples once they are passed on."""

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

    @property
    def margin(self) -> int:
        """More than any rule looks beyond the ends of a signal."""
        return self.pursuit_window + self.pursuit_lag + self.motion_lead + 2 * self.reach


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


@np.errstate(invalid="ignore", over="ignore")  # An infinite position is a lost one.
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
    timing = _Timing._make([*(max(1, span) for span in spans[:-1]), spans[-1]])
    acceleration = math.inf if remote else acceleration_deg_s2
    for part in stretches(time, interval):
        own = labels[part]
        if own.size <= 2 * timing.reach + timing.smoothing:
            continue
        gaze = _smooth(x[part], y[part], timing)
        moving, lost = _crossings(gaze, timing, interval, velocity_deg_s, acceleration)
        starts, stops = _saccades(gaze, moving, lost, timing, motion_deg)
        own[:] = Label.FIXATION
        own[cover(own.size, starts, stops)] = Label.SACCADE
        # Like the Host, say nothing while the filters fill, nor of the last sample.
        own[: max(timing.warm_up - 2, 0)] = own[-1] = Label.NONE
        if lost.any():
            mark_blinks(own, is_lost(x[part], y[part]), interval, 0)
    return labels


def _smooth(x: np.ndarray, y: np.ndarray, timing: _Timing) -> np.ndarray:
    """The moving means as two rows, with their end values repeated through the margins."""
    width = timing.smoothing
    lead, count = timing.margin + (width - 1) // 2, x.size - width + 1
    gaze = np.empty((2, x.size + 2 * timing.margin), np.float32)
    shares = np.empty(x.size, np.float32)
    for out, values in zip(gaze, (x, y), strict=True):
        np.divide(values, width, out=shares)
        body = out[lead : lead + count]
        body[:] = shares[:count]
        for shift in range(1, width):
            body += shares[shift : shift + count]
        out[:lead], out[lead + count :] = body[0], body[-1]
    return gaze


def _squared(moves: np.ndarray) -> np.ndarray:
    """Squared lengths, in the memory of `moves`: on long signals, new arrays cost the most."""
    moves *= moves
    return np.add(moves[0], moves[1], out=moves[0])


def _crossings(
    gaze: np.ndarray, timing: _Timing, interval: float, velocity: float, acceleration: float
) -> tuple[np.ndarray, np.ndarray]:
    """Which samples are above a threshold or near a loss, and which are the latter."""
    h, margin = timing.reach, timing.margin
    size, span = gaze.shape[1] - 2 * margin, 2 * h * interval

    def at(lag: int) -> np.ndarray:
        return gaze[:, margin + lag : margin + lag + size]

    room = np.empty_like(gaze)
    change = np.subtract(at(2 * h), at(h), out=room[:, :size])
    change -= at(-h)
    change += at(-2 * h)
    bend = _squared(change)
    lost = ~(np.isfinite(bend) & np.isfinite(at(0)).all(axis=0))
    moving = lost | (bend > (acceleration * 3 * (h * interval) ** 2) ** 2)

    step = _squared(np.subtract(gaze[:, 2 * h :], gaze[:, : -2 * h], out=room[:, 2 * h :]))
    np.sqrt(step, out=step)
    own = step[margin - h : margin - h + size]
    moving |= own > (velocity + _PURSUIT_LIMIT_DEG_S) * span
    # Only between the plain threshold and the highest does recent movement matter.
    fast = np.flatnonzero((own > velocity * span) & ~moving)
    lags = margin - h - timing.pursuit_lag - np.arange(1, timing.pursuit_window + 1)
    pursuit = step.take(fast + lags[:, None]).sum(axis=0) / timing.pursuit_window
    moving[fast] = own[fast] > velocity * span + pursuit
    return moving, lost


def _saccades(
    gaze: np.ndarray, moving: np.ndarray, lost: np.ndarray, timing: _Timing, motion: float
) -> tuple[np.ndarray, np.ndarray]:
    """The first sample of each saccade, and one past its last. Losses lie within saccades."""
    starts, stops = runs(moving)
    if not starts.size:
        return starts, stops
    # A saccade begins with a run that is long enough, and takes in those that closely follow it.
    lossy = np.logical_or.reduceat(lost, starts)
    chains = np.flatnonzero(np.append(True, starts[1:] - stops[:-1] >= timing.offset_verify))
    verified = lossy | (stops - starts >= timing.onset_verify)
    starts = np.minimum.reduceat(np.where(verified, starts, moving.size), chains)
    stops, lossy = np.maximum.reduceat(stops, chains), np.logical_or.reduceat(lossy, chains)
    starts, stops, lossy = (values[starts < stops] for values in (starts, stops, lossy))
    if not starts.size:
        return starts, stops

    length = stops - starts
    heads = np.cumsum(length) - length
    sample = np.repeat(starts - heads, length) + np.arange(length.sum())
    origin = gaze.take(starts + timing.margin - 1, axis=1).repeat(length, axis=1)
    ahead = gaze.take(sample + (timing.margin + timing.motion_lead), axis=1)
    unmoved = _squared(ahead - origin) < motion**2
    begun = np.minimum.reduceat(np.where(unmoved, moving.size, sample), heads)
    begun = np.where(lossy, starts, begun)
    kept = begun < stops
    return begun[kept], np.minimum(stops[kept] + timing.extension, moving.size)
