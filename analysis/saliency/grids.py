"""Move maps between a picture's pixels and a coarser grid over the same picture."""

import numpy as np
from PIL import Image


def resize(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Bilinear resampling to (rows, columns), as float32."""
    image = Image.fromarray(np.asarray(values, np.float32))
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def gaussian_matrix(new: int, old: int, sigma: float) -> np.ndarray:
    """A (new, old) matrix that blurs along one axis and resamples it; `sigma` is a share of it."""
    z = ((np.arange(new)[:, None] + 0.5) / new - (np.arange(old) + 0.5) / old) / sigma
    # Cutting the tails keeps products clear of float32's slow subnormal range.
    return np.where(abs(z) < 5.5, np.exp(-0.5 * np.minimum(z**2, 36)), 0).astype(np.float32)


def blur(values: np.ndarray, shape: tuple[int, ...], sigma: tuple[float, float]) -> np.ndarray:
    """Blur the last two axes and resample them to `shape`, with zeros beyond the edges.

    `sigma` is in shares of the height and of the width. It is kept above 0.6 of a cell, below
    which the grid would show through.
    """
    down, across = (
        gaussian_matrix(new, old, max(share, 0.6 / old))
        for new, old, share in zip(shape, values.shape[-2:], sigma, strict=True)
    )
    return down @ values.astype(np.float32) @ across.T
