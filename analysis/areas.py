"""Areas of interest: dwell in each, and transitions between them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gazerig.analysis.maps import fixated_pixels
from gazerig.session.errors import GazerigError
from gazerig.session.tables import read_table
from gazerig.stimuli.pictures import load_mask

ELSEWHERE = "elsewhere"
TRIAL = ["participant", "trial", "stimulus"]
_BOX = ["left_px", "top_px", "width_px", "height_px"]
_ALIASES = {
    **dict.fromkeys(["picture", "image", "file"], "stimulus"),
    **dict.fromkeys(["aoi", "name", "label"], "area"),
    **{name.removesuffix("_px"): name for name in _BOX},
}
_SHAPES = {"": False, "rectangle": False, "rect": False, "ellipse": True, "circle": True}


@dataclass(frozen=True)
class Area:
    """A user's area, in the picture's own pixels. With no `stimulus` it is on every picture."""

    name: str
    stimulus: str
    box: tuple[float, ...]
    ellipse: bool = False
    mask: Path | None = None

    def test(self, x: NDArray, y: NDArray, size_px: tuple[int, int]) -> tuple[NDArray, float]:
        """Which points lie in the area, and its size in pixels."""
        if self.mask is not None:
            mask = load_mask(self.mask)
            if mask.shape[::-1] != size_px:
                raise GazerigError(
                    f"The area mask {self.mask} is not the size of its picture, "
                    f"{size_px[0]}x{size_px[1]} px. Draw it on a copy of the picture."
                )
            return on_mask(mask, x, y), float(mask.sum())
        left, top, width, height = self.box
        u, v = (x - left) / width, (y - top) / height
        if self.ellipse:
            return np.hypot(u - 0.5, v - 0.5) <= 0.5, np.pi / 4 * width * height
        return (u >= 0) & (u < 1) & (v >= 0) & (v < 1), width * height


def on_mask(mask: NDArray[np.bool_], x_px: NDArray, y_px: NDArray) -> NDArray[np.bool_]:
    """Whether each point lies on a true pixel of `mask`."""
    rows, columns, inside = fixated_pixels(x_px, y_px, mask.shape)
    inside[inside] = mask[rows, columns]
    return inside


def load_areas(path: Path, stimuli: Collection[str]) -> list[Area]:
    """Read a table of areas whose `stimulus` cells name some of `stimuli` (or their stems)."""
    table = read_table(path, required=["area"], aliases=_ALIASES, numeric=_BOX, line_index=True)
    names = {key.casefold(): name for name in stimuli for key in (Path(name).stem, name)}
    areas = []
    for line, row in table.to_dict("index").items():
        stimulus, shape, mask = (row.get(key, "") for key in ("stimulus", "shape", "mask"))
        box = tuple(row.get(key, np.nan) for key in _BOX)
        for wrong, problem in (
            (row["area"] in ("", ELSEWHERE), f"give the area a name, other than {ELSEWHERE!r}"),
            (shape.lower() not in _SHAPES, f"the shape is {shape!r}. Write rectangle or ellipse"),
            (
                stimulus and stimulus.casefold() not in names,
                f"no session showed {stimulus!r}. Correct the name, or remove the row",
            ),
            (
                not mask and not (np.isfinite(box).all() and min(box[2:]) > 0),
                f"give {', '.join(_BOX)} (the last two above 0), or a mask",
            ),
        ):
            if wrong:
                raise GazerigError(f"{path}, line {line}: {problem}.")
        shown = names[stimulus.casefold()] if stimulus else ""
        mask_path = path.parent / mask.replace("\\", "/") if mask else None
        areas.append(Area(row["area"], shown, box, _SHAPES[shape.lower()], mask_path))
    if not areas:
        raise GazerigError(f"{path} lists no areas. Add a row for each.")
    return areas


def own_areas(areas: list[Area], fixations: pd.DataFrame, size_px: tuple[int, int]) -> dict:
    """For one picture's areas and fixations: which fixations are in each, smallest area first.

    Rows with the same name make one area.
    """
    off = (fixations["panel"] == "input").to_numpy()
    x, y = (np.where(off, np.nan, fixations[key]) for key in ("picture_x_px", "picture_y_px"))
    hits: dict[str, NDArray] = {}
    sizes: dict[str, float] = {}
    for area in areas:
        inside, size = area.test(x, y, size_px)
        hits[area.name] = hits.get(area.name, False) | inside
        sizes[area.name] = sizes.get(area.name, 0) + size
    return {name: hits[name] for name in sorted(hits, key=sizes.__getitem__)}


def measure_areas(
    hits: Mapping[str, NDArray], fixations: pd.DataFrame, trials: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Dwell per trial and area, and transitions per trial, for one set of areas.

    `hits` says for each area which of `fixations` (in order of time, with `row` a label of
    `trials`) lie in it; `ELSEWHERE` takes the rest. Where areas overlap a fixation adds to the
    dwell of each, and for transitions it belongs to the first.
    """
    names = np.array([*hits, ELSEWHERE], object)
    inside = np.column_stack([*hits.values(), ~np.any(list(hits.values()), axis=0)])
    trial = trials.index.get_indexer(fixations["row"])
    follows = np.diff(trial, prepend=-1) == 0
    duration = fixations["duration_s"].to_numpy()
    latency = fixations["onset_s"].to_numpy() - trials["onset_s"].to_numpy()[trial]

    at, area = np.nonzero(inside)
    cell, cells = trial[at] * len(names) + area, len(trials) * len(names)
    entered = ~(follows[at] & inside[at - 1, area])
    dwell_s = np.bincount(cell, duration[at], cells)
    total_s = np.bincount(trial, duration, len(trials)).repeat(len(names))
    first_s = np.full(cells, np.nan)
    np.fmin.at(first_s, cell, latency[at])
    keys = {key: trials[key].to_numpy() for key in TRIAL}
    dwell = {
        **{key: values.repeat(len(names)) for key, values in keys.items()},
        "area": np.tile(names, len(trials)),
        "fixations": np.bincount(cell, minlength=cells),
        "visits": np.bincount(cell[entered], minlength=cells),
        "dwell_s": dwell_s,
        "dwell_share": dwell_s / np.where(total_s > 0, total_s, np.nan),
        "first_fixation_s": first_s,
    }

    label = inside.argmax(axis=1)
    moved = np.flatnonzero(follows & (np.diff(label, prepend=0) != 0))
    moves = np.column_stack([trial[moved], label[moved - 1], label[moved]])
    moves, counts = np.unique(moves, axis=0, return_counts=True)
    transitions = {
        **{key: values[moves[:, 0]] for key, values in keys.items()},
        "from_area": names[moves[:, 1]],
        "to_area": names[moves[:, 2]],
        "transitions": counts,
    }
    return pd.DataFrame(dwell), pd.DataFrame(transitions)
