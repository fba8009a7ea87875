import numpy as np
import pytest
from scipy import stats
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cityblock
from sklearn.metrics import roc_auc_score
from sklearn.metrics import roc_curve as reference_roc

from gazerig.analysis import metrics
from gazerig.session.errors import GazerigError

SHAPE = (40, 60)


@pytest.fixture(params=["smooth", "tied"])
def case(request):
    """A map, a second one, and fixations drawn from the first."""
    rng = np.random.default_rng(3)
    saliency, other = gaussian_filter(rng.random((2, *SHAPE)) ** 30, (0, 3, 3))
    if request.param == "tied":
        saliency = np.ceil(saliency / saliency.max() * 6)
    y, x = np.divmod(rng.choice(saliency.size, 80, p=saliency.ravel() / saliency.sum()), SHAPE[1])
    return saliency, other, x, y


def test_nss_and_percentile_rate(case):
    saliency, _, x, y = case
    z = stats.zscore(saliency, axis=None)
    assert metrics.nss(saliency, x + 0.9, y + 0.9) == pytest.approx(z[y, x].mean())
    expected = stats.percentileofscore(z.ravel(), z[y, x].mean(), kind="strict")
    assert metrics.percentile_rate(saliency, x, y) == pytest.approx(expected)


@pytest.mark.parametrize("shuffled", [False, True])
def test_roc_and_auc(case, shuffled):
    saliency, _, x, y = case
    negatives = (x[::-1], y) if shuffled else None
    rest = saliency[y, x[::-1]] if shuffled else saliency.ravel()
    truth, scores = np.arange(x.size + rest.size) < x.size, np.r_[saliency[y, x], rest]
    found = metrics.auc(saliency, x, y, negatives=negatives)
    assert found == pytest.approx(roc_auc_score(truth, scores))
    curve = np.column_stack(metrics.roc_curve(saliency, x, y, negatives=negatives))
    points = np.column_stack(reference_roc(truth, scores, drop_intermediate=False)[:2])
    assert np.abs(curve[:, None] - points).sum(axis=2).min(axis=1).max() < 1e-12
    assert (np.diff(curve, axis=0) >= 0).all()


def test_map_against_map(case):
    saliency, other, *_ = case
    p, q = saliency.ravel() / saliency.sum(), other.ravel() / other.sum()
    assert metrics.cc(saliency, other) == pytest.approx(stats.pearsonr(p, q).statistic)
    assert metrics.sim(saliency, other) == pytest.approx(1 - cityblock(p, q) / 2)
    assert metrics.kl(saliency, other) == pytest.approx(stats.entropy(q, p))


def test_congruency_is_each_observer_against_the_rest():
    rng = np.random.default_rng(0)
    x, y = rng.normal(30, 9, 60).clip(0, 59).astype(int), rng.integers(0, 40, 60)
    observer = np.repeat(list("abcdef"), 10)
    hits, scores = [], []
    for person in "abcdef":
        own, counts = observer == person, np.zeros(SHAPE)
        np.add.at(counts, (y[~own], x[~own]), 1)
        density = gaussian_filter(counts, 5, mode="constant", truncate=7)
        hits.append(np.mean(density[y[own], x[own]] > np.quantile(density, 0.75)))
        scores.append(stats.zscore(density, axis=None)[y[own], x[own]].mean())
    arguments = x, y, observer, SHAPE, 5
    assert metrics.inter_observer_congruency(*arguments) == pytest.approx(np.mean(hits))
    found = metrics.inter_observer_congruency(*arguments, metric=metrics.nss)
    assert found == pytest.approx(np.mean(scores), rel=1e-5)
    assert np.isnan(metrics.inter_observer_congruency(x, y, np.zeros(60), SHAPE, 5))


def test_a_flat_map_scores_chance():
    flat, points = np.full(SHAPE, 0.1), ([3, 9, 20], [4, 4, 30])
    assert metrics.nss(flat, *points) == 0
    assert metrics.auc(flat, *points) == 0.5
    assert metrics.hit_rate(flat, *points) == 0.25
    assert metrics.percentile_rate(flat, *points) == 0
    assert np.isnan(metrics.cc(flat, np.eye(*SHAPE)))


@pytest.mark.parametrize(
    "metric", [metrics.nss, metrics.percentile_rate, metrics.auc, metrics.hit_rate]
)
def test_no_fixation_on_the_map_has_no_score(metric):
    assert np.isnan(metric(np.eye(*SHAPE), [-1, 60, np.nan], [5, 5, 5]))


@pytest.mark.parametrize(
    ("second", "cause"),
    [(np.ones((60, 40)), "differ in shape"), (np.full(SHAPE, np.nan), "NaN"), ([1, 2], "height")],
)
def test_bad_maps_are_named(second, cause):
    with pytest.raises(GazerigError, match=cause):
        metrics.kl(np.ones(SHAPE), second)
