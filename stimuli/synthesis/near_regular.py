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
    to_steps = np.linalg.inv(basis)
    for window in canvas.blocks(block_px, overlap):
        error = canvas.mismatch(window)
        rows, columns = np.indices(error.shape)
        shifts = np.stack([columns - window[1].start, rows - window[0].start], axis=-1)
        steps = shifts.reshape(-1, 2) @ to_steps
        astray = np.hypot(*((steps - np.rint(steps)) @ basis).T).reshape(error.shape)
        reach = slack if canvas.filled[window].any() else 0
        allowed = astray <= max(reach, astray.min())
        # Each lattice point offers one tile: the one at its best registration.
        tiles, count = ndimage.label(allowed)
        places = np.flatnonzero(allowed)
        places = places[np.argsort(error.ravel()[places], kind="stable")]
        best = places[np.sort(np.unique(tiles.ravel()[places], return_index=True)[1])]
        weights = np.zeros(error.shape, bool)
        weights.flat[best[: max(count // 4, 1)]] = True
        corner = choose(weights & (error <= 2 * error.flat[best[0]] + 1e-3), rng)
        new = boundary_cut(canvas, window, corner, overlap)
        canvas.paste(window, corner, ndimage.gaussian_filter(new.astype(np.float32), 1.2))
