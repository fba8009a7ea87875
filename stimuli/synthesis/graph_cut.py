"""Graph-cut textures (Kwatra, Schödl, Essa, Turk and Bobick, 2003)."""

from __future__ import annotations

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from gazerig.stimuli.synthesis.canvas import Canvas, Window, choose

_OLD, _NEW = 0, 1
# SciPy's maximum flow takes whole numbers. Coarse steps also mean fewer augmenting paths.
_COST_STEPS = 24
_NEIGHBOURS: list[tuple[Window, Window]] = [
    (np.s_[:-1, :], np.s_[1:, :]),
    (np.s_[:, :-1], np.s_[:, 1:]),
]


def graph_cut(
    canvas: Canvas, block_px: int, rng: np.random.Generator, *, randomness: float = 0.02
) -> None:
    """Fill the canvas with large patches joined by minimum cuts, then mend the worst seams.

    Patches are twice `block_px` wide (at most half the input). One is drawn with probability
    exp(-error / (`randomness` x the input's variance)). A link between two pixels costs the
    patches' colour difference at both, divided by their gradients. Old seams are nodes of the
    graph, so a later patch that hides one is credited for it.
    """
    size, patch = len(canvas.filled), max(min(2 * block_px, min(canvas.source.shape[:2]) // 2), 8)
    temperature = randomness * float(canvas.source.var(axis=(0, 1)).mean()) + 1e-9
    seams = Seams(canvas)

    def add(window: Window) -> None:
        error = canvas.mismatch(window)
        corner = choose(np.exp((error.min() - error) / temperature), rng)
        canvas.paste(window, corner, seams.cut(window, corner))

    windows = list(canvas.blocks(patch, max(patch // 5, 3)))
    for window in windows:
        add(window)
    side, tried = min(max(patch // 2, 8), size), np.zeros((size, size), bool)
    for _ in range(min(len(windows) // 4, 12)):
        visible = ndimage.uniform_filter(seams.visibility(), side // 2, mode="constant")
        worst = np.unravel_index(np.where(tried, -1, visible).argmax(), visible.shape)
        top, left = np.clip(np.subtract(worst, side // 2), 0, size - side).tolist()
        window = (slice(top, top + side), slice(left, left + side))
        add(window)
        tried[window] = True


class Seams:
    """Prices seams between the patches of a canvas, and finds the cheapest for a new one."""

    def __init__(self, canvas: Canvas):
        self._canvas = canvas
        # A seam looks one pixel past the patch on each side of it, hence the margin.
        source = np.pad(canvas.source, ((1, 1), (1, 1), (0, 0)), mode="edge")
        self._width = source.shape[1]
        self._colours = source.reshape(-1, 3)
        self._gradients = [
            np.linalg.norm(np.gradient(source, axis=i), axis=2).ravel() for i in (0, 1)
        ]

    def visibility(self) -> np.ndarray:
        """Per pixel, the cost of the seams just below it and just to its right."""
        origins = self._origins((slice(0, len(self._canvas.filled)),) * 2)
        total = np.zeros(origins.shape, np.float32)
        for axis, (first, second) in enumerate(_NEIGHBOURS):
            here, back = origins[first], origins[second] - self._step(axis)
            seam = here != back
            total[first][seam] += self._cost(here[seam], back[seam], axis)
        return total

    def cut(self, window: Window, corner: tuple[int, int]) -> np.ndarray:
        """True where the patch at `corner` should replace what the window holds."""
        filled = self._canvas.filled
        if not filled[window].any():
            return np.ones(filled[window].shape, bool)
        # The filled pixels just around the window stay; the empty ones inside must be new.
        rows, columns = (slice(max(s.start - 1, 0), min(s.stop + 1, len(filled))) for s in window)
        inner = tuple(
            slice(span.start - outer.start, span.stop - outer.start)
            for span, outer in zip(window, (rows, columns), strict=True)
        )
        known, old = filled[rows, columns], self._origins((rows, columns))
        nodes = np.where(known, _OLD, -1)
        free = known[inner]
        nodes[inner] = np.where(free, 1 + np.cumsum(free).reshape(free.shape), _NEW)
        y, x = np.indices(known.shape)
        new = (
            (y - inner[0].start + corner[0] + 1) * self._width + x - inner[1].start + corner[1] + 1
        )
        count, links = 2 + int(free.sum()), []
        for axis, (first, second) in enumerate(_NEIGHBOURS):
            pair = (nodes[first] >= 0) & (nodes[second] >= 0) & (nodes[first] != nodes[second])
            s, t, fresh = nodes[first][pair], nodes[second][pair], new[first][pair]
            # Where the old patch of each pixel has the first pixel of the pair.
            a, b = old[first][pair], old[second][pair] - self._step(axis)
            a, b = np.where(s == _NEW, b, a), np.where(t == _NEW, a, b)
            seam = a != b
            extra = count + np.arange(seam.sum())
            count += len(extra)
            links += [
                (s[~seam], t[~seam], self._cost(a[~seam], fresh[~seam], axis)),
                (s[seam], extra, self._cost(a[seam], fresh[seam], axis)),
                (t[seam], extra, self._cost(b[seam], fresh[seam], axis)),
                (np.full(len(extra), _NEW), extra, self._cost(a[seam], b[seam], axis)),
            ]
        starts, ends, costs = map(np.concatenate, zip(*links, strict=True))
        capacities = 1 + np.rint(costs * _COST_STEPS).astype(np.int32)
        return ~source_side(starts, ends, capacities, count)[nodes[inner]]

    def _step(self, axis: int) -> int:
        return 1 if axis else self._width

    def _origins(self, window: tuple[slice, ...]) -> np.ndarray:
        """Each pixel's index in the flattened source."""
        y, x = np.ogrid[window]
        shift = self._canvas.shift[window]
        return (y + shift[..., 0] + 1) * self._width + x + shift[..., 1] + 1

    def _cost(self, a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
        """The cost of changing patch between a pixel and the next, given its index in each."""
        difference, gradient = np.zeros((2, len(a)), np.float32)
        for i, j in ((a, b), (a + self._step(axis), b + self._step(axis))):
            change = self._colours.take(i, axis=0) - self._colours.take(j, axis=0)
            difference += np.sqrt(np.einsum("ic,ic->i", change, change))
            gradient += self._gradients[axis][i] + self._gradients[axis][j]
        return difference / (0.5 + gradient)


def source_side(starts: np.ndarray, ends: np.ndarray, costs: np.ndarray, count: int) -> np.ndarray:
    """True for the nodes that stay with node 0 in the cheapest cut between it and node 1."""
    both_ways = np.array([np.r_[starts, ends], np.r_[ends, starts]], np.int32)
    graph = sparse.csr_array((np.tile(costs, 2), both_ways), shape=(count, count), dtype=np.int32)
    # Subtraction leaves out the links with nothing to spare.
    spare = graph - csgraph.maximum_flow(graph, _OLD, _NEW).flow
    side = np.zeros(count, bool)
    side[csgraph.breadth_first_order(spare, _OLD, return_predecessors=False)] = True
    return side
