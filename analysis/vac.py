"""Visual attention complexity (VAC): how widely attention spreads over a view, for its size.

The measure is that of sections 2.3.1 and 2.3.2 of the 3D study. `docs/3d-study.md` lists the
readings taken where the paper is silent.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

LEVELS = 256
_BLOCK = 1 << 15


@dataclass(frozen=True)
class Vac:
    """The three variants of section 2.3.2. High values mean dispersed attention."""

    mask_entropy_bits: float
    """Variant 1: entropy of the pixels under the dilated mask."""
    entropy_bits: float
    """Variant 2: entropy of the whole map."""
    surface_ratio: float
    """The dilated mask's share of the map."""
    vac: float
    """Variant 3, VAC-3DGC: `entropy_bits / surface_ratio`."""


def vac(
    saliency: ArrayLike,
    mask: ArrayLike | None = None,
    *,
    px_per_deg: float = 64.0,
    dilation_deg: float = 1.0,
) -> Vac:
    """VAC of one view, from its saliency map and object mask, both the size of the screen.

    The mask is first dilated by a disc `dilation_deg` in diameter. With no mask the ratio is 1.
    A map that is zero everywhere, or an empty mask, gives NaN.
    """
    return masked_vac(saliency, None if mask is None else dilate(mask, px_per_deg * dilation_deg))


def masked_vac(saliency: ArrayLike, grown: NDArray[np.bool_] | None) -> Vac:
    """`vac` for a mask that is already dilated."""
    saliency = np.asarray(saliency)
    if grown is not None and grown.shape != saliency.shape:
        raise ValueError(f"The mask's shape {grown.shape} is not the map's {saliency.shape}.")
    ratio = 1.0 if grown is None else np.count_nonzero(grown) / grown.size
    levels = quantize(saliency)
    if not levels.any() or ratio == 0:
        return Vac(np.nan, np.nan, ratio, np.nan)
    whole = _entropy_of_levels(levels)
    masked = whole if grown is None else _entropy_of_levels(levels[grown])
    return Vac(masked, whole, ratio, whole / ratio)


def entropy(saliency: ArrayLike) -> float:
    """Shannon entropy, in bits, of the 256-level histogram of a map scaled to a peak of 255."""
    return _entropy_of_levels(quantize(saliency))


def entropies(maps: NDArray) -> NDArray[np.float64]:
    """`entropy` of each row of `maps` (one flattened map a row); NaN for a row of zeros."""
    counts = np.array([np.bincount(row, minlength=LEVELS) for row in quantize(maps, axis=1)])
    return np.where(counts[:, -1] > 0, _entropy_of_counts(counts), np.nan)


def quantize(saliency: ArrayLike, *, axis: int | None = None) -> NDArray[np.uint8]:
    """Scale a map so that zero stays 0 and the peak becomes 255, and round to the nearest."""
    saliency = np.asarray(saliency)
    peak = saliency.max(axis=axis, keepdims=True)
    if not (np.isfinite(peak).all() and saliency.min() >= 0):
        raise ValueError("A saliency map must be finite and not negative.")
    divisor = np.broadcast_to(np.where(peak > 0, peak, 1), saliency.shape)
    levels = np.empty(saliency.shape, np.uint8)
    # A few rows at a time, so that the passes over them stay in the processor's cache.
    rows = max(1, _BLOCK * len(saliency) // saliency.size)
    for start in range(0, len(saliency), rows):
        part = slice(start, start + rows)
        scaled = saliency[part] / divisor[part]
        scaled *= LEVELS - 1
        levels[part] = np.rint(scaled, out=scaled)
    return levels


def dilate(mask: ArrayLike, diameter_px: float) -> NDArray[np.bool_]:
    """Add to a mask every pixel within `diameter_px / 2` of it.

    Each horizontal run of the mask is widened once per row of the disc, so the time follows the
    outline's length and not the picture's area.
    """
    mask = np.asarray(mask, dtype=bool)
    height, width = mask.shape
    radius = diameter_px / 2 + 1e-3  # 63.9999 px, from a screen measured in mm, means 64
    reach = int(radius)
    edges = np.flatnonzero(np.diff(mask, axis=1, prepend=False, append=False))
    rows, starts = np.divmod(edges[::2], width + 1)
    stops = edges[1::2] % (width + 1)
    grown = np.zeros_like(mask)
    if not len(rows):
        return grown
    # Count runs opening and closing at each pixel of the mask's box, padded by the disc.
    top, left = rows[0] - reach, starts.min() - reach
    box = (rows[-1] + reach + 1 - top, stops.max() + reach + 1 - left)
    steps = np.zeros(box[0] * box[1], np.int16)
    opens, closes = ((rows - top) * box[1] + column - left for column in (starts, stops))
    for dy in range(-reach, reach + 1):
        half = int(np.sqrt(radius**2 - dy**2))
        steps[opens + dy * box[1] - half] += 1
        steps[closes + dy * box[1] + half] -= 1
    covered = np.cumsum(steps, dtype=np.int16).reshape(box) > 0
    inside = covered[max(-top, 0) : height - top, max(-left, 0) : width - left]
    grown[max(top, 0) : top + box[0], max(left, 0) : left + box[1]] = inside
    return grown


def two_clusters(values: ArrayLike) -> NDArray[np.bool_]:
    """Split values in two by exact one-dimensional 2-means; True marks the higher cluster.

    Fewer than two different values make one cluster, the lower. NaN is in the lower too.
    """
    values = np.asarray(values, dtype=float)
    known = values[np.isfinite(values)]
    cuts = np.unique(known)[:-1]
    if not len(cuts):
        return np.zeros(values.shape, bool)
    scatter = [
        sum(side.var() * len(side) for side in (known[known <= cut], known[known > cut]))
        for cut in cuts
    ]
    return values > cuts[np.argmin(scatter)]


def _entropy_of_levels(levels: NDArray[np.uint8]) -> float:
    # Pillow counts bytes as they are, where np.bincount first widens each to eight.
    return float(_entropy_of_counts(np.array(Image.fromarray(levels.reshape(1, -1)).histogram())))


def _entropy_of_counts(counts: NDArray) -> NDArray[np.float64]:
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)
