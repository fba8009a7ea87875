"""Fixation density maps: pooled fixations under a Gaussian, at full resolution."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from gazerig.session.errors import GazerigError

# Below this width the coarse grid is hardly coarser than the picture, and filtering is quicker.
_NARROW_SIGMA_PX = 4.0


def fixated_pixels(
    x_px: ArrayLike, y_px: ArrayLike, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows and columns of the fixations that lie on a picture, and a mask of which those are.

    Pixel `i` covers `i <= x < i + 1`. `shape` is (height, width).
    """
    x, y = np.atleast_1d(np.asarray(x_px, dtype=float), np.asarray(y_px, dtype=float))
    if x.shape != y.shape:
        raise GazerigError(f"{x.size} x values but {y.size} y values: give one pair per fixation.")
    inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
    return y[inside].astype(np.intp), x[inside].astype(np.intp), inside


def fixation_map(
    x_px: ArrayLike,
    y_px: ArrayLike,
    shape: tuple[int, ...],
    sigma_px: float | tuple[float, float],
    weights: ArrayLike | None = None,
) -> np.ndarray:
    """The probability of gaze at each pixel: a float32 array that sums to 1.

    This is the count of fixations per pixel convolved with a Gaussian, with zeros beyond the
    edges. Fixations off the picture or with NaN are left out; with none left the map is all zero.

    Args:
        x_px, y_px: Fixations in the picture's own pixels, from its top left.
        shape: (height, width) of the picture.
        sigma_px: The Gaussian's standard deviation, usually one degree in the picture's pixels.
            Give (vertical, horizontal) where those differ.
        weights: One per fixation, such as its duration. Default: all equal.
    """
    height, width = int(shape[0]), int(shape[1])
    sigma_y, sigma_x = (float(sigma) for sigma in np.broadcast_to(sigma_px, 2))
    if not (0 < sigma_y < math.inf and 0 < sigma_x < math.inf):
        raise GazerigError(f"The map's sigma must be a positive number of pixels, not {sigma_px}.")
    rows, columns, inside = fixated_pixels(x_px, y_px, shape)
    mass = np.ones(inside.size) if weights is None else np.array(weights, dtype=float, ndmin=1)
    if mass.shape != inside.shape:
        raise GazerigError(f"{mass.size} weights for {inside.size} fixations: give one for each.")
    mass = mass[inside]
    if not np.all((mass >= 0) & np.isfinite(mass)):
        raise GazerigError("A fixation's weight is negative or missing: give each one 0 or more.")
    if not mass.any():
        return np.zeros((height, width), dtype=np.float32)

    if min(sigma_y, sigma_x) < _NARROW_SIGMA_PX:
        from scipy.ndimage import gaussian_filter

        counts = np.bincount(rows * width + columns, mass, height * width).reshape(height, width)
        density = gaussian_filter(counts, (sigma_y, sigma_x), mode="constant", truncate=6)
        return (density / density.sum()).astype(np.float32)

    down, across = _half_blur(height, sigma_y), _half_blur(width, sigma_x)
    coarse = (down[rows] * mass[:, None]).T @ across[columns]
    coarse /= down.sum(axis=0) @ coarse @ across.sum(axis=0)
    return _single(down, 1e-9) @ _single(coarse @ across.T, 1e-25)


@lru_cache(maxsize=16)
def _half_blur(size: int, sigma: float) -> np.ndarray:
    """A (pixels, nodes) matrix H for which H @ H.T is the Gaussian blur along one axis.

    A Gaussian is the convolution of two that are sqrt(2) narrower. Summing that convolution over
    nodes sigma / 2 apart is exact to 1e-8, so the cost hardly depends on the number of fixations.
    """
    nodes = np.arange(-3 * sigma, size + 3 * sigma, sigma / 2)
    exponent = ((np.arange(size)[:, None] - nodes) / sigma) ** 2
    return np.where(exponent < 40, np.exp(-np.minimum(exponent, 40)), 0)


def _single(matrix: np.ndarray, floor: float) -> np.ndarray:
    # Products that fall below float32's normal range are many times slower, and add nothing.
    return np.where(matrix < floor, 0, matrix).astype(np.float32)
