"""Structure learning: new rules, shared fuzzy sets, output clusters and linear terms."""

from __future__ import annotations

import math

import numpy as np

from gazerig.analysis.sonfin.network import Network

_OUTPUT_WIDTH = 0.4  # of an output cluster, in SDs
_BLIND_WIDTH = 0.1  # for a new rule, when the samples say nothing of their spread


def similarity(centre: float, width: float, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Intersection over union of Gaussian fuzzy sets, each taken as a triangle of equal area."""
    apart = np.abs(centres - centre)
    both = math.sqrt(math.pi) * (widths + width)
    unequal = math.sqrt(math.pi) * np.abs(widths - width)
    inner = np.maximum(unequal - apart, 0) ** 2 / np.maximum(2 * unequal, 1e-300)
    overlap = np.maximum(both - apart, 0) ** 2 / (2 * both) - inner
    return overlap / (both - overlap)


def spread_width(x: np.ndarray) -> float:
    """A width for new rules that covers the scaled samples with min(sqrt(n), 20) of them, roughly.

    A fixed width suits one number of inputs only: it gives 3 rules for a curve in a plane, and
    hundreds in a cloud of six dimensions. The count holds at the default threshold.
    """
    if len(x) < 10:
        return _BLIND_WIDTH
    nearest = np.linalg.norm(x - x[0], axis=1)
    for _ in range(min(round(math.sqrt(len(x))), 20) - 1):
        if not nearest.any():
            break
        nearest = np.minimum(nearest, np.linalg.norm(x - x[nearest.argmax()], axis=1))
    return float(nearest.max()) / math.sqrt(-math.log(0.003)) or _BLIND_WIDTH


def add_rule(
    network: Network,
    x: np.ndarray,
    target: float,
    *,
    width: float,
    set_similarity: float,
    output_threshold: float,
) -> None:
    """Add a rule around the scaled sample `x`, unless all its fuzzy sets are another rule's.

    On each input it shares the most similar set, if that is over `set_similarity`. It shares the
    nearest output cluster if `target` belongs to it by at least `output_threshold`.
    """
    sets = np.empty(len(x), np.int64)
    for j, value in enumerate(x):
        known = network.rule_sets[:, j]
        alike = similarity(value, width, network.centres[known], network.widths[known])
        if alike.max(initial=0) > set_similarity:
            sets[j] = known[alike.argmax()]
        else:
            sets[j] = len(network.centres)
            network.centres = np.append(network.centres, value)
            network.widths = np.append(network.widths, width)
    if (network.rule_sets == sets).all(axis=1).any():
        return
    membership = np.exp(
        -np.square((target - network.weights[network.constant_slots]) / _OUTPUT_WIDTH)
    )
    if len(network) and membership.max() >= output_threshold:
        slot = network.constant_slots[membership.argmax()]
    else:
        slot = len(network.weights)
        network.weights = np.append(network.weights, target)
    network.rule_sets = np.vstack([network.rule_sets, sets])
    network.anchors = np.vstack([network.anchors, x])
    network.constant_slots = np.append(network.constant_slots, slot)
    network.term_slots = np.vstack([network.term_slots, np.full(len(x) + 1, -1)])


def regressors(network: Network, x: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """[sample, weight]: the output is this matrix times `network.weights`."""
    columns = shares @ np.eye(len(network.weights))[network.constant_slots]
    used = network.term_slots >= 0
    columns[:, network.term_slots[used]] = _term_columns(network, x, shares, used)
    return columns


def _term_columns(
    network: Network, x: np.ndarray, shares: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    rules, terms = np.nonzero(chosen)
    origins = np.column_stack([np.zeros(len(network)), network.anchors])[chosen]
    return shares[:, rules] * (np.column_stack([np.ones(len(x)), x])[:, terms] - origins)


def add_terms(network: Network, x: np.ndarray, y: np.ndarray, *, ridge: float) -> None:
    """Give the rules the linear terms that these scaled samples call for, at most one each.

    A candidate is made orthogonal to the terms in use (Gram-Schmidt, on their inner products), and
    the one whose remainder takes the most from the error goes first. A term must pay for itself by
    the Bayesian information criterion, so noise adds few. New terms start at zero.
    """
    shares, unused = network.shares(x), network.term_slots < 0
    rules, terms = np.nonzero(unused)
    used = regressors(network, x, shares)
    others = np.column_stack([_term_columns(network, x, shares, unused), y - y.mean()])
    cross = used.T @ others
    inner = used.T @ used + ridge * np.eye(used.shape[1])
    remainders = others.T @ others - cross.T @ np.linalg.solve(inner, cross)
    open_to = np.ones(len(rules), bool)
    while open_to.any() and len(network.weights) < len(y) - 1:
        gains = open_to * remainders[-1, :-1] ** 2 / (np.abs(remainders.diagonal()[:-1]) + ridge)
        best = gains.argmax()
        noise = max(remainders[-1, -1], 0) / (len(y) - len(network.weights))
        if gains[best] <= math.log(len(y)) * noise + 1e-12:
            return
        network.term_slots[rules[best], terms[best]] = len(network.weights)
        network.weights = np.append(network.weights, 0.0)
        open_to &= rules != rules[best]
        column = remainders[best].copy()
        remainders -= np.outer(column, column) / (abs(column[best]) + ridge)
