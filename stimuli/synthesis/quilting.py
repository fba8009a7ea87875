"""Image quilting (Efros and Freeman, 2001)."""

from __future__ import annotations

import numpy as np

from gazerig.stimuli.synthesis.canvas import Canvas, Window, choose


def quilting(
    canvas: Canvas, block_px: int, rng: np.random.Generator, *, tolerance: float = 0.1
) -> None:
    """Fill the canvas with blocks that overlap by a sixth, joined along their best boundary.

    Each block is drawn at random from those whose squared error in the overlap is within
    `tolerance` of the least.
    """
    overlap = max(block_px // 6, 2)
    for window in canvas.blocks(block_px, overlap):
        error = canvas.mismatch(window)
        corner = choose(error <= error.min() * (1 + tolerance) + 1e-6, rng)
        canvas.paste(window, corner, boundary_cut(canvas, window, corner, overlap))


def boundary_cut(
    canvas: Canvas, window: Window, corner: tuple[int, int], overlap_px: int
) -> np.ndarray:
    """True where the new block wins: beyond the cheapest cuts through its left and top overlaps."""
    error = ((canvas.patch(window, corner) - canvas.colour[window]) ** 2).sum(axis=2)
    new = np.ones(error.shape, bool)
    if window[1].start:
        new &= np.arange(error.shape[1]) >= cheapest_path(error[:, :overlap_px])[:, None]
    if window[0].start:
        new &= np.arange(error.shape[0])[:, None] >= cheapest_path(error[:overlap_px].T)
    return new


def cheapest_path(cost: np.ndarray) -> np.ndarray:
    """The column in each row of the connected top-to-bottom path with the least total cost."""
    total = np.full((len(cost), cost.shape[1] + 2), np.inf)
    total[:, 1:-1] = cost
    for above, row in zip(total[:-1], total[1:, 1:-1], strict=True):
        row += np.minimum(np.minimum(above[:-2], above[2:]), above[1:-1])
    path = [int(total[-1].argmin())]
    for row in total[-2::-1]:
        path.append(path[-1] - 1 + int(row[path[-1] - 1 : path[-1] + 2].argmin()))
    return np.array(path[::-1]) - 1
