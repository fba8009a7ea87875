"""How well a saliency map agrees with fixations or with another map.

Fixations are in the map's own pixels; those off the map are left out. A score that is undefined
(no fixation on the map, a correlation with a flat map) is NaN. Definitions follow the MIT/Tuebingen
saliency benchmark unless a function names another source.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.maps import fixated_pixels, fixation_map
from gazerig.session.errors import GazerigError

Points = tuple[ArrayLike, ArrayLike]
_EPSILON = float(np.finfo(float).eps)


def nss(saliency: ArrayLike, x_px: ArrayLike, y_px: ArrayLike) -> float:
    """Normalized scanpath saliency: the map's mean z-score at the fixations. Chance is 0."""
    values = _as_map(saliency)
    fixated = _at(values, x_px, y_px)
    if not fixated.size:
        return math.nan
    if values.min() == values.max():
        return 0.0
    return float((fixated.mean() - values.mean()) / values.std())


def percentile_rate(saliency: ArrayLike, x_px: ArrayLike, y_px: ArrayLike) -> float:
    """Per cent (0 to 100) of the map's cells that lie below its mean value at the fixations.

    This is the texture study's "prediction rate", which its tables call NSS.
    """
    values = _as_map(saliency)
    fixated = _at(values, x_px, y_px)
    if not fixated.size:
        return math.nan
    # Rounding can lift a mean of equal values above them all.
    return 100 * float(np.mean(values < min(fixated.mean(), fixated.max())))


def roc_curve(
    saliency: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, *, negatives: Points | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates, from (0, 0) to (1, 1), with every corner of the curve.

    The positives are the fixations. The negatives are all pixels, or the points `(x_px, y_px)`
    in `negatives`: fixations from other pictures give the shuffled curve, free of centre bias.
    """
    values = _as_map(saliency)
    hits = np.sort(_at(values, x_px, y_px))
    rest = np.sort(values.ravel() if negatives is None else _at(values, *negatives))
    if not (hits.size and rest.size):
        return np.full(2, np.nan), np.full(2, np.nan)
    thresholds = np.unique(hits)[::-1]

    def rates(ordered: np.ndarray) -> np.ndarray:
        below = [np.searchsorted(ordered, thresholds, side) for side in ("right", "left")]
        return np.concatenate([[0], 1 - np.column_stack(below).ravel() / ordered.size, [1]])

    return rates(rest), rates(hits)


def auc(
    saliency: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, *, negatives: Points | None = None
) -> float:
    """Area under `roc_curve`; ties count a half. Chance is 0.5."""
    false_rate, true_rate = roc_curve(saliency, x_px, y_px, negatives=negatives)
    return float(np.trapezoid(true_rate, false_rate))


def cc(saliency: ArrayLike, measured: ArrayLike) -> float:
    """Pearson's correlation between two maps."""
    first, second = _as_pair(saliency, measured)
    if first.min() == first.max() or second.min() == second.max():
        return math.nan
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / math.sqrt((first @ first) * (second @ second)))


def sim(saliency: ArrayLike, measured: ArrayLike) -> float:
    """Overlap of two maps taken as distributions: 0 for none, 1 for the same."""
    first, second = map(_distribution, _as_pair(saliency, measured))
    return float(np.minimum(first, second).sum())


def kl(saliency: ArrayLike, measured: ArrayLike) -> float:
    """Kullback-Leibler divergence of the prediction from the measured map, in nats; 0 is best."""
    predicted, truth = map(_distribution, _as_pair(saliency, measured))
    return float(truth @ np.log(_EPSILON + truth / (predicted + _EPSILON)))


def hit_rate(saliency: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, *, area: float = 0.25) -> float:
    """Share of the fixations that fall in the most salient `area` of the map. Chance is `area`."""
    return float(np.interp(area, *roc_curve(saliency, x_px, y_px)))


def inter_observer_congruency(
    x_px: ArrayLike,
    y_px: ArrayLike,
    observer: ArrayLike,
    shape: tuple[int, ...],
    sigma_px: float | tuple[float, float],
    *,
    metric: Callable[[ArrayLike, ArrayLike, ArrayLike], float] = hit_rate,
) -> float:
    """How well the other observers' map predicts each observer's fixations, on average.

    `observer` names the person behind each fixation; two people are needed. The default score is
    the share of fixations in the others' top quarter of the picture (after Le Meur, Baccino and
    Roumy 2011). With `metric=nss` or `auc` the result is the ceiling for a model on that metric.
    """
    rows, columns, inside = fixated_pixels(x_px, y_px, shape)
    who = np.asarray(observer)[inside]
    people = np.unique(who)
    if people.size < 2:
        return math.nan
    scores = []
    for person in people:
        own = who == person
        others = fixation_map(columns[~own], rows[~own], shape, sigma_px)
        scores.append(metric(others, columns[own], rows[own]))
    return float(np.mean(scores))


def _as_map(saliency: ArrayLike) -> np.ndarray:
    values = np.asarray(saliency, dtype=float)
    if values.ndim != 2 or not values.size:
        raise GazerigError(f"A map must have the shape (height, width), not {values.shape}.")
    if not np.isfinite(values).all():
        raise GazerigError("The map holds NaN or infinite values: give every pixel a number.")
    return values


def _as_pair(saliency: ArrayLike, measured: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    first, second = _as_map(saliency), _as_map(measured)
    if first.shape != second.shape:
        raise GazerigError(
            f"The maps differ in shape, {first.shape} and {second.shape}: resize one to the other."
        )
    return first.ravel(), second.ravel()


def _at(values: np.ndarray, x_px: ArrayLike, y_px: ArrayLike) -> np.ndarray:
    rows, columns, _ = fixated_pixels(x_px, y_px, values.shape)
    return values[rows, columns]


def _distribution(values: np.ndarray) -> np.ndarray:
    """Scale to sum 1, after lifting a map with negative values to 0. An empty map gives NaN."""
    values = values - min(values.min(), 0)
    total = values.sum()
    return values / total if total else np.full_like(values, np.nan)
