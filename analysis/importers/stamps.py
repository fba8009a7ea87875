"""What time stamps say: the rate, the gaps, and the order of samples that share a stamp."""

import numpy as np

from gazerig.analysis.importers.source import Columns, take

_USUAL_RATES_HZ = (25, 30, 40, 50, 60, 90, 100, 120, 150, 200, 240, 250, 300, 500, 600, 1000, 1200,
                   1250, 2000)  # fmt: skip
_ENOUGH_INTERVALS = 30
_PROBE_INTERVALS = 200_000


def usual_interval(time: np.ndarray) -> float:
    """Mean time between samples, gaps left out; NaN if no two stamps differ.

    A median would turn 60 Hz stamped in whole milliseconds into 1000 / 17 Hz.
    """
    steps = np.diff(time[:_PROBE_INTERVALS])
    if not (steps > 0).any():
        return np.nan
    return float(steps[(steps >= 0) & (steps < 1.6 * np.median(steps[steps > 0]))].mean())


def sample_rate(time_s: np.ndarray, stated_hz: float | None) -> float:
    """The stated rate unless enough stamps contradict it; else theirs, rounded to a usual one."""
    measured = 1 / usual_interval(time_s)
    if stated_hz and (len(time_s) <= _ENOUGH_INTERVALS or abs(measured / stated_hz - 1) < 0.02):
        return stated_hz
    return next((float(hz) for hz in _USUAL_RATES_HZ if abs(measured / hz - 1) < 0.005), measured)


def in_time_order(samples: Columns) -> Columns:
    time = samples["time_s"]
    return take(samples, time.argsort(kind="stable")) if (time[1:] < time[:-1]).any() else samples


def spread_ties(time: np.ndarray, interval: float) -> np.ndarray:
    """Make sorted stamps rise strictly: equal ones follow each other `interval` apart, or closer
    where the next stamp leaves less room."""
    fresh = np.append(True, time[1:] != time[:-1])
    if fresh.all():
        return time
    starts = np.flatnonzero(fresh)
    counts = np.diff(starts, append=len(time))
    steps = np.minimum(interval, np.diff(time[starts], append=np.inf) / counts)
    return time + (np.arange(len(time)) - np.repeat(starts, counts)) * np.repeat(steps, counts)


def find_gaps(time_s: np.ndarray, rate_hz: float, blocks: list[tuple[float, float]]) -> Columns:
    """The gaps table: wherever a sample or more is absent."""
    before = np.flatnonzero(np.diff(time_s) > 1.75 / rate_hz)
    start, end = time_s[before], time_s[before + 1]
    onsets = np.sort([block[0] for block in blocks])
    paused = np.searchsorted(onsets, start, "right") < np.searchsorted(onsets, end, "right")
    return {
        "start_s": start,
        "end_s": end,
        "missing_samples": np.rint((end - start) * rate_hz).astype(np.int64) - 1,
        "cause": np.where(paused, "paused", "stream").astype(object),
    }


def recorded_spans(time_s: np.ndarray, pause_s: float = np.inf) -> list[tuple[float, float]]:
    """The stretches of samples between pauses; each ends one interval after its last sample."""
    if not len(time_s):
        return []
    before = np.flatnonzero(np.diff(time_s) > pause_s)
    ends = time_s[[*before, -1]] + np.nan_to_num(usual_interval(time_s))
    return list(zip(time_s[[0, *before + 1]].tolist(), ends.tolist(), strict=True))
