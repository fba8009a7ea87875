"""What draws the eye in a picture, and how good it looks.

Nothing here is a feature or a model that the analysis tests. The places of interest are drawn by
lot from the picture's occupied part, the same for everyone; a saliency model can predict them only
as far as it finds the object.
"""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gazerig.hardware_sim.chance import Floats, Points, generator
from gazerig.stimuli.pictures import load_mask, load_picture
from gazerig.stimuli.sets import Stimulus

_CELLS_ACROSS = 64
_FEATURELESS_LEVELS = 12


@dataclass(frozen=True)
class Interest:
    """Places are fractions of the picture's width and height, as x + iy."""

    spots: tuple[complex, ...]
    weights: tuple[float, ...]
    occupied: Points
    brightness: float


@dataclass(frozen=True)
class Look:
    """A picture at a glance: the deciles of each channel (0 to 1) and the amount of fine detail."""

    deciles: Floats
    grain: float
    interest: Interest


@dataclass(frozen=True)
class Defect:
    place_px: complex
    radius_px: float
    strength: float


def interest_of(picture: Path, mask: Path | None = None) -> Interest:
    """With a mask, the picture itself is not even decoded."""
    return _object(mask, _version(mask)) if mask else look_of(picture).interest


def look_of(picture: Path) -> Look:
    return _look(picture, _version(picture))


def defects_of(stimulus: Stimulus) -> list[Defect]:
    """The defects planted in this picture, if its set has a defects.csv."""
    listing = stimulus.path.parents[stimulus.name.count("/")] / "defects.csv"
    version = _version(listing)
    return _defects(listing.parent, version).get(stimulus.name, []) if version else []


def _version(path: Path) -> tuple[int, int] | None:
    """Part of every cache key, so that a picture edited between two pilots is read again."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=16)
def _defects(folder: Path, version: object) -> dict[str, list[Defect]]:
    from gazerig.stimuli.defects import load_defects

    found: dict[str, list[Defect]] = {}
    for row in load_defects(folder).to_dict("records"):
        defect = Defect(complex(row["x_px"], row["y_px"]), row["radius_px"], row["strength"])
        found.setdefault(row["stimulus"], []).append(defect)
    return found


@lru_cache(maxsize=4096)
def _object(mask: Path, version: object) -> Interest:
    inside = load_mask(mask)
    step = max(1, int(np.sqrt(np.count_nonzero(inside) / 1500)))
    cells = inside[step // 2 :: step, step // 2 :: step]
    return _draw_spots(cells, step, inside.shape, zlib.crc32(cells.tobytes()), brightness=0.5)


@lru_cache(maxsize=4096)
def _look(picture: Path, version: object) -> Look:
    rgb = load_picture(picture)
    stride = max(1, max(rgb.shape) // (4 * _CELLS_ACROSS))
    small = rgb[::stride, ::stride]
    green = np.pad(small[..., 1], [(0, -side % 4) for side in small.shape[:2]], mode="edge")
    blocks = green.reshape(len(green) // 4, 4, -1, 4)
    cells = np.ptp(blocks, axis=(1, 3)) > _FEATURELESS_LEVELS
    colours = small[::2, ::2].reshape(-1, 3)
    lines = (rgb[::stride, :, 1], rgb[:, ::stride, 1].T)
    steps = [np.abs(np.diff(line.astype(np.int16))).sum() / line.size for line in lines]
    key, brightness = zlib.crc32(small.tobytes()), float(colours.mean()) / 255
    return Look(
        deciles=np.quantile(colours, np.linspace(0.05, 0.95, 10), axis=0) / 255,
        grain=float(np.mean(steps)) / 255,
        interest=_draw_spots(cells, 4 * stride, rgb.shape, key, brightness),
    )


def _draw_spots(
    cells: NDArray[np.bool_], cell_px: int, shape: tuple[int, ...], key: int, brightness: float
) -> Interest:
    rows, columns = np.nonzero(cells if cells.any() else ~cells)
    x = np.minimum((columns + 0.5) * cell_px, shape[1] - 0.5) / shape[1]
    y = np.minimum((rows + 0.5) * cell_px, shape[0] - 0.5) / shape[0]
    occupied = x + 1j * y
    draw = generator(key, "spots")
    # People favour the middle of whatever they look at.
    offset = np.abs(occupied - occupied.mean())
    central = np.exp(-1.2 * (offset / (offset.mean() + 1e-9)) ** 2)
    central /= central.sum()
    spots = draw.choice(occupied, draw.integers(2, 11), p=central)
    return Interest(
        spots=tuple(spots.tolist()),
        weights=tuple(draw.dirichlet(np.full(len(spots), 2.0)).tolist()),
        occupied=draw.choice(occupied, 256, p=np.sqrt(central) / np.sqrt(central).sum()),
        brightness=brightness,
    )
