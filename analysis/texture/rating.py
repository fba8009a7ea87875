"""The perceptual rating model's features (section 4.4)."""

import numpy as np
from numpy.typing import ArrayLike

FEATURES = ("F", "D", "A", "V", "B")
INPUTS = ("F", "D", "A", "sqrt(V)", "B")


def as_weights(attention: np.ndarray) -> np.ndarray:
    """A map cut off at zero and scaled to a mean of 1; uniform if nothing is left."""
    weights = np.maximum(attention, 0)
    return weights / weights.mean() if weights.any() else np.ones(weights.shape)


def rating_features(
    error: np.ndarray, attention: np.ndarray, *, radius: float, irregularity: float
) -> np.ndarray:
    """F, D, A, V and B, from a pair's error and a fixation map on the same cells.

    The map is first scaled to a mean of 1. F is then the mean of map times error
    (equation 4.12), and D the map's share within `radius` of the centre (4.13), the radius being a
    share of the shorter side. A and V are the error's mean and variance.

    B, the input's `irregularity`, is not in the thesis. A raw error that is bad for bathroom tiles
    is flawless for pebbles, and with B the model can tell which it has before it.
    """
    weights = as_weights(attention)
    rows, columns = error.shape
    y, x = np.indices(error.shape) + 0.5
    central = np.hypot(x - columns / 2, y - rows / 2) <= radius * min(rows, columns)
    weighted, near_centre = (weights * error).mean(), (weights * central).mean()
    return np.array([weighted, near_centre, error.mean(), error.var(), irregularity])


def as_inputs(features: ArrayLike) -> np.ndarray:
    """What the network is given. V goes in as its root, which has the unit of F and A."""
    return np.power(features, [1, 1, 1, 0.5, 1])


def whole_scores(scores: np.ndarray) -> np.ndarray:
    """Round as the thesis's tables do, with halves going up."""
    return np.floor(scores + 0.5)
