"""Which way a surface faces, for files that do not say."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numba import njit
from scipy.spatial import KDTree

# Faces that meet at a sharper angle keep the edge between them.
_CREASE_COSINE = float(np.cos(np.radians(42)))
# The hub of a large fan is left flat: smoothing it would take time in the square of its size.
_MOST_FACES_AT_A_VERTEX = 200
_LEAST_AGREEMENT = 0.5
_NEIGHBOURS = 10
_CHUNK = 100_000


def corner_normals(
    positions: np.ndarray, faces: np.ndarray, given: np.ndarray | None
) -> np.ndarray:
    """A normal for each corner of each face, shaped (faces, 3, 3), on the side its winding faces.

    Without `given` vertex normals that fit the surface, faces that share a position are smoothed
    together unless they meet at a crease.
    """
    first, second, third = (positions[corner] for corner in faces.T)
    flat = np.cross(second - first, third - first)
    areas = np.linalg.norm(flat, axis=1)
    unit = flat / np.maximum(areas, 1e-30)[:, None]
    if given is not None:
        normals = (given / np.maximum(np.linalg.norm(given, axis=1), 1e-30)[:, None])[faces]
        agreement = np.einsum("fcx,fx->f", normals, unit) / 3
        # Some exporters write normals that have little to do with the surface.
        if np.median(abs(agreement)) > _LEAST_AGREEMENT:
            normals[agreement < 0] *= -1
            return normals
    # STL files, and texture seams in others, repeat a position under several numbers.
    grid = np.rint((positions + 1.0) * (2**20 - 1)).astype(np.int64)
    welded = pd.factorize(grid[:, 0] << 42 | grid[:, 1] << 21 | grid[:, 2])[0][faces].ravel()
    ends = np.cumsum(np.bincount(welded))
    normals = np.empty((len(welded), 3), np.float32)
    _smooth(np.argsort(welded, kind="stable"), ends, unit, areas, normals)
    return normals.reshape(-1, 3, 3)


@njit(cache=True, nogil=True)
def _smooth(
    corners: np.ndarray, ends: np.ndarray, unit: np.ndarray, areas: np.ndarray, out: np.ndarray
) -> None:
    start = 0
    for end in ends:
        for i in range(start, end):
            own = corners[i] // 3
            x = y = z = 0.0
            few = end - start <= _MOST_FACES_AT_A_VERTEX
            for j in range(start if few else i, end if few else i + 1):
                other = corners[j] // 3
                a, b, c = unit[other, 0], unit[other, 1], unit[other, 2]
                if a * unit[own, 0] + b * unit[own, 1] + c * unit[own, 2] > _CREASE_COSINE:
                    x, y, z = x + a * areas[other], y + b * areas[other], z + c * areas[other]
            scale = 1 / (np.sqrt(x * x + y * y + z * z) + 1e-30)
            out[corners[i], 0], out[corners[i], 1] = x * scale, y * scale
            out[corners[i], 2] = z * scale
        start = end


def point_spacing_and_normals(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, a radius that closes the gaps around it, and its neighbours' best plane."""
    # Repeated points would hide the true spacing.
    place = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(points), index=False))[0]
    distinct = np.empty((place.max() + 1, 3), points.dtype)
    distinct[place] = points
    tree = KDTree(distinct, balanced_tree=False, compact_nodes=False)
    radii, normals = np.empty(len(distinct), np.float32), np.empty_like(distinct)
    ranks = list(range(1, min(_NEIGHBOURS, len(distinct)) + 1))
    for start in range(0, len(distinct), _CHUNK):
        # Points near each other keep the search in the processor's cache.
        chunk = tree.indices[start : start + _CHUNK]
        distances, neighbours = tree.query(distinct[chunk], ranks, workers=-1)
        radii[chunk] = distances[:, -1]
        spread = distinct[neighbours]
        spread -= spread.mean(axis=1, keepdims=True)
        normals[chunk] = np.linalg.eigh(spread.transpose(0, 2, 1) @ spread)[1][..., 0]
    # A stray point is far from its neighbours, but must not swell into a ball.
    return radii.clip(1e-3, np.clip(2.5 * np.median(radii), 1e-3, 0.06))[place], normals[place]
