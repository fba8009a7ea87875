import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from gazerig.analysis.maps import fixation_map
from gazerig.session.errors import GazerigError

sigmas = st.floats(0.5, 300)


@given(
    shape=st.tuples(st.integers(1, 150), st.integers(1, 200)),
    sigma=sigmas | st.tuples(sigmas, sigmas),
    count=st.integers(1, 300),
    seed=st.integers(0, 99),
)
def test_is_the_blurred_histogram(shape, sigma, count, seed):
    y, x, weights = np.random.default_rng(seed).random((3, count)) * np.c_[[*shape, 5]]
    counts = np.histogram2d(y, x, shape, [(0, shape[0]), (0, shape[1])], weights=weights)[0]
    expected = gaussian_filter(counts, sigma, mode="constant", truncate=7)
    expected /= expected.sum()
    found = fixation_map(x, y, shape, sigma, weights)
    assert found.dtype == np.float32
    assert found.min() >= 0
    np.testing.assert_allclose(found, expected, rtol=0, atol=2e-6 * expected.max())


def test_full_resolution_is_the_sum_of_gaussians():
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 1920, 340), rng.integers(0, 1080, 340)
    down = np.exp(-0.5 * ((np.arange(1080)[:, None] - y) / 64) ** 2)
    expected = down @ np.exp(-0.5 * ((np.arange(1920) - x[:, None]) / 64) ** 2)
    expected /= expected.sum()
    assert np.abs(fixation_map(x, y, (1080, 1920), 64) - expected).max() < 2e-6 * expected.max()


def test_fixations_off_the_picture_are_left_out():
    x, y = [10, -0.5, 40, np.nan, 5], [20, 3, 3, 3, 30]
    found = fixation_map(x, y, (30, 40), 5, weights=[2, 1, 1, np.nan, 1])
    np.testing.assert_allclose(found, fixation_map([10], [20], (30, 40), 5))
    assert not fixation_map(x[1:], y[1:], (30, 40), 5).any()


@pytest.mark.parametrize(
    ("y", "sigma", "weights", "cause"),
    [
        ([1], 0, None, "sigma"),
        ([1], np.nan, None, "sigma"),
        ([1], 5, [-1], "weight"),
        ([1], 5, [1, 2], "weights"),
        ([1, 2], 5, None, "one pair"),
    ],
)
def test_bad_input_is_named(y, sigma, weights, cause):
    with pytest.raises(GazerigError, match=cause):
        fixation_map([1], y, (9, 9), sigma, weights)
