"""The growing picture that every method pastes pieces of the input into."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import fft

Window = tuple[slice, slice]
# An axis of colour with less than this share of the input's variance is left out of the matching.
_LEAST_VARIANCE = 0.01


class Canvas:
    """A square synthesis in the making.

    `colour` is RGB in 0-1. `filled` marks what has been pasted. `shift` says where each pixel came
    from: its (row, column) plus its shift is its place in `source`.
    """

    def __init__(self, picture: np.ndarray, size_px: int):
        self.source = picture.astype(np.float32) / 255
        self.colour = np.zeros((size_px, size_px, 3), np.float32)
        self.filled = np.zeros((size_px, size_px), bool)
        self.shift = np.zeros((size_px, size_px, 2), np.int32)
        # Without its mean, the sums below keep their precision in 32 bits.
        self._mean = self.source.mean(axis=(0, 1))
        # Most textures vary along only one or two axes of colour; each axis costs a transform.
        variances, axes = np.linalg.eigh(np.cov(self.source.reshape(-1, 3).T))
        self._axes = axes[:, variances >= _LEAST_VARIANCE * variances.sum()].astype(np.float32)
        layers = self._layers(self.source)
        self._fft_shape = [fft.next_fast_len(n, real=True) for n in picture.shape[:2]]
        self._spectra = self._transform(np.stack([*-2 * layers, (layers**2).sum(axis=0)]))
        self._energy: tuple[np.ndarray, np.ndarray] = (np.zeros(0, bool), np.zeros(0))

    def picture(self) -> np.ndarray:
        return np.rint(self.colour * 255).astype(np.uint8)

    def blocks(self, block_px: int, overlap_px: int) -> Iterator[Window]:
        """Overlapping blocks that cover the canvas in reading order, cut short at its edges."""
        size = len(self.filled)
        starts = range(0, max(size - overlap_px, 1), block_px - overlap_px)
        spans = [slice(start, min(start + block_px, size)) for start in starts]
        return ((rows, columns) for rows in spans for columns in spans)

    def mismatch(self, window: Window) -> np.ndarray:
        """For each top-left corner in the source, the mean squared difference from what is there.

        Only the window's filled pixels count, so an empty window gives zeros.
        """
        # Turned half round, so that a convolution with the source gives the sums of products.
        known = self.filled[window][::-1, ::-1]
        height, width = self.source.shape[:2]
        rows, columns = slice(known.shape[0] - 1, height), slice(known.shape[1] - 1, width)
        if not known.any():
            return np.zeros((height, width), np.float32)[rows, columns]
        target = self._layers(self.colour[window])[:, ::-1, ::-1] * known
        # The source's energy under an overlap depends on its shape alone, which seldom changes.
        if not np.array_equal(known, self._energy[0]):
            self._energy = known.copy(), self._spectra[-1] * self._transform(known[None])[0]
        products = self._transform(target)
        products *= self._spectra[:-1]
        total = products[0]
        for term in (*products[1:], self._energy[1]):
            total += term
        sums = fft.irfft(fft.ifft(total, axis=0, overwrite_x=True)[rows], self._fft_shape[1])
        sums = sums[:, columns] + (target**2).sum()
        sums *= 1 / (3 * int(known.sum()))
        return np.maximum(sums, 0, out=sums)

    def _layers(self, colour: np.ndarray) -> np.ndarray:
        return np.moveaxis(colour @ self._axes, 2, 0) - (self._mean @ self._axes)[:, None, None]

    def _transform(self, layers: np.ndarray) -> np.ndarray:
        # Padding the rows only after they are transformed saves half the work.
        rows = fft.rfft(layers.astype(np.float32), self._fft_shape[1])
        return fft.fft(rows, self._fft_shape[0], axis=1, overwrite_x=True)

    def patch(self, window: Window, corner: tuple[int, int]) -> np.ndarray:
        """The piece of the source with this top-left corner and the window's size."""
        height, width = self.filled[window].shape
        return self.source[corner[0] : corner[0] + height, corner[1] : corner[1] + width]

    def paste(self, window: Window, corner: tuple[int, int], share: np.ndarray) -> None:
        """Mix a piece in. `share` (0-1 per pixel) is its weight where the canvas is filled."""
        share = np.where(self.filled[window], share, 1).astype(np.float32)
        self.colour[window] += share[..., None] * (self.patch(window, corner) - self.colour[window])
        for axis in (0, 1):
            self.shift[window][..., axis][share >= 0.5] = corner[axis] - window[axis].start
        self.filled[window] = True


def choose(weights: np.ndarray, rng: np.random.Generator) -> tuple[int, int]:
    """Draw a (row, column) with probability in proportion to its weight."""
    places = np.flatnonzero(weights)
    total = np.cumsum(weights.ravel()[places], dtype=float)
    return divmod(int(places[np.searchsorted(total, rng.random() * total[-1])]), weights.shape[1])
