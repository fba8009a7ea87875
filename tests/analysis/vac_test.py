import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, stats

from gazerig.analysis.vac import dilate, entropies, entropy, two_clusters, vac


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 999),
    st.integers(1, 40),
    st.integers(1, 40),
    st.sampled_from([0.002, 0.05, 0.6]),
    st.integers(0, 50),
)
def test_dilation_adds_exactly_the_pixels_within_the_radius(seed, height, width, fill, diameter):
    mask = np.random.default_rng(seed).random((height, width)) < fill
    expected = ndimage.distance_transform_edt(~mask) <= diameter / 2 if mask.any() else mask
    assert np.array_equal(dilate(mask, diameter), expected)


@pytest.mark.parametrize(
    ("saliency", "bits"),
    [(np.ones((4, 4)), 0), (np.array([[0, 0, 3, 3]]), 1), (np.arange(256.0).reshape(16, 16), 8)],
)
def test_entropy_of_known_histograms(saliency, bits):
    assert entropy(saliency) == pytest.approx(bits)


def test_all_three_variants_match_scipy():
    points = np.zeros((120, 200))
    points[[40, 60, 65], [90, 100, 150]] = 1
    saliency = ndimage.gaussian_filter(points, 10)
    mask = np.zeros(points.shape, bool)
    mask[30:80, 80:120] = True
    grown = ndimage.distance_transform_edt(~mask) <= 5
    levels = np.round(saliency / saliency.max() * 255).astype(int)
    whole = stats.entropy(np.bincount(levels.ravel()), base=2)

    result = vac(saliency, mask, px_per_deg=10)

    assert result.entropy_bits == pytest.approx(whole)
    assert result.mask_entropy_bits == pytest.approx(
        stats.entropy(np.bincount(levels[grown]), base=2)
    )
    assert result.surface_ratio == grown.mean()
    assert result.vac == pytest.approx(whole / grown.mean())
    assert vac(saliency).vac == pytest.approx(whole)
    assert entropies(np.stack([saliency.ravel(), 0 * saliency.ravel()])) == pytest.approx(
        [whole, np.nan], nan_ok=True
    )


def test_no_attention_or_no_object_has_no_vac():
    assert np.isnan(vac(np.zeros((5, 5))).vac)
    assert np.isnan(vac(np.eye(5), np.zeros((5, 5), bool)).vac)


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_a_map_that_is_not_a_density_is_refused(bad):
    with pytest.raises(ValueError, match="finite and not negative"):
        entropy([1.0, bad])


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 30), min_size=2, max_size=6, unique=True))
def test_two_clusters_are_the_best_of_all_partitions(values):
    values = np.array(values, float)

    def scatter(high):
        return sum(side.var() * len(side) for side in (values[high], values[~high]))

    splits = map(np.array, itertools.product([False, True], repeat=len(values)))
    best = min(scatter(high) for high in splits if 0 < high.sum() < len(values))
    high = two_clusters(values)
    assert scatter(high) == pytest.approx(best)
    assert values[high].min() > values[~high].max()
