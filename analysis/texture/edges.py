"""A texture's structure: smoothing, Canny's edges, dilation (section 4.1)."""

import numpy as np
from scipy import ndimage
from skimage.feature import canny
from skimage.filters import threshold_otsu

from gazerig.analysis.texture.settings import EdgeSettings
from gazerig.stimuli.lattice import tile_size

_SOBEL_GAIN = 8  # scikit-image's thresholds are in units of an unscaled Sobel filter
_FAINTEST_SLOPE = 0.001  # below this, edges are the steps of 8-bit grey


def choose_settings(input_picture: np.ndarray, given: EdgeSettings) -> EdgeSettings:
    """Fill in what `given` leaves open, from the input alone: all its syntheses are judged alike.

    The tile comes from autocorrelation. Smoothing and dilation grow with it. The high threshold
    parts the input's slopes into two classes by Otsu's method, and the low one is half of it.
    """
    tile = given.tile_px or min(max(tile_size(input_picture), 2), 512)
    sigma = float(np.clip(tile / 24, 1.2, 3)) if given.sigma_px is None else given.sigma_px
    high = given.high_threshold or min(2 * (given.low_threshold or 0), 1)
    if not high:
        smooth = ndimage.gaussian_filter(_grey(input_picture), sigma, mode="nearest")
        slopes = np.hypot(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1)) / _SOBEL_GAIN
        high = max(float(threshold_otsu(slopes.ravel())), _FAINTEST_SLOPE)
    return given.updated(
        tile_px=tile,
        sigma_px=sigma,
        low_threshold=given.low_threshold or high / 2,
        high_threshold=high,
        dilation_px=(1 if tile < 48 else 2) if given.dilation_px is None else given.dilation_px,
    )


def find_edges(picture: np.ndarray, chosen: EdgeSettings) -> np.ndarray:
    """True on and near the edges of a uint8 picture. `chosen` comes from `choose_settings`."""
    low, high = _SOBEL_GAIN * np.array([chosen.low_threshold, chosen.high_threshold])
    edges = canny(_grey(picture), chosen.sigma_px, low, high, mode="nearest")
    reach = chosen.dilation_px or 0
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    return ndimage.binary_dilation(edges, x * x + y * y <= reach * reach + 1)


def _grey(picture: np.ndarray) -> np.ndarray:
    return (picture @ np.array([0.299, 0.587, 0.114]) if picture.ndim == 3 else picture) / 255
