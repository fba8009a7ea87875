"""The built-in set for `textures`: 11 inputs by four methods, and two pairs for practice."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import delayed
from scipy import ndimage

from gazerig.session.tables import write_csv
from gazerig.stimuli.defects import COLUMNS
from gazerig.stimuli.procedural.patterns import PATTERNS, draw_pattern
from gazerig.stimuli.sets import DEFECTS
from gazerig.stimuli.synthesis.methods import METHODS, grow
from gazerig.stimuli.synthesis.pairs import synthesis_name, workers, write_pairs

_INPUT_PX, _OUTPUT_PX = 256, 512
# Block sizes in the order of METHODS; None is the automatic one. Blocks too small to hold a repeat
# are how the methods fail, and the study needs failures too.
_BLOCKS_PX = {
    "bricks": (None, 36, 30, None),
    "floor": (24, None, 36, None),
    "dots": (None, 32, None, None),
    "honeycomb": (None, 30, None, None),
    "weave": (None, None, 36, None),
    "scales": (None, None, 32, None),
    "windows": (28, 36, None, None),
    "trellis": (None, 30, 36, None),
    "tartan": (28, 36, None, None),
    "parquet": (None, 32, 40, None),
    "pebbles": (None, None, None, None),
}
_PRACTICE = {("rings", "near-regular"): None, ("crosses", "patch-based"): 30}
_DEFECT_RADIUS_PX = 40
_MOST_DEFECTS = 4


def write_texture_set(folder: Path) -> None:
    """Write the set, with a `defects.csv` of the places where each synthesis is most broken."""
    blocks = {
        (name, method): block
        for name, sizes in _BLOCKS_PX.items()
        for method, block in zip(METHODS, sizes, strict=True)
    } | _PRACTICE
    inputs = {
        name: draw_pattern(name, _INPUT_PX, np.random.default_rng(i))
        for i, name in enumerate(PATTERNS)
    }
    pairs = [(name, method, (name, method) in _PRACTICE) for name, method in blocks]
    results = workers(len(pairs))(
        delayed(_synthesize)(name, inputs[name], method, block, seed)
        for seed, ((name, method), block) in enumerate(blocks.items())
    )
    defects: list[tuple[object, ...]] = []

    def pictures() -> Iterator[np.ndarray]:
        for pair, (picture, found) in zip(pairs, results, strict=True):
            defects.extend((synthesis_name(*pair), *defect) for defect in found)
            yield picture

    write_pairs(inputs, pairs, pictures(), folder)
    write_csv(pd.DataFrame(defects, columns=COLUMNS), folder / DEFECTS)


def _synthesize(
    name: str, picture: np.ndarray, method: str, block_px: int | None, seed: int
) -> tuple[np.ndarray, list[tuple[int, int, int, float]]]:
    canvas = grow(picture, method, _OUTPUT_PX, block_px, np.random.default_rng(seed))
    lattice = PATTERNS[name].lattice
    return canvas.picture(), _slips(canvas.shift, np.array(lattice)) if lattice else []


def _slips(shift: np.ndarray, basis: np.ndarray) -> list[tuple[int, int, int, float]]:
    """Discs (x, y, radius, strength) where neighbouring pieces are out of step with the lattice.

    This comes from where the pieces were cut and the pattern's true lattice, not from the picture,
    so the simulated participant who looks there owes nothing to the features that models use.
    """
    step = 4
    phases = np.exp(2j * np.pi * shift[::step, ::step, ::-1] @ np.linalg.inv(basis))
    agreement = abs(ndimage.gaussian_filter(phases, (4, 4, 0))).min(axis=2)
    broken = ndimage.uniform_filter(1 - agreement, 2 * _DEFECT_RADIUS_PX // step)
    rows, columns = np.indices(broken.shape) * step
    discs: list[tuple[int, int, int, float]] = []
    while len(discs) < _MOST_DEFECTS and broken.max() > 0.05:
        x, y = int(columns.flat[broken.argmax()]), int(rows.flat[broken.argmax()])
        discs.append((x, y, _DEFECT_RADIUS_PX, round(float(broken.max()), 2)))
        broken[np.hypot(columns - x, rows - y) < 2 * _DEFECT_RADIUS_PX] = 0
    return discs
