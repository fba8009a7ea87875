"""Parameter learning, a sample at a time: least squares for consequents, gradients for premises."""

from __future__ import annotations

import numba
import numpy as np


@numba.njit(cache=True, nogil=True, error_model="numpy")
def learn_until_novel(
    inputs: np.ndarray,
    targets: np.ndarray,
    centres: np.ndarray,
    widths: np.ndarray,
    rule_sets: np.ndarray,
    anchors: np.ndarray,
    constant_slots: np.ndarray,
    term_slots: np.ndarray,
    weights: np.ndarray,
    covariance: np.ndarray,
    log_threshold: float,
    learning_rate: float,
    forgetting: float,
    min_width: float,
) -> int:
    """Learn in place, up to the first sample that fires no rule enough; return its position.

    The first sample is always learnt, since the caller has just dealt with it. The arrays are those
    of `Network`, and `covariance` is the matrix P of recursive least squares.
    """
    rules, dimensions = rule_sets.shape
    shares, answers = np.empty(rules), np.empty(rules)
    distances = np.empty((rules, dimensions))
    regressors, gain = np.empty(len(weights)), np.empty(len(weights))
    centre_steps, width_steps = np.zeros(len(centres)), np.zeros(len(centres))
    for sample in range(len(targets)):
        x = inputs[sample]
        strongest = -np.inf
        for i in range(rules):
            shares[i] = 0.0
            for j in range(dimensions):
                distances[i, j] = (x[j] - centres[rule_sets[i, j]]) / widths[rule_sets[i, j]]
                shares[i] -= distances[i, j] * distances[i, j]
            strongest = max(strongest, shares[i])
        if sample > 0 and strongest < log_threshold:
            return sample
        total = 0.0
        for i in range(rules):
            shares[i] = np.exp(max(shares[i] - strongest, -60.0))  # denormal numbers are slow
            total += shares[i]

        output = 0.0
        regressors.fill(0.0)
        for i in range(rules):
            shares[i] /= total
            answers[i] = weights[constant_slots[i]]
            regressors[constant_slots[i]] += shares[i]
            for term in range(dimensions + 1):
                slot = term_slots[i, term]
                if slot >= 0:
                    value = x[term - 1] - anchors[i, term - 1] if term else 1.0
                    answers[i] += weights[slot] * value
                    regressors[slot] = shares[i] * value
            output += shares[i] * answers[i]
        error = output - targets[sample]

        _least_squares_step(weights, covariance, regressors, gain, error, forgetting)
        for i in range(rules):
            pull = 2 * learning_rate * error * shares[i] * (answers[i] - output)
            for j in range(dimensions):
                step = pull * distances[i, j] / widths[rule_sets[i, j]]
                centre_steps[rule_sets[i, j]] += step
                width_steps[rule_sets[i, j]] += step * distances[i, j]
        for k in range(len(centres)):
            # A wild sample has a huge gradient: no step moves a set by over a tenth of its width.
            limit = 0.1 * widths[k]
            centres[k] -= min(max(centre_steps[k], -limit), limit)
            widths[k] = max(widths[k] - min(max(width_steps[k], -limit), limit), min_width)
            centre_steps[k] = width_steps[k] = 0.0
    return len(targets)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _least_squares_step(
    weights: np.ndarray,
    covariance: np.ndarray,
    regressors: np.ndarray,
    gain: np.ndarray,
    error: float,
    forgetting: float,
) -> None:
    """Recursive least squares, which forgets only in the direction that this sample informs.

    Plain forgetting divides all of P at each step, and P then explodes for rules that seldom fire.
    With `forgetting` 1 the two are the same.
    """
    size = len(weights)
    gain.fill(0.0)
    for row in range(size):
        for column in range(size):
            gain[column] += covariance[row, column] * regressors[row]
    spread = 0.0
    for row in range(size):
        spread += regressors[row] * gain[row]
    if spread <= 0:
        return
    shrink = (forgetting - (1 - forgetting) / spread) / (forgetting * (1 + spread))
    for row in range(size):
        own = gain[row]
        weights[row] -= own * error / (1 + spread)
        for column in range(size):
            covariance[row, column] -= own * gain[column] * shrink
