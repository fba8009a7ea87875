"""The detector that needs no tuning: a small network, then the rules of eye movement.

The network was fitted to the picture-viewing recordings of Lund2013 (Larsson, Nystroem and Stridh
2013; Andersson, Larsson, Holmqvist, Stridh and Nystroem 2017) as their two coders labelled them,
to noisier and slower copies of those, and to synthetic scanpaths. benchmarks/fit_adaptive.py
makes it.
"""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from gazerig.analysis.events.features import STEP_S, Description, describe_gaze
from gazerig.analysis.events.labels import (
    DROPOUT_S,
    Label,
    as_signal,
    cover,
    is_lost,
    label_in_blocks,
    mark_blinks,
    runs,
    sample_interval,
    stretches,
)

WEIGHTS = Path(__file__).with_name("adaptive.npz")
Network = Sequence[np.ndarray]
"""Each layer's matrix, with the bias as its last column."""

_BLOCK_S = 90.0
_SHORTEST_FIXATION_S = 0.04
_LONGEST_MOVE_S = 0.25
_LEAST_EVIDENCE_S = 0.008
_PLAIN_DEG, _PLAIN_S = 0.6, 0.024
# An oscillation has a period of about 20 ms, which slower sampling cannot show.
_SLOWEST_FOR_PSO_S = 0.01


def label_adaptive(
    time_s: ArrayLike,
    x_deg: ArrayLike,
    y_deg: ArrayLike,
    *,
    network: Network | None = None,
) -> np.ndarray:
    """A `Label` for each sample. Positions are degrees, y down, NaN where lost; 50 to 2000 Hz.

    Post-saccadic oscillations and the edges of blinks are kept out of fixations. A fixation lasts
    at least 40 ms, and survives a loss shorter than 75 ms. `network` replaces the
    shipped one, for cross-validation.
    """
    time, x, y = as_signal(time_s, x_deg, y_deg)
    interval = sample_interval(time)
    labels = np.zeros(time.size, np.int8)
    for part in stretches(time, interval):
        signal = time[part], x[part], y[part]
        label = partial(_label_block, signal, interval, network or _shipped())
        labels[part] = label_in_blocks(time[part], label, _BLOCK_S)
    return labels


def _label_block(
    signal: tuple[np.ndarray, ...], interval: float, network: Network, block: slice
) -> np.ndarray:
    time, x, y = (values[block] for values in signal)
    lost = is_lost(x, y)
    if np.count_nonzero(~lost) * interval < _SHORTEST_FIXATION_S:
        return np.zeros(time.size, np.int8)
    seen = describe_gaze(time, x, y, interval)
    chances = _predict(seen.features, network)
    fixating = _find_fixations(_find_movement(seen, chances, time), lost, interval)
    nearest = np.rint((time - time[0]) / STEP_S).astype(np.intp)
    return _name_events(fixating, lost, seen.gaze_deg[nearest], chances[:, nearest], interval)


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


def _find_movement(seen: Description, chances: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Which samples lie outside fixations."""
    fixation, saccade, _, blink = chances
    still = np.convolve(np.pad(fixation, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    starts, stops = runs(still < 0.5)
    # A flicker of doubt, or a wobble with no saccade before it, does not end a fixation.
    evidence = np.r_[0, np.cumsum(saccade + blink, dtype=float)] * STEP_S
    doubtful = evidence[stops] - evidence[starts] < _LEAST_EVIDENCE_S
    still[cover(still.size, starts[doubtful], stops[doubtful])] = 0.5
    still[_plainly_moving(seen.gaze_deg)] = 0

    moving = np.interp(time, seen.time_s, still) < 0.5
    # At a low rate a whole saccade can fall between two samples.
    starts, stops = runs(still < 0.5)
    middles = (seen.time_s[starts] + seen.time_s[stops - 1]) / 2
    moving[np.searchsorted((time[1:] + time[:-1]) / 2, middles)] = True
    return moving


def _plainly_moving(gaze: np.ndarray) -> np.ndarray:
    """Where gaze sweeps or leaps beyond doubt. A network can misjudge what it has never seen."""
    reach = round(_PLAIN_S / STEP_S)
    padded = np.pad(gaze, reach, "edge")
    came, goes = gaze - padded[: gaze.size], padded[-gaze.size :] - gaze
    # Noise is judged by changes of course, so that steady movement cannot pass for it.
    noise = ndimage.median_filter(np.abs(goes - came), min(gaze.size, 20 * reach + 1))
    least = np.maximum(_PLAIN_DEG, 2 * noise)
    sweeps = (np.abs(came) > least) & (np.abs(goes) > least) & ((came * goes.conj()).real > 0)
    step = padded[reach + 1 : 1 - reach] - padded[reach - 1 : -1 - reach]
    # A leap stays where it lands, unlike a spike of noise.
    stays = np.convolve(padded, np.sign(np.arange(reach, -reach - 1, -1)) / reach, "valid")
    leaps = (np.abs(step) > 1.5 * least) & (np.abs(stays - step) < np.abs(step) / 4)
    return sweeps | leaps


def _find_fixations(moving: np.ndarray, lost: np.ndarray, interval: float) -> np.ndarray:
    """The still samples that make fixations: long enough, and with only brief losses inside."""
    starts, stops = runs(lost)
    unseen = ((stops - starts) * interval >= DROPOUT_S) | (starts == 0) | (stops == lost.size)
    unseen |= moving[starts - 1] | moving[stops % lost.size]
    starts, stops = runs(~(moving | cover(lost.size, starts[unseen], stops[unseen])))
    valid = np.r_[0, np.cumsum(~lost)]
    kept = (valid[stops] - valid[starts] + 0.01) * interval >= _SHORTEST_FIXATION_S
    return cover(lost.size, starts[kept], stops[kept])


def _name_events(
    fixating: np.ndarray, lost: np.ndarray, gaze: np.ndarray, chances: np.ndarray, interval: float
) -> np.ndarray:
    """Label the spans between fixations, given the network's chances at each sample."""
    fixation, saccade, pso, blink = chances
    labels = np.where(fixating, Label.FIXATION, Label.SACCADE).astype(np.int8)
    wobble, lid = pso + fixation - saccade, blink - saccade - pso
    for start, stop in zip(*runs(~fixating), strict=True):
        away = np.abs(gaze[start : stop + 1] - gaze[max(start - 1, 0)])
        like_a_blink = lid[start:stop].sum() > 0
        if like_a_blink and lost[start:stop].any():
            labels[start:stop] = Label.BLINK
        elif (like_a_blink and away[-1] < away.max() / 2) or (
            stop - start
        ) * interval > _LONGEST_MOVE_S:
            # Half a blink, which comes back to where it began, or a tracker gone astray.
            labels[start:stop] = Label.NONE
        elif interval <= _SLOWEST_FOR_PSO_S:
            # The oscillation is the tail that is, in sum, most surely not saccade.
            tail = np.cumsum(wobble[stop - 1 : start : -1])
            if tail.size and tail.max() > 0:
                labels[stop - 1 - tail.argmax() : stop] = Label.PSO
    mark_blinks(labels, lost, interval, DROPOUT_S)
    return labels
