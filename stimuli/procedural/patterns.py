"""Texture patterns that can be drawn at any size: twelve near-regular and one irregular.

A painter maps pixel coordinates to colours. `cell_noise` gives each element a shade of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.interpolate import RectBivariateSpline
from scipy.spatial import KDTree

Colour = tuple[int, int, int] | np.ndarray
CellNoise = Callable[[np.ndarray, np.ndarray], np.ndarray]
Painter = Callable[[np.ndarray, np.ndarray, CellNoise], np.ndarray]


@dataclass(frozen=True)
class Pattern:
    """A painter with its true lattice vectors (x, y) in pixels; None for an irregular pattern."""

    paint: Painter
    lattice: tuple[tuple[float, float], tuple[float, float]] | None


def draw_pattern(name: str, size_px: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a square uint8 RGB sample with the wobble, shading and grain of a photograph."""

    def smooth_noise(cells: int) -> np.ndarray:
        knots = np.linspace(0, size_px, cells + 2)
        coarse = RectBivariateSpline(
            knots, knots, rng.standard_normal((cells + 2,) * 2), kx=2, ky=2
        )
        return coarse(np.arange(size_px), np.arange(size_px))

    y, x = np.indices((size_px, size_px), dtype=np.float32)
    x += rng.uniform(0, 64) + 0.45 * smooth_noise(size_px // 48 + 1)
    y += rng.uniform(0, 64) + 0.45 * smooth_noise(size_px // 48 + 1)
    table = rng.uniform(-1, 1, (64, 64)).astype(np.float32)
    colour = PATTERNS[name].paint(x, y, lambda i, j: table[i.astype(int) % 64, j.astype(int) % 64])
    grain = ndimage.gaussian_filter(rng.standard_normal(x.shape), 0.6)
    light = 1 + 0.025 * smooth_noise(size_px // 64 + 1) + 0.05 * grain
    return np.clip(np.rint(colour * light[..., None]), 0, 255).astype(np.uint8)


def _over(ground: Colour, ink: Colour, inside_px: np.ndarray) -> np.ndarray:
    """Ink where `inside_px`, the distance inside a shape's outline, is positive; antialiased."""
    cover = np.clip(inside_px / 1.2 + 0.5, 0, 1)[..., None]
    return np.asarray(ground, np.float32) * (1 - cover) + np.asarray(ink, np.float32) * cover


def _shade(colour: Colour, amount: np.ndarray) -> np.ndarray:
    return np.asarray(colour, np.float32) * (1 + amount[..., None])


def _cells(
    x: np.ndarray, y: np.ndarray, width: float, height: float, stagger: float = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Column, row, and the offset in pixels from the middle of the cell."""
    row = np.floor(y / height)
    x = x + stagger * width * (row.astype(np.int8) & 1).astype(np.float32)
    column = np.floor(x / width)
    return column, row, x - (column + 0.5) * width, y - (row + 0.5) * height


def _bricks(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y, 62, 26, 0.5)
    brick = _shade((164, 74, 52), 0.16 * cell_noise(i, j) - 0.006 * v)
    return _over((208, 200, 184), brick, np.minimum(29 - abs(u), 11 - abs(v)))


def _floor(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y, 54, 54)
    slab = _shade((222, 212, 190), 0.06 * cell_noise(i, j))
    floor = _over((110, 104, 96), slab, 25.6 - np.maximum(abs(u), abs(v)))
    return _over(floor, (38, 72, 96), (abs(u) + abs(v) - 41) / 1.4)


def _dots(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y, 46, 38, 0.5)
    dot = _shade((238, 226, 190), 0.06 * cell_noise(i, j))
    return _over((34, 58, 112), dot, 11 + 0.6 * cell_noise(j, i) - np.hypot(u, v))


def _honeycomb(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    depths, shades = [], []
    for shift in (0, 1):
        i, j, u, v = _cells(x + 21 * shift, y + 36 * shift, 42, 72)
        depths.append(21 - np.maximum(abs(u), abs(u) / 2 + abs(v) * 0.875))
        shades.append(cell_noise(i, 2 * j + shift))
    depth, shade = np.maximum(*depths), np.where(depths[0] > depths[1], shades[0], shades[1])
    honey = _shade((196, 128, 26), 0.14 * shade - 0.012 * depth)
    return _over((246, 216, 124), honey, depth - 2.6)


def _weave(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y, 33, 33)
    upright = (i + j) % 2 == 0
    across, along = np.where(upright, u, v), np.where(upright, v, u)
    light = 0.08 * cell_noise(i, j) - 0.3 * (along / 16.5) ** 2 + np.where(upright, 0.1, -0.1)
    return _over((58, 38, 22), _shade((200, 160, 100), light), 6.6 - abs(abs(across) - 7.8))


def _scales(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    colour = np.zeros((*x.shape, 3), np.float32)
    for rows_up in (-1, 0, 1):  # each row laps over the one below
        i, j, u, v = _cells(x, y - 28 * rows_up, 56, 28, 0.5)
        radius = np.hypot(u, v + 12 + 28 * rows_up)
        scale = _shade((40, 132, 128), 0.12 * cell_noise(i, j) + 0.016 * (radius - 18))
        colour = _over(colour, _over((14, 44, 52), scale, 28 - radius), 31 - radius)
    return colour


def _windows(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y, 50, 66)
    wall = _over((196, 176, 150), (150, 128, 106), 2 - abs(v - 27))
    opening = np.minimum(15 - abs(u), 21 - abs(v + 3))
    glass = _shade((58, 84, 116), 0.3 * cell_noise(i, j) - 0.008 * v)
    panes = np.minimum(opening - 2.5, np.minimum(abs(u), abs(v + 9)) - 1)
    return _over(_over(wall, (240, 238, 230), opening), glass, panes)


def _trellis(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(0.8 * x + 0.6 * y, 0.8 * x - 0.6 * y, 43.2, 43.2)
    colour = _shade((44, 92, 50), 0.2 * cell_noise(i, j))
    for offset, paint in ((u, (206, 206, 196)), (v, (238, 236, 226))):
        colour = _over(_over(colour, (28, 50, 32), abs(offset) - 16.4), paint, abs(offset) - 17.6)
    return colour


def _tartan(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    def threads(position: np.ndarray) -> np.ndarray:
        repeat, offset = np.divmod(position, 68)
        red = _shade((176, 32, 40), 0.08 * cell_noise(repeat, repeat))
        band = _over(red, (20, 54, 48), 14 - abs(offset - 20))
        return _over(band, (240, 214, 120), 2 - abs(offset - 54))

    warp_on_top = (0.5 + 0.1 * np.sin((x + y) * np.pi / 2))[..., None]
    return threads(x) * warp_on_top + threads(y) * (1 - warp_on_top)


def _parquet(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y + 0.7 * abs(x % 72 - 36), 36, 24)
    plank = _shade((150, 104, 62), 0.1 * cell_noise(i, j) + 0.3 * (i % 2 - 0.5))
    return _over((52, 32, 20), plank, np.minimum(17.2 - abs(u), (10.4 - abs(v)) * 0.8))


def _pebbles(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    # One stone in about half the cells of a fine grid: too thinned and jittered to leave a lattice.
    i, j = (index.ravel() for index in np.indices((int(x.max() / 24) + 3,) * 2) - 1)
    kept = cell_noise(i + 17, j + 29) > -0.1
    i, j = i[kept], j[kept]
    centres = 24 * np.column_stack([i + 0.45 * cell_noise(i, j), j + 0.45 * cell_noise(j + 7, i)])
    distance, stone = KDTree(centres).query(np.stack([x, y], axis=-1), k=2)
    pitch = np.linalg.norm(centres[stone[..., 0]] - centres[stone[..., 1]], axis=-1)
    depth = (distance[..., 1] ** 2 - distance[..., 0] ** 2) / (2 * pitch)
    tone = cell_noise(i + 5, j + 41)[stone[..., 0]]
    colour = _shade((160, 152, 140), 0.2 * tone - 0.3 * np.exp(-depth / 4))
    return _over((56, 50, 44), colour, depth - 1.6)


def _rings(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y, 48, 48)
    ring = _shade((120, 52, 116), 0.15 * cell_noise(i, j))
    colour = _over((230, 220, 206), ring, 3.5 - abs(np.hypot(u, v) - 15))
    return _over(colour, (214, 130, 44), 5 - np.hypot(24 - abs(u), 24 - abs(v)))


def _crosses(x: np.ndarray, y: np.ndarray, cell_noise: CellNoise) -> np.ndarray:
    i, j, u, v = _cells(x, y, 58, 36, 0.5)
    near, far = np.minimum(abs(u), abs(v)), np.maximum(abs(u), abs(v))
    metal = _shade((196, 204, 210), 0.1 * cell_noise(i, j))
    return _over((70, 78, 88), metal, np.minimum(4 - near, 13 - far))


PATTERNS = {
    "bricks": Pattern(_bricks, ((31, 26), (-31, 26))),
    "floor": Pattern(_floor, ((54, 0), (0, 54))),
    "dots": Pattern(_dots, ((46, 0), (23, 38))),
    "honeycomb": Pattern(_honeycomb, ((42, 0), (21, 36))),
    "weave": Pattern(_weave, ((33, 33), (-33, 33))),
    "scales": Pattern(_scales, ((28, 28), (-28, 28))),
    "windows": Pattern(_windows, ((50, 0), (0, 66))),
    "trellis": Pattern(_trellis, ((27, 36), (-27, 36))),
    "tartan": Pattern(_tartan, ((68, 0), (0, 68))),
    "parquet": Pattern(_parquet, ((72, 0), (0, 24))),
    "pebbles": Pattern(_pebbles, None),
    "rings": Pattern(_rings, ((48, 0), (0, 48))),
    "crosses": Pattern(_crosses, ((29, 36), (-29, 36))),
}
