import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import spearmanr

from gazerig.analysis.maps import fixation_map
from gazerig.analysis.saliency.grids import blur
from gazerig.analysis.saliency.spread import expected_entropy, spread
from gazerig.analysis.vac import entropy

SHAPE = (300, 400)
DENSITY = fixation_map([15, 40, 50], [12, 30, 20], (48, 64), 4) + 2e-5


def test_blur_is_a_gaussian_filter():
    ours = blur(DENSITY, DENSITY.shape, (3 / 48, 2 / 64))
    theirs = gaussian_filter(DENSITY, (3, 2), mode="constant", truncate=6)
    np.testing.assert_allclose(ours / ours.sum(), theirs / theirs.sum(), rtol=1e-4)


@pytest.mark.parametrize(("px_per_deg", "fixations"), [(12, 140), (12, 30), (32, 140)])
def test_expected_entropy_is_that_of_cohorts_mapped_in_full(px_per_deg, fixations):
    rng, chances = np.random.default_rng(5), DENSITY.ravel().astype(float)
    cells = rng.choice(chances.size, (60, fixations), p=chances / chances.sum())
    y, x = (np.array(np.divmod(cells, 64)) + 0.5) * 6.25
    full = [entropy(fixation_map(*xy, SHAPE, px_per_deg)) for xy in zip(x, y, strict=True)]
    expected = expected_entropy(DENSITY[None], SHAPE, px_per_deg, fixations)
    assert expected == pytest.approx(np.mean(full), abs=0.1)


@pytest.mark.parametrize("bits", [3.5, 4.2, 5.0])
def test_the_map_has_the_entropy_asked_for_and_keeps_its_order(bits):
    saliency = spread(DENSITY, SHAPE, 12, bits)
    assert entropy(saliency) == pytest.approx(bits, abs=0.02)
    plain = blur(DENSITY, SHAPE, (9 / 300, 9 / 400))
    assert spearmanr(saliency[::5, ::5], plain[::5, ::5], axis=None).statistic > 0.999
