"""Texture pairs whose faults are known, for testing the texture models and the simulator."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage

from gazerig.session.errors import GazerigError
from gazerig.session.tables import read_table, write_csv
from gazerig.stimuli.procedural.patterns import PATTERNS, draw_pattern
from gazerig.stimuli.sets import DEFECTS
from gazerig.stimuli.writing import Row, new_set, save_manifest, save_png

COLUMNS = ["stimulus", "x_px", "y_px", "radius_px", "strength"]
_INPUT_PX, _OUTPUT_PX = 256, 512
_RADIUS_PX = (42, 56)
_MOST_DEFECTS = 4


def plant_defects(out: Path | str, *, inputs: int = 11, per_input: int = 4, seed: int = 0) -> Path:
    """Write a set for `textures` whose syntheses are flawless but for defects in known places.

    Each of `inputs` (at most 11) near-regular 256 px textures gets `per_input` 512 px syntheses,
    from one faint defect to four strong ones, and one more pair is for practice. A defect twists
    and buckles the pattern inside a disc and leaves its colours alone. Defects are as likely near
    the edge as in the middle. `defects.csv` lists them: see `load_defects`.
    """
    names = [name for name, pattern in PATTERNS.items() if pattern.lattice]
    if not 1 <= inputs < len(names) or per_input < 1:
        raise GazerigError(
            f"Ask for 1 to {len(names) - 1} inputs and at least 1 synthesis of each."
        )
    rows: list[Row] = []
    defects = []
    with new_set(out) as folder:
        for number, name in enumerate([*names[:inputs], names[-1]]):
            rng, practice = np.random.default_rng([seed, number]), number == inputs
            source = f"inputs/{name}.png"
            save_png(draw_pattern(name, _INPUT_PX, rng), folder, source)
            count = 1 if practice else per_input
            # One level of damage from each equal part of 0-1, so every input spans the range.
            for index, damage in enumerate((rng.permutation(count) + rng.random(count)) / count, 1):
                stimulus = f"{'practice/' * practice}{name}_{index}.png"
                picture = draw_pattern(name, _OUTPUT_PX, rng)
                for x, y, radius in _places(1 + int(damage * _MOST_DEFECTS), rng):
                    strength = round(min(0.2 + 0.8 * damage * rng.uniform(0.9, 1.15), 1), 2)
                    _buckle(picture, x, y, radius, strength, rng)
                    defects.append((stimulus, x, y, radius, strength))
                save_png(picture, folder, stimulus)
                rows.append(
                    {
                        "stimulus": stimulus,
                        "input": source,
                        "method": "planted",
                        "practice": practice,
                    }
                )
        save_manifest(rows, folder)
        write_csv(pd.DataFrame(defects, columns=COLUMNS), folder / DEFECTS)
    return Path(out)


def load_defects(folder: Path | str) -> pd.DataFrame:
    """Return a set's known defects, one a row; no rows if the set has no `defects.csv`.

    `stimulus` is the synthesis's name in the set. `x_px`, `y_px` and `radius_px` give a disc in the
    synthesis's own pixels. `strength` runs from 0 (unseen) to 1 (the structure is destroyed).
    """
    path = Path(folder) / DEFECTS
    if not path.exists():
        return pd.DataFrame(columns=COLUMNS).astype(dict.fromkeys(COLUMNS[1:], float))
    table = read_table(path, required=COLUMNS, numeric=COLUMNS[1:], line_index=True)[COLUMNS]
    valid = table.notna().all(axis=1) & table.strength.between(0, 1) & (table.radius_px > 0)
    if not valid.all():
        raise GazerigError(
            f"{path}, line {valid.idxmin()}: a defect needs a place, a radius above 0 and a "
            "strength from 0 to 1. Correct the row."
        )
    return table.reset_index(drop=True)


def _places(count: int, rng: np.random.Generator) -> list[tuple[int, int, int]]:
    """Discs (x, y, radius) that lie wholly in the picture and do not touch."""
    discs: list[tuple[int, int, int]] = []
    while len(discs) < count:
        radius = int(rng.integers(*_RADIUS_PX))
        x, y = rng.integers(radius, _OUTPUT_PX - radius, 2).tolist()
        if all(np.hypot(x - u, y - v) > radius + r + 10 for u, v, r in discs):
            discs.append((x, y, radius))
    return discs


def _buckle(
    picture: np.ndarray, x: int, y: int, radius: int, strength: float, rng: np.random.Generator
) -> None:
    """Distort the disc in place, most at its centre and not at all at its rim."""
    window = picture[y - radius : y + radius + 1, x - radius : x + radius + 1]
    rows, columns = np.indices(window.shape[:2]) - radius
    place = columns + 1j * rows
    inside = abs(place) < radius
    effect = strength * np.clip(1 - (abs(place) / radius) ** 2, 0, None) ** 1.5
    ripple = ndimage.gaussian_filter(rng.standard_normal((2, *place.shape)), (0, 7, 7), mode="wrap")
    ripple = (ripple[0] + 1j * ripple[1]) / ripple.std()
    source = place * np.exp(1j * rng.choice([-1.3, 1.3]) * effect) + 7 * effect * ripple
    for channel in np.moveaxis(window, 2, 0):
        where = [source.imag[inside] + radius, source.real[inside] + radius]
        channel[inside] = ndimage.map_coordinates(channel, where, mode="nearest")
