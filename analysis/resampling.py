"""How much a picture's results depend on who looked: congruency, bootstrap and split halves.

All three need hundreds of maps of subsets of the observers. A map is a sum over observers, so each
observer's is made once, on a grid that is coarse but still finer than the Gaussian.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gazerig.analysis.metrics import hit_rate
from gazerig.analysis.vac import entropies, entropy

GRID_CELLS = 4000
MAX_GRID_CELLS = 40_000
SPLITS = 12


@dataclass(frozen=True)
class ObserverMaps:
    """One unnormalised map per observer, shaped (observers, rows, columns)."""

    observers: NDArray[np.intp]
    maps: NDArray[np.float32]
    cells: list[tuple[NDArray, NDArray]]
    """Each observer's fixations as (x, y) on the grid."""


def observer_maps(
    x_px: NDArray,
    y_px: NDArray,
    observer: NDArray,
    weights: NDArray,
    shape: tuple[int, int],
    sigma_px: tuple[float, float],
) -> ObserverMaps:
    """Maps of the fixations within `shape`. Sizes and sigmas are (vertical, horizontal)."""
    inside = (x_px >= 0) & (x_px < shape[1]) & (y_px >= 0) & (y_px < shape[0])
    x, y, observer, weights = (values[inside] for values in (x_px, y_px, observer, weights))
    area = shape[0] * shape[1]
    step = max(min(min(sigma_px) / 2, (area / GRID_CELLS) ** 0.5), (area / MAX_GRID_CELLS) ** 0.5)
    rows, columns = (max(1, round(size / step)) for size in shape)

    def profiles(at: NDArray, cells: int, axis: int) -> NDArray:
        z = ((np.arange(cells) + 0.5) * (shape[axis] / cells) - at[:, None]) / sigma_px[axis]
        # Cutting the tails at 6 sigma keeps products clear of float32's slow subnormal range.
        return np.where(np.abs(z) < 6, np.exp(-0.5 * np.minimum(z**2, 36)), 0).astype(np.float32)

    down = profiles(y, rows, 0) * weights[:, None].astype(np.float32)
    across = profiles(x, columns, 1)
    observers = np.unique(observer)
    maps = np.zeros((len(observers), rows, columns), np.float32)
    cells = []
    for place, own in enumerate(observer == one for one in observers):
        maps[place] = down[own].T @ across[own]
        cells.append((x[own] * (columns / shape[1]), y[own] * (rows / shape[0])))
    return ObserverMaps(observers, maps, cells)


def congruency(seen: ObserverMaps) -> float:
    """Inter-observer congruency: the mean `hit_rate` of everyone else's map for each observer."""
    if len(seen.observers) < 2:
        return np.nan
    total = seen.maps.sum(axis=0, dtype=float)
    pairs = zip(seen.maps, seen.cells, strict=True)
    return float(np.mean([hit_rate(total - own, x, y) for own, (x, y) in pairs]))


def bootstrap_errors(seen: ObserverMaps, *, people: int, resamples: int, seed: int) -> NDArray:
    """How far map entropy moves in `resamples` draws, with replacement, of a cohort of `people`.

    Every picture gets the same draws, so a mean over an object's views is resampled as one.
    """
    rng = np.random.default_rng([seed, 0])
    draws = rng.multinomial(people, np.full(people, 1 / people), size=resamples)
    if len(seen.observers) < 3:
        return np.full(resamples, np.nan)
    return _entropies(draws[:, seen.observers], seen) - entropy(seen.maps.sum(axis=0))


def split_entropy(seen: ObserverMaps, *, people: int, sizes: list[int], seed: int) -> NDArray:
    """Map entropy for two separate groups of each size, shaped (sizes, `SPLITS`, 2)."""
    order = np.random.default_rng([seed, 1]).random((SPLITS, people))[:, seen.observers]
    rank = order.argsort(axis=1).argsort(axis=1)
    result = np.full((len(sizes), SPLITS, 2), np.nan)
    for place, size in enumerate(sizes):
        if 2 * size <= len(seen.observers):
            groups = np.concatenate([rank // size == 0, rank // size == 1])
            result[place] = _entropies(groups, seen).reshape(2, SPLITS).T
    return result


def group_sizes(observers: int) -> list[int]:
    """Up to seven group sizes, from one observer to half of `observers`."""
    if observers < 2:
        return []
    half = observers // 2
    sizes = range(1, half + 1) if half <= 7 else np.geomspace(1, half, 7)
    return sorted({round(size) for size in sizes})


def _entropies(weights: NDArray, seen: ObserverMaps) -> NDArray:
    flat = seen.maps.reshape(len(seen.maps), -1)
    blocks = np.array_split(weights.astype(np.float32), -(-len(weights) // 50))
    return np.concatenate([entropies(block @ flat) for block in blocks])
