"""Near-regular texture synthesis (Liu, Tsin and Lin, 2005)."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from gazerig.stimuli.synthesis.canvas import Canvas, choose
from gazerig.stimuli.synthesis.quilting import boundary_cut


def near_regular(
    canvas: Canvas, block_px: int, rng: np.random.Generator, *, basis: np.ndarray
) -> None:
    """Fill the canvas with tiles that all keep to one lattice, then stitch and blend them.

    `basis` holds the lattice vectors (x, y) as rows. A tile may only be cut a whole number of
    lattice steps from where it is laid, give or take a registration of 5% of a repeat, so errors
    cannot add up across the picture. Of the better-fitting tiles one is drawn at random, which
    keeps the input's variety of colour.
    """
    overlap = max(block_px // 4, 2)
    slack = max(0.05 * np.hypot(*basis.T).max(), 1.5)
    # For every shift from canvas to source: its distance from the lattice, and the nearest point.
    size = len(canvas.filled)
    y, x = np.ogrid[-size : canvas.source.shape[0], -size : canvas.source.shape[1]]
    y, x, basis = (values.astype(np.float32) for values in (y, x, basis))
    steps = [x * across + y * down for across, down in np.linalg.inv(basis).T]
    i, j = np.rint(steps)
    distances = np.hypot(
        *(shift - i * a - j * b for shift, a, b in zip((x, y), *basis, strict=True))
    )
    points = i.astype(np.int32) * 2**16 + j.astype(np.int32)
    for window in canvas.blocks(block_px, overlap):
        error = canvas.mismatch(window)
        shifts = tuple(
            slice(size - span.start, size - span.start + count)
            for span, count in zip(window, error.shape, strict=True)
        )
        astray, tiles = distances[shifts], points[shifts]
        reach = slack if canvas.filled[window].any() else 0.7
        # Each lattice point offers one tile: the one at its best registration.
        places = np.flatnonzero(astray <= max(reach, astray.min()))
        places = places[np.argsort(error.ravel()[places], kind="stable")]
        best = places[np.sort(np.unique(tiles.flat[places], return_index=True)[1])]
        weights = np.zeros(error.shape, bool)
        weights.flat[best[: max(len(best) // 4, 1)]] = True
        corner = choose(weights & (error <= 2 * error.flat[best[0]] + 1e-3), rng)
        new = boundary_cut(canvas, window, corner, overlap)
        canvas.paste(window, corner, ndimage.gaussian_filter(new.astype(np.float32), 1.2))
