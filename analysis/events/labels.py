"""What the detectors share: the labels, and what counts as a gap or a blink."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from gazerig.session.errors import GazerigError

DROPOUT_S = 0.075
"""Gaze lost for less than this is the tracker's flicker, not a blink (Tobii's own default)."""
LONGEST_BLINK_S = 1.0
"""Gaze lost for longer than this is missing data, and no event."""
_LONGEST_INTERVAL_S = 0.25
_CONTEXT_S = 4.0
_PROBES = 1000


class Label(IntEnum):
    """What the eye was doing at one sample. PSO is the wobble that ends a saccade."""

    NONE = 0
    FIXATION = 1
    SACCADE = 2
    PSO = 3
    BLINK = 4


def as_signal(time_s: ArrayLike, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, ...]:
    """The three as float arrays, checked to be a signal in time."""
    # A session's 32-bit positions stay as they are: two hours of them are large.
    kind = np.float32 if np.asarray(x).dtype == np.float32 else np.float64
    arrays = np.asarray(time_s, float), np.asarray(x, kind), np.asarray(y, kind)
    time = arrays[0]
    if time.ndim != 1 or any(values.shape != time.shape for values in arrays):
        shapes = ", ".join(str(values.shape) for values in arrays)
        raise GazerigError(f"Time, x and y must be 1-D and equally long, not {shapes}.")
    if not np.all(rising := time[1:] > time[:-1]):
        raise GazerigError(
            f"Time does not rise at sample {rising.argmin() + 1}. Sort the samples, and give "
            "each its own stamp in seconds."
        )
    if (interval := sample_interval(time)) > _LONGEST_INTERVAL_S:
        raise GazerigError(
            f"The samples are {interval:g} s apart, too far to find events. Give time in seconds."
        )
    return arrays


def is_lost(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return ~(np.isfinite(x) & np.isfinite(y))


def sample_interval(time_s: np.ndarray) -> float:
    """The usual time between samples, in seconds, unmoved by gaps, bursts and rounded stamps."""
    if time_s.size < 2:
        return 0.0
    span = min(8, max(1, time_s.size // 8))
    stride = (time_s.size - span) // _PROBES + 1
    spans = np.sort(time_s[span::stride] - time_s[:-span:stride])
    return float(spans[spans.size // 2]) / span


def gap_starts(time_s: np.ndarray, interval_s: float) -> np.ndarray:
    """Index of the first sample after each gap: three or more samples, and 10 ms, undelivered."""
    return np.flatnonzero(np.diff(time_s) > max(3.5 * interval_s, 0.010)) + 1


def stretches(time_s: np.ndarray, interval_s: float) -> Iterator[slice]:
    """The parts of a signal between its gaps."""
    edges = [0, *gap_starts(time_s, interval_s), time_s.size]
    return (slice(start, stop) for start, stop in pairwise(edges) if stop)


def label_in_blocks(
    time_s: np.ndarray, label: Callable[[slice], np.ndarray], block_s: float
) -> np.ndarray:
    """Label a long signal in bounded memory, each block with more context than a detector uses."""
    labels, start = np.empty(time_s.size, np.int8), 0
    while start < time_s.size:
        limits = time_s[start] + np.array([-_CONTEXT_S, block_s, block_s + _CONTEXT_S])
        low, stop, high = np.searchsorted(time_s, limits)
        stop = high if high == time_s.size else stop
        labels[start:stop] = label(slice(low, high))[start - low : stop - low]
        start = stop
    return labels


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """First index, and one past the last, of each run of True."""
    padded = np.zeros(mask.size + 2, bool)
    padded[1:-1] = mask
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]


def cover(size: int, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The inverse of `runs`: a mask that is True within the given ordered, disjoint runs."""
    edges = np.zeros(2 * len(starts) + 2, np.intp)
    edges[1:-1:2], edges[2::2], edges[-1] = starts, stops, size
    return np.repeat(np.arange(edges.size - 1) % 2 == 1, edges[1:] - edges[:-1])


def mark_blinks(labels: np.ndarray, lost: np.ndarray, interval_s: float, shortest_s: float) -> None:
    """Relabel, in place, each span between fixations in which gaze was lost.

    The lid drags the measured gaze as it closes and opens, so the apparent saccades on either side
    of a loss of at least `shortest_s` belong to the blink. A longer loss than any blink, or one
    that the stretch begins or ends with, leaves the span without an event.
    """
    if not lost.any():
        return
    between = labels != Label.FIXATION.value
    starts, stops = runs(between)
    loss_starts, loss_stops = runs(lost & between)
    lasted = (loss_stops - loss_starts) * interval_s
    span = np.searchsorted(starts, loss_starts, "right") - 1
    unexplained = (lasted > LONGEST_BLINK_S) | (loss_starts == 0) | (loss_stops == labels.size)
    for label, chosen in ((Label.BLINK, lasted >= shortest_s), (Label.NONE, unexplained)):
        for index in np.unique(span[chosen]):
            labels[starts[index] : stops[index]] = label
