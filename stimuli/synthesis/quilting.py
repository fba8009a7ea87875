"""Image quilting (Efros and Freeman, 2001)."""

from __future__ import annotations

import math
from operator import add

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
    # Rows are a few pixels wide, where lists are quicker than arrays.
    totals = [[math.inf, *[0.0] * cost.shape[1], math.inf]]
    for row in cost.tolist():
        above = totals[-1]
        totals.append([math.inf, *map(add, row, map(min, above, above[1:], above[2:])), math.inf])
    path = [totals[-1].index(min(totals[-1]))]
    for above in totals[-2:0:-1]:
        path.append(min(range(path[-1] - 1, path[-1] + 2), key=above.__getitem__))
    return np.array(path[::-1]) - 1
