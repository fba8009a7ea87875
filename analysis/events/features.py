"""What the adaptive detector's network sees: the gaze around each moment, at several scales."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from gazerig.analysis.events.labels import DROPOUT_S, cover, is_lost, runs

STEP_S = 0.004
"""Every signal is resampled to this interval, so one network serves all rates."""
_PAD = 72


class Description(NamedTuple):
    time_s: np.ndarray
    """`STEP_S` apart."""
    gaze_deg: np.ndarray
    """x + iy, with losses bridged."""
    features: np.ndarray
    """A row for each feature."""


def describe_gaze(
    time_s: np.ndarray, x_deg: np.ndarray, y_deg: np.ndarray, interval_s: float
) -> Description:
    """Describe a stretch with no gap and at least one valid sample.

    Sizes are given as logarithms, beside the local noise level, so that the network can weigh one
    against the other. Changing anything here means fitting the network again.
    """
    grid = time_s[0] + STEP_S * np.arange(int((time_s[-1] - time_s[0]) / STEP_S) + 2)
    valid = ~is_lost(x_deg, y_deg)
    width = max(1, round(STEP_S / interval_s))
    x, y = (_resample(grid, time_s[valid], values[valid], width) for values in (x_deg, y_deg))
    gaze = np.pad(x + 1j * y, _PAD, "edge").astype(np.complex64)
    lost = np.interp(grid, time_s, ~valid).astype(np.float32)
    starts, stops = runs(~valid)
    long = (stops - starts) * interval_s >= DROPOUT_S / 2
    closed = np.interp(grid, time_s, cover(valid.size, starts[long], stops[long])) > 0.5
    speed = np.abs(np.diff(gaze, append=gaze[-1:])) / np.float32(STEP_S)
    rows = [
        *_movement(gaze, speed),
        *_direction(gaze, speed),
        *_noise(gaze, speed, lost, interval_s),
        *_loss(lost, closed),
    ]
    return Description(grid, _at(gaze), np.array(rows, dtype=np.float32))


def _resample(grid: np.ndarray, time: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    if 1 < width <= time.size:
        box = np.full(width, 1 / width)
        time, values = np.convolve(time, box, "valid"), np.convolve(values, box, "valid")
    return np.interp(grid, time, values)


def _at(padded: np.ndarray, lag: int = 0) -> np.ndarray:
    return padded[_PAD + lag : padded.size - _PAD + lag]


def _ahead(padded: np.ndarray, widths: tuple[int, ...], join: np.ufunc) -> dict[int, np.ndarray]:
    """For each width, a power of two, the sum or maximum of that many values from each onward."""
    found, width = {}, 1
    while width < widths[-1]:
        padded = join(padded, np.roll(padded, -width))
        width *= 2
        found[width] = padded
    return {width: found[width] for width in widths}


def _log(size: np.ndarray, floor: float) -> np.ndarray:
    return np.log(np.minimum(size, floor * 400) + floor)


def _movement(gaze: np.ndarray, speed: np.ndarray) -> list[np.ndarray]:
    """Speeds nearby, and how far gaze is from where it has been and will be."""
    log_speed = _log(speed, 3)
    rows = [_at(log_speed, lag) for lag in (-10, -8, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4)]
    for width, peak in _ahead(log_speed, (4, 8, 16, 32, 64), np.maximum).items():
        rows += [_at(peak, -width), _at(peak)]
    for width, total in _ahead(log_speed, (4, 8, 16), np.add).items():
        rows += [_at(total, -width) / width, _at(total) / width]
    for width, total in _ahead(gaze, (2, 4, 8, 16, 32), np.add).items():
        before, after = _at(total, -width) / width, _at(total, 1) / width
        rows += [
            _log(np.abs(a - b), 0.03)
            for a, b in ((_at(gaze), before), (_at(gaze), after), (before, after))
        ]
        if width >= 4:
            # A lid that closes or opens drags gaze down and back, so here the sign matters.
            rows += [np.arcsinh(10 * (_at(gaze) - side).imag) for side in (before, after)]
    return rows


def _direction(gaze: np.ndarray, speed: np.ndarray) -> list[np.ndarray]:
    """Movement along the latest saccade, which an oscillation reverses and a slow landing keeps."""
    step = np.diff(gaze, append=gaze[-1:])
    weighted = step * np.minimum(speed, 500)
    recent = _at(_ahead(weighted, (16,), np.add)[16], -13)
    heading = np.conj(recent) / (np.abs(recent) + np.float32(1e-6))
    rows = [np.arcsinh((_at(step, lag) * heading).real * 25) for lag in range(-4, 4)]
    for lag in (-12, -6, 6, 12):
        rows.append(np.arcsinh(((_at(gaze, lag) - _at(gaze)) * heading).real * 10))
    return rows


def _noise(
    gaze: np.ndarray, speed: np.ndarray, lost: np.ndarray, interval_s: float
) -> list[np.ndarray]:
    """The usual speed and wander, close by and over two seconds, from the samples that are real."""
    real = np.flatnonzero(lost < 0.5)[::2]
    real = real if real.size else np.array([0])
    everywhere = np.arange(lost.size)
    wander = np.abs(_at(gaze, 4) - _at(gaze, -4)) / np.float32(8 * STEP_S)
    rows = [np.full(lost.size, np.log(np.clip(interval_s / STEP_S, 1.25, 6)))]
    for signal in (_at(speed), wander):
        values = _log(signal[real], 2)
        for width in (31, 251):
            size = min(width, values.size)
            usual = ndimage.rank_filter(values, size * 2 // 5, size, mode="reflect")
            rows.append(np.interp(everywhere, real, usual))
    return rows


def _loss(lost: np.ndarray, closed: np.ndarray) -> list[np.ndarray]:
    """How near the last and the next loss are, of any length and of a blink's."""
    index = np.arange(lost.size, dtype=np.float32)
    rows = [lost]
    for mask in (lost > 0.5, closed):
        since = index - np.maximum.accumulate(np.where(mask, index, -np.inf))
        until = np.minimum.accumulate(np.where(mask, index, np.inf)[::-1])[::-1] - index
        rows += [np.log(np.minimum(since, 100) + 2), np.log(np.minimum(until, 40) + 2)]
    return rows
