"""Bottom-up saliency from contrast in intensity, colour and orientation."""

from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from gazerig.analysis.saliency.grids import resize

_SHORT_SIDE_PX = (256, 640)
_LEVELS = 9
_PAIRS = [(centre, centre + step) for centre in (2, 3, 4) for step in (3, 4)]
_MAP_LEVEL = 4
_BINOMIAL = np.array([1, 5, 10, 10, 5, 1], np.float32) / 32
# Less contrast than a quarter of one grey level is rounding error; N would blow it up to a peak.
_FLAT = 1e-3


def itti_koch(rgb: np.ndarray) -> np.ndarray:
    """Saliency of a uint8 RGB picture, at its size: float32 with peak 1, or all 0 if it is plain.

    The model of Itti, Koch and Niebur (1998): centre-surround differences on nine-level Gaussian
    pyramids, centres 2-4 and surrounds 3 and 4 levels coarser, summed at level 4. The picture's
    short side is first brought within 256-640 px, which nine levels suit. Colour contrast is
    |(R-G)(centre) - (R-G)(surround)|, so that a plain red field does not respond.
    """
    height, width = rgb.shape[:2]
    scale = np.clip(min(height, width), *_SHORT_SIDE_PX) / min(height, width)
    size = (min(round(width * scale), 8192), min(round(height * scale), 8192))
    picture = Image.fromarray(rgb).resize(size, Image.Resampling.BILINEAR)
    planes = np.stack([np.asarray(band) for band in picture.split()]) / np.float32(255)
    levels = _pyramid(_channels(planes))

    intensity, red_green, blue_yellow = ({n: at[k] for n, at in levels.items()} for k in range(3))
    colour = _contrast(red_green) + _contrast(blue_yellow)
    orientation = sum(
        _promote_peaks(_contrast({n: _energy(level, angle) for n, level in intensity.items()}))
        for angle in (0, 45, 90, 135)
    )
    total = sum(_promote_peaks(np.asarray(m)) for m in (_contrast(intensity), colour, orientation))
    saliency = resize(np.asarray(total), (height, width))
    return saliency / (saliency.max() or 1)


def _pyramid(planes: np.ndarray) -> dict[int, np.ndarray]:
    """Levels 2 to 8. An even kernel keeps each cell centred on the two that it replaces."""
    levels = {}
    for level in range(1, _LEVELS):
        for _ in range(2):
            count = planes.shape[1] // 2
            padded = np.pad(planes, ((0, 0), (2, 2), (0, 0)), "symmetric")
            halved = sum(w * padded[:, k : k + 2 * count : 2] for k, w in enumerate(_BINOMIAL))
            planes = np.swapaxes(halved, 1, 2)
        if level >= 2:
            levels[level] = planes
    return levels


def _channels(planes: np.ndarray) -> np.ndarray:
    """Intensity, then red-green and blue-yellow of hue alone: zero where too dark to see hue."""
    intensity = planes.mean(0)
    dimmest = intensity.max() / 10
    r, g, b = np.divide(planes, intensity, out=np.zeros_like(planes), where=intensity > dimmest)
    red, green, blue, yellow = np.maximum(
        [r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, (r + g - abs(r - g)) / 2 - b], 0
    )
    return np.stack([intensity, red - green, blue - yellow])


@cache
def _gabor(angle_deg: int) -> np.ndarray:
    """A quadrature pair as one complex kernel: wavelength 4 cells, sigma 2, blind to plain grey."""
    y, x = np.mgrid[-4:5, -4:5]
    angle = np.radians(angle_deg)
    envelope = np.exp(-(x**2 + y**2) / 8)
    envelope /= envelope.sum()
    kernel = envelope * np.exp(0.5j * np.pi * (x * np.cos(angle) + y * np.sin(angle)))
    return kernel - envelope * kernel.sum()


def _energy(intensity: np.ndarray, angle_deg: int) -> np.ndarray:
    return np.abs(ndimage.correlate(intensity, _gabor(angle_deg), mode="nearest"))


def _contrast(levels: dict[int, np.ndarray]) -> np.ndarray:
    """The six centre-surround maps of one feature, each normalised, summed at the map's level."""
    total = np.zeros(levels[_MAP_LEVEL].shape, np.float32)
    for centre, surround in _PAIRS:
        difference = np.abs(levels[centre] - resize(levels[surround], levels[centre].shape))
        total += resize(_promote_peaks(difference), total.shape)
    return total


def _promote_peaks(feature: np.ndarray) -> np.ndarray:
    """The paper's N: scale to 0..1, then by (1 - mean of the other local maxima over 0.1)^2."""
    span = np.ptp(feature)
    if span < _FLAT:
        return np.zeros_like(feature)
    scaled = (feature - feature.min()) / span
    tops = (scaled == ndimage.maximum_filter(scaled, 3)) & (scaled >= 0.1)
    # A plateau is one maximum, however many cells it has.
    labels, count = ndimage.label(tops, np.ones((3, 3)))
    heights = np.zeros(count, np.float32)
    heights[labels[tops] - 1] = scaled[tops]
    others = (heights.sum() - 1) / max(count - 1, 1)
    return scaled * (1 - others) ** 2
