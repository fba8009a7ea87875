"""The detector that needs no tuning: a small network, then the rules of eye movement.

The network was fitted to the picture-viewing recordings of Lund2013 (Larsson, Nystroem and Stridh
2013; Andersson, Larsson, Holmqvist, Stridh and Nystroem 2017) as their two coders labelled them,
to noisier and slower copies of those, and to synthetic scanpaths. benchmarks/fit_adaptive.py
makes it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.events.features import STEP_S, describe_gaze
from gazerig.analysis.events.labels import (
    DROPOUT_S,
    Label,
    as_signal,
    cover,
    mark_blinks,
    runs,
    sample_interval,
    stretches,
)

WEIGHTS = Path(__file__).with_name("adaptive.npz")
Network = Sequence[np.ndarray]
"""Each layer's matrix, with the bias as its last column."""

_SHORTEST_FIXATION_S = 0.04
_SHORTEST_SACCADE_S = 0.01


def label_adaptive(
    time_s: ArrayLike,
    x_deg: ArrayLike,
    y_deg: ArrayLike,
    *,
    pupil: ArrayLike | None = None,
    network: Network | None = None,
) -> np.ndarray:
    """A `Label` for each sample. Positions are degrees, y down, NaN where lost; 50 to 2000 Hz.

    Post-saccadic oscillations and the edges of blinks are kept out of fixations. A fixation lasts
    at least 40 ms, and survives a loss shorter than 75 ms. `pupil`, in any unit, sharpens the
    edges of blinks. `network` replaces the shipped one, for cross-validation.
    """
    time, x, y = as_signal(time_s, x_deg, y_deg)
    size = np.full(time.size, np.nan) if pupil is None else as_signal(time, pupil, pupil)[1]
    interval = sample_interval(time)
    labels = np.zeros(time.size, np.int8)
    for part in stretches(time, interval):
        lost = ~np.isfinite(x[part] + y[part])
        if np.count_nonzero(~lost) * interval >= _SHORTEST_FIXATION_S:
            grid, features = describe_gaze(time[part], x[part], y[part], size[part], interval)
            chances = _predict(features, network or _shipped())
            labels[part] = _decide(time[part], lost, grid, chances, interval)
    return labels


@cache
def _shipped() -> Network:
    with np.load(WEIGHTS) as layers:
        return [layers[name] for name in sorted(layers)]


def _predict(features: np.ndarray, network: Network) -> np.ndarray:
    """The chances of fixation, saccade, oscillation and blink, a row for each."""
    values = features
    for depth, layer in enumerate(network):
        values = layer[:, :-1] @ (np.maximum(values, 0) if depth else values) + layer[:, -1:]
    values = np.exp(values - values.max(axis=0))
    return values / values.sum(axis=0)


def _decide(
    time: np.ndarray, lost: np.ndarray, grid: np.ndarray, chances: np.ndarray, interval: float
) -> np.ndarray:
    fixation, saccade, pso, blink = chances
    still = np.convolve(np.pad(fixation, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    starts, stops = runs(still < 0.5)
    # A flicker of doubt, or a wobble with no saccade before it, does not end a fixation.
    evidence = np.r_[0, np.cumsum(saccade + blink, dtype=float)] * STEP_S
    real = evidence[stops] - evidence[starts] >= 0.6 * _SHORTEST_SACCADE_S
    for start, stop in zip(starts[~real], stops[~real], strict=True):
        still[start:stop] = 0.5
    moving = np.interp(time, grid, still) < 0.5
    # At a low rate a whole saccade can fall between two samples.
    middles = (grid[starts[real]] + grid[stops[real] - 1]) / 2
    moving[np.searchsorted((time[1:] + time[:-1]) / 2, middles)] = True

    starts, stops = runs(lost)
    unseen = ((stops - starts) * interval >= DROPOUT_S) | (starts == 0) | (stops == lost.size)
    unseen |= moving[starts - 1] | moving[stops % lost.size]
    moving |= cover(lost.size, starts[unseen], stops[unseen])
    starts, stops = runs(~moving)
    seen = np.r_[0, np.cumsum(~lost)]
    kept = (seen[stops] - seen[starts] + 0.01) * interval >= _SHORTEST_FIXATION_S
    moving = ~cover(lost.size, starts[kept], stops[kept])

    labels = np.where(moving, Label.SACCADE, Label.FIXATION).astype(np.int8)
    nearest = np.rint((time - grid[0]) / STEP_S).astype(np.intp)
    wobble, lid = (pso + fixation - saccade)[nearest], (blink - saccade - pso)[nearest]
    for start, stop in zip(*runs(moving), strict=True):
        if lid[start:stop].sum() > 0:
            labels[start:stop] = Label.BLINK if lost[start:stop].any() else Label.NONE
        else:
            # The oscillation is the tail that is, in sum, most surely not saccade.
            tail = np.cumsum(wobble[stop - 1 : start : -1])
            if tail.size and tail.max() > 0:
                labels[stop - 1 - tail.argmax() : stop] = Label.PSO
    mark_blinks(labels, lost, interval, DROPOUT_S)
    return labels
