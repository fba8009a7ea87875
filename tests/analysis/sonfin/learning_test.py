"""Each learning rule against an independent reference."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerig.analysis.sonfin.network import Network
from gazerig.analysis.sonfin.online import learn_until_novel
from gazerig.analysis.sonfin.structure import add_rule, add_terms, regressors, similarity

RULE = {"width": 0.2, "set_similarity": 0.7, "output_threshold": 0.7}


@pytest.fixture
def network():
    """Three rules on unscaled data: two share a fuzzy set, and two an output cluster."""
    net = Network.empty(np.array([[0.0, 0], [1, 1]]), np.array([-1.0, 1]))
    for x, target in (([0.2, 0.2], 1), ([0.21, 0.7], -1), ([0.7, 0.5], 1.05)):
        add_rule(net, np.array(x), target, **RULE)
    return net


@pytest.fixture
def samples(network):
    x = np.random.default_rng(0).random((200, 2))
    y = np.sin(3 * x[:, 0]) + x[:, 1]
    add_terms(network, x, y, ridge=1e-6)
    assert (network.term_slots >= 0).any()
    return x, y


def learn(net, x, y, covariance, rate):
    parts = net.centres, net.widths, net.rule_sets, net.anchors, net.constant_slots, net.term_slots
    learn_until_novel(x, y, *parts, net.weights, covariance, -np.inf, rate, 1.0, 0.01)


def test_rules_share_similar_sets_and_near_outputs(network):
    assert network.rule_sets.tolist() == [[0, 1], [0, 2], [3, 4]]
    assert network.constant_slots.tolist() == [0, 1, 0]
    add_rule(network, np.array([0.21, 0.19]), 5, **RULE)
    assert (len(network), len(network.weights)) == (3, 2)


def test_premise_steps_follow_the_gradient(network, samples):
    network.weights += np.random.default_rng(1).normal(0, 0.3, len(network.weights))
    x, y, rate = np.array([[0.4, 0.45]]), np.array([2.0]), 1e-4
    stepped = copy.deepcopy(network)
    learn(stepped, x, y, np.zeros((len(network.weights),) * 2), rate)
    for name in ("centres", "widths"):
        for k in range(len(network.centres)):
            losses = []
            for nudge in (1e-6, -1e-6):
                nudged = copy.deepcopy(network)
                getattr(nudged, name)[k] += nudge
                losses.append((nudged.predict(x)[0] - y[0]) ** 2 / 2)
            step = getattr(stepped, name)[k] - getattr(network, name)[k]
            assert step == pytest.approx(-rate * (losses[0] - losses[1]) / 2e-6, rel=1e-4)


def test_recursive_least_squares_ends_at_the_batch_solution(network, samples):
    x, y = samples
    columns = regressors(network, x, network.shares(x))
    learn(network, x, y, 1e8 * np.eye(len(network.weights)), 0.0)
    np.testing.assert_allclose(network.weights, np.linalg.lstsq(columns, y)[0], atol=1e-5)
    np.testing.assert_allclose(network.predict(x), columns @ network.weights)


@given(st.floats(0, 1), st.floats(0.05, 0.5), st.floats(0.05, 0.5))
def test_similarity_is_that_of_the_triangles(apart, first, second):
    x = np.linspace(-1, 2, 30_001)
    a, b = (
        np.maximum(1 - abs(x - centre) / (width * np.sqrt(np.pi)), 0)
        for centre, width in ((0, first), (apart, second))
    )
    assert similarity(0, first, np.array([apart]), np.array([second]))[0] == pytest.approx(
        np.minimum(a, b).sum() / np.maximum(a, b).sum(), abs=1e-4
    )
