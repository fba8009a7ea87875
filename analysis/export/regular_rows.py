"""Place samples in rows so that a row's number over the rate gives its time."""

import numpy as np
from scipy.ndimage import minimum_filter1d

_NEIGHBOURS = 9
_STRETCH = 100
_TOLERANCE_S = 0.02


def regular_rows(time_s: np.ndarray, nominal_hz: float) -> tuple[float, np.ndarray]:
    """The true rate, and each sample's row. Every sample has a row of its own."""
    time_s = time_s - time_s[0]
    rate_hz = _true_rate(time_s, nominal_hz)
    rows = _rows(time_s, rate_hz)
    off_s = np.quantile(np.abs(rows / rate_hz - time_s), 0.9)
    if off_s > max(_TOLERANCE_S, 2 / rate_hz) and len(time_s) > _STRETCH:
        # The rate changes on the way. Only the fastest leaves room for every sample.
        rate_hz = max(rate_hz, round(_STRETCH / (time_s[_STRETCH:] - time_s[:-_STRETCH]).min(), 6))
        rows = _rows(time_s, rate_hz)
    return float(rate_hz), rows


def _behind(time_s: np.ndarray, rate_hz: float) -> np.ndarray:
    """By how many rows each sample would be too early, if no rows were filled in."""
    return time_s * rate_hz - np.arange(len(time_s))


def _rows(time_s: np.ndarray, rate_hz: float) -> np.ndarray:
    # A late stamp that the next ones make up for is no gap: fill only what stays missing.
    lasting = np.minimum.accumulate(_behind(time_s, rate_hz)[::-1])[::-1]
    # Just past a half, which is common and must not be decided by rounding errors.
    return np.arange(len(time_s)) + np.floor(lasting + 0.51).clip(0).astype(np.int64)


def _true_rate(time_s: np.ndarray, nominal_hz: float) -> float:
    """From one slope through all the stretches between gaps."""
    behind, half = _behind(time_s, nominal_hz), _NEIGHBOURS // 2
    before, after = (
        minimum_filter1d(behind, _NEIGHBOURS, mode="nearest", origin=it) for it in (half, -half)
    )
    stretch = np.append(0, np.cumsum(after[1:] - before[:-1] > 0.45))
    number = np.arange(len(time_s), dtype=float)
    number -= (np.bincount(stretch, number) / np.bincount(stretch))[stretch]
    slope = np.dot(number, behind) / (np.dot(number, number) or 1)
    return nominal_hz if abs(slope) * len(time_s) < 0.25 else round(nominal_hz / (1 + slope), 6)
