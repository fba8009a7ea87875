"""Data quality of one gaze signal, as ETDQualitizer (Niehorster et al.) defines it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gazerig.session.geometry import Screen

BCEA_COVERAGE = 0.68


@dataclass(frozen=True)
class Quality:
    """Quality measures. One that the data cannot give is NaN, never 0."""

    accuracy_deg: float
    """Angle between the target and the mean gaze direction."""
    rms_s2s_deg: float
    """Root mean square of the steps between consecutive valid samples."""
    std_deg: float
    """Root of the summed variances of azimuth and elevation."""
    bcea_deg2: float
    """Area of the ellipse that holds 68% of a normal distribution fitted to gaze."""
    data_loss: float
    """Share, 0 to 1, of the expected samples that were invalid or never delivered."""
    effective_rate_hz: float
    """Valid samples per second."""


def gaze_quality(
    screen: Screen,
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    *,
    rate_hz: float,
    target_px: tuple[float, float] | None = None,
    distance_mm: ArrayLike | None = None,
    duration_s: float | None = None,
    window_s: float | None = None,
) -> Quality:
    """Measure one stretch of gaze, with NaN for lost samples.

    Args:
        rate_hz: The nominal rate, which says how many samples were expected.
        target_px: Where the person was looking. Without it accuracy is NaN.
        distance_mm: Measured eye distance, one value or one per sample; default the screen's.
        duration_s: How long the stretch lasted, so that samples missing at its ends count as
            lost. Default: first to last stamp, plus the median interval.
        window_s: For free viewing, where saccades would swamp the noise: give the three
            precision measures as their median over a sliding window this long (0.2 is usual).
    """
    time = np.asarray(time_s, dtype=float)
    distance = _typical_distance(distance_mm)
    azimuth, elevation = screen.to_degrees(
        np.asarray(x_px, dtype=float), np.asarray(y_px, dtype=float), distance
    )
    valid = np.isfinite(azimuth) & np.isfinite(elevation)
    count = int(valid.sum())
    if duration_s is None:
        duration_s = 0.0
        if time.size:
            interval = np.median(np.diff(time)) if time.size > 1 else 1 / rate_hz
            duration_s = float(time[-1] - time[0] + interval)
    if count == 0 or not duration_s > 0:
        return Quality(math.nan, math.nan, math.nan, math.nan, 1.0, 0.0)

    accuracy = math.nan
    if target_px is not None:
        gaze = _direction(azimuth[valid], elevation[valid]).mean(axis=1)
        target = _direction(*screen.to_degrees(*target_px, distance))
        accuracy = math.degrees(math.atan2(np.linalg.norm(np.cross(gaze, target)), gaze @ target))
    width = time.size if window_s is None else min(time.size, max(3, round(window_s * rate_hz)))
    rms, std, bcea = _precision(azimuth, elevation, valid, width)
    # A clock that runs a little fast must not hide samples that arrived invalid.
    loss = max(1 - count / (duration_s * rate_hz), 1 - count / time.size)
    return Quality(accuracy, rms, std, bcea, loss, count / duration_s)


def _typical_distance(distance_mm: ArrayLike | None) -> float | None:
    # One distance for the stretch: noise in the distance signal is not noise in gaze.
    if distance_mm is None:
        return None
    distance = np.atleast_1d(np.asarray(distance_mm, dtype=float))
    known = distance[distance > 0]
    return _median(known) if known.size else None


def _direction(azimuth_deg: ArrayLike, elevation_deg: ArrayLike) -> np.ndarray:
    a, e = np.radians(azimuth_deg), np.radians(elevation_deg)
    return np.array([np.cos(e) * np.sin(a), np.sin(e), np.cos(e) * np.cos(a)])


def _precision(
    azimuth: np.ndarray, elevation: np.ndarray, valid: np.ndarray, width: int
) -> tuple[float, float, float]:
    """Median RMS-S2S, STD and BCEA over every window of `width` samples."""
    if width < 2:
        return math.nan, math.nan, math.nan
    a = np.where(valid, azimuth - azimuth[valid].mean(), 0)
    e = np.where(valid, elevation - elevation[valid].mean(), 0)
    paired = valid[1:] & valid[:-1]
    moved = paired * ((a[1:] - a[:-1]) ** 2 + (e[1:] - e[:-1]) ** 2)
    pairs, steps = _window_sums([paired, moved], width - 1, least=1)
    rms = np.sqrt(steps / pairs)

    sums = _window_sums([valid, a, e, a * a, e * e, a * e], width, least=2)
    n = sums[0]
    ma, me, maa, mee, mae = sums[1:] / n
    var_a, var_e = np.maximum(maa - ma**2, 0), np.maximum(mee - me**2, 0)
    determinant = np.maximum(var_a * var_e - (mae - ma * me) ** 2, 0)
    bcea = -2 * math.pi * math.log(1 - BCEA_COVERAGE) * np.sqrt(determinant) * n / (n - 1)
    return _median(rms), _median(np.sqrt(var_a + var_e)), _median(bcea[n > 2])


def _window_sums(rows: list[np.ndarray], width: int, *, least: int) -> np.ndarray:
    """Each row's sums over those windows in which the first row sums to `least` or more."""
    total = np.zeros((len(rows), rows[0].size + 1))
    np.cumsum(np.array(rows, float), axis=1, out=total[:, 1:])
    sums = total[:, width:] - total[:, :-width]
    enough = sums[0] >= least
    return sums if enough.all() else sums.compress(enough, axis=1)


def _median(values: np.ndarray) -> float:
    # For the length of a trial, np.median takes several times as long as a sort.
    ordered, size = np.sort(values), values.size
    return float(ordered[size // 2] + ordered[(size - 1) // 2]) / 2 if size else math.nan
