"""The two grids over a synthesis: errors 10 px apart, and features and fixations in 20 px cells."""

import numpy as np
from numpy.typing import ArrayLike

STEP_PX = 10
CELL_PX = 20

FEATURES = {
    "phi": ("E", "X", "Y"),
    "psi": ("Gx", "Gy", "X", "Y"),
    "saliency": ("S",),
}
"""The thesis's feature vectors (equations 4.4 and 4.5), and its modified saliency map's."""


def gradients(error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Equation 4.3: signed forward differences along x and y; zero in the last column or row."""
    return np.diff(error, axis=1, append=error[:, -1:]), np.diff(error, axis=0, append=error[-1:])


def block_means(values: np.ndarray, size: int) -> np.ndarray:
    """Means of `size` x `size` blocks; those at the right and bottom may be smaller."""
    for axis in (0, 1):
        starts = np.arange(0, values.shape[axis], size)
        counts = np.expand_dims(np.diff(starts, append=values.shape[axis]), 1 - axis)
        values = np.add.reduceat(values, starts, axis, dtype=float) / counts
    return values


def cell_layers(error: np.ndarray) -> dict[str, np.ndarray]:
    """Each cell's error `E`, its gradients `Gx` and `Gy`, and its centre `X`, `Y` from 0 to 1."""
    maps = dict(zip(("E", "Gx", "Gy"), (error, *gradients(error)), strict=True))
    layers = {name: block_means(values, CELL_PX // STEP_PX) for name, values in maps.items()}
    rows, columns = layers["E"].shape
    y, x = np.indices((rows, columns)) + 0.5
    return layers | {"X": x / columns, "Y": y / rows}


def feature_rows(layers: dict[str, np.ndarray], features: str) -> np.ndarray:
    """[cell, feature] for one of `FEATURES`, with the cells in reading order."""
    return np.column_stack([layers[name].ravel() for name in FEATURES[features]])


def intensity_map(
    x_px: ArrayLike, y_px: ArrayLike, duration_s: ArrayLike, shape: tuple[int, ...]
) -> np.ndarray:
    """Section 4.3: the sum of floor(ms / 100) over the fixations in each of `shape` cells."""
    # 0.3 s is stored as a little less than 300 ms.
    intensity = np.floor(np.asarray(duration_s) * 10 + 1e-6)
    edges = [np.arange(count + 1) * CELL_PX for count in shape]
    return np.histogram2d(np.asarray(y_px), np.asarray(x_px), edges, weights=intensity)[0]
