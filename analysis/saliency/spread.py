"""From a predicted density of fixations to a map that has the entropy a cohort's would have.

A measured map is made of a limited number of fixations, so most of it is exactly zero. A
predicted density has faint tails everywhere, and a histogram's entropy depends on them.
"""

import numpy as np

from gazerig.analysis.saliency.grids import blur
from gazerig.analysis.vac import entropies, entropy

BLUR_DEG = 0.75
"""Under a measured map's one degree, because the density already holds the model's doubt."""
_COHORTS = 100
_KNEE = 0.05


def expected_entropy(
    densities: np.ndarray, shape: tuple[int, ...], px_per_deg: float, fixations: int
) -> float:
    """Mean entropy of the maps of imagined cohorts, each `fixations` draws from a density.

    `densities` is (ensemble members, rows, columns), over a picture of `shape` pixels.
    """
    flat = densities.reshape(len(densities), -1).astype(float)
    chances = np.resize(flat / flat.sum(axis=1, keepdims=True), (_COHORTS, flat.shape[1]))
    counts = np.random.default_rng(0).multinomial(fixations, chances)
    sigma = (px_per_deg / shape[0], px_per_deg / shape[1])
    maps = blur(counts.reshape(-1, *densities.shape[1:]), _grid(shape, px_per_deg / 3), sigma)
    return float(entropies(maps.reshape(_COHORTS, -1)).mean())


def spread(
    density: np.ndarray, shape: tuple[int, ...], px_per_deg: float, entropy_bits: float
) -> np.ndarray:
    """The density as a map of `shape`, with its faint parts scaled to give `entropy_bits`.

    The order of the pixels stays, and values well over a twentieth of the peak change little.
    So a target that lies bits away from the plain map's entropy is approached but not reached.
    """
    sigma = (BLUR_DEG * px_per_deg / shape[0], BLUR_DEG * px_per_deg / shape[1])
    small = blur(density, _grid(shape, px_per_deg / 6), sigma)
    low, high = -0.7, 10.0
    for _ in range(14):
        power = (low + high) / 2
        low, high = (power, high) if entropy(_fade(small, power)) > entropy_bits else (low, power)
    return _fade(blur(density, shape, sigma), power)


def _fade(saliency: np.ndarray, power: float) -> np.ndarray:
    level = np.maximum(saliency / saliency.max(), 1e-12)
    # The offset keeps the faintest pixels above zero and in order, which AUC and KL need.
    return level * ((level + 1e-3) / (level + _KNEE)) ** np.float32(power)


def _grid(shape: tuple[int, ...], step_px: float) -> tuple[int, ...]:
    """Cells of about `step_px`, but 60 to 240 of them along a square picture's side."""
    side = np.sqrt(shape[0] * shape[1])
    return tuple(max(1, round(it * np.clip(1 / step_px, 60 / side, 240 / side))) for it in shape)
