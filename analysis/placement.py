"""Which picture each trial showed, where it lay on the screen, and gaze in its own pixels."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from gazerig.analysis.wording import count, some
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen
from gazerig.stimuli.pictures import file_hash, picture_size
from gazerig.stimuli.sets import Stimulus, StimulusSet, load_stimuli

PLACE = ["left_px", "top_px", "width_px", "height_px"]
INPUT_PLACE = [f"input_{name}" for name in PLACE]
_HASHES = {"stimulus_sha256": "picture", "mask_sha256": "mask", "input_sha256": "input texture"}


@dataclass(frozen=True)
class File:
    """A picture or mask on disk, as it was when the analysis began."""

    path: Path
    sha256: str


@dataclass(frozen=True)
class Picture:
    """What was shown under one name. Sizes are (width, height); `place` is as `PLACE`."""

    name: str
    size_px: tuple[int, int]
    place: tuple[float, ...]
    file: File | None = None
    mask: File | None = None
    input: File | None = None
    input_size_px: tuple[float, ...] = (np.nan, np.nan)
    object: str = ""
    view: str = ""


def find_stimuli(
    given: Path | str | None, recorded: Iterable[str], notes: list[str]
) -> StimulusSet | None:
    """The set in `given`, else in the folders that the sessions name and that still exist."""
    if given is not None:
        return load_stimuli(Path(given).resolve())
    folders = [Path(folder) for folder in sorted(set(recorded) - {""})]
    sets = [load_stimuli(folder) for folder in folders if folder.is_dir()]
    if not sets:
        if folders:
            notes.append(f"The stimulus folder {folders[0]} is not there. Name it with --stimuli.")
        return None
    merged = {name: it for found in reversed(sets) for name, it in found.by_name.items()}
    return StimulusSet(sets[0].folder, merged)


def place_pictures(
    trials: pd.DataFrame, stimuli: StimulusSet | None, screen: Screen, notes: list[str]
) -> dict[str, Picture]:
    """Match `trials` to their files, and fill in their names, sizes and places in place.

    Anything that would pool unlike pictures, or use a wrong mask, raises `GazerigError`.
    """
    if stimuli is not None:
        check_masks(stimuli)
        trials["stimulus"] = trials["stimulus"].map(
            match_names(trials["stimulus"].unique(), stimuli)
        )
    pictures, absent = {}, []
    centred: list[str] = []
    filling: list[str] = []
    stretched: list[str] = []
    place = trials[PLACE].to_numpy()
    size = trials[["picture_width_px", "picture_height_px"]].to_numpy()
    for name, rows in trials.groupby("stimulus").indices.items():
        shown = trials.iloc[rows]
        stimulus = stimuli.by_name.get(name) if stimuli else None
        file, mask, left = _files(name, shown, stimulus, stimuli)
        unplaced = np.isnan(place[rows]).any()
        own = (
            picture_size(file.path) if file else _known(size[rows], place[rows, 2:], screen.size_px)
        )
        if mask and picture_size(mask.path) != own:
            raise GazerigError(f"{mask.path} is not the size of {name}. Make the mask again.")
        extent = np.where(place[rows, 2:] > 0, place[rows, 2:], own)
        corner = np.where(np.isnan(place[rows, :2]), (screen.size_px - extent) / 2, place[rows, :2])
        place[rows], size[rows] = np.hstack([corner, extent]), own
        if not name:
            continue
        _check_sizes(name, shown["session"], extent, shown["included"].to_numpy())
        absent += [name] * (file is None)
        stretched += [name] * bool(abs(extent[0, 0] / extent[0, 1] * own[1] / own[0] - 1) > 0.05)
        (centred if file else filling).extend([name] * int(unplaced))
        counted = rows[shown["included"].to_numpy()]
        pictures[name] = Picture(
            name,
            own,
            tuple(place[counted[0] if len(counted) else rows[0]].tolist()),
            file,
            mask,
            left,
            picture_size(left.path) if left else _input_size(shown.iloc[0], extent[0, 0] / own[0]),
            object=(stimulus.object if stimulus else "") or shown["object"].iloc[0],
            view=(stimulus.view if stimulus else "") or shown["view"].iloc[0],
        )
    trials[PLACE], trials[["picture_width_px", "picture_height_px"]] = place, size
    trials["scale"] = place[:, 2] / size[:, 0]
    no_vac = ", and there is no VAC" * any(picture.mask for picture in pictures.values())
    for names, remark in (
        (
            absent,
            f"No file was found for {{}}, so maps and replays have a plain background{no_vac}.",
        ),
        (stretched, "The file of {} has another shape than was shown. Is it the right one?"),
        (
            centred,
            "The sessions give no place for {}. Each is taken to be centred at its own size.",
        ),
        (filling, "With no file and no place, the maps of {} cover the whole screen."),
    ):
        if names:
            notes.append(remark.format(f"{count(len(names), 'picture')} ({some(names)})"))
    return pictures


def to_picture(
    fixations: pd.DataFrame, trials: pd.DataFrame, pictures: dict[str, Picture]
) -> dict[str, np.ndarray]:
    """`panel`, `picture_x_px` and `picture_y_px` for fixations whose `row` indexes `trials`.

    The panel is `picture`, or `synthesis` or `input` in a pair, or empty when gaze was on neither.
    Pixels are the input's on the input, and the stimulus's everywhere else.
    """
    row, gaze = fixations["row"].to_numpy(), fixations[["x_px", "y_px"]].to_numpy()

    def share(columns: list[str]) -> tuple[np.ndarray, np.ndarray]:
        box = trials[columns].to_numpy()[row]
        part = (gaze - box[:, :2]) / np.where(box[:, 2:] > 0, box[:, 2:], np.nan)
        return part, ((part >= 0) & (part < 1)).all(axis=1)

    (main, on_main), (left, on_input) = share(PLACE), share(INPUT_PLACE)
    size = trials[["picture_width_px", "picture_height_px"]].to_numpy()[row]
    inputs = [pictures[it].input_size_px if it else (np.nan, np.nan) for it in trials["stimulus"]]
    pixels = np.where(on_input[:, None], left * np.reshape(inputs, (-1, 2))[row], main * size)
    paired = trials["input_width_px"].to_numpy()[row] > 0
    panel = np.select([on_input, on_main & paired, on_main], [1, 2, 3])
    return {
        "panel": np.array(["", "input", "synthesis", "picture"], object)[panel],
        "picture_x_px": pixels[:, 0],
        "picture_y_px": pixels[:, 1],
    }


def match_names(shown: Iterable[str], stimuli: StimulusSet) -> dict[str, str]:
    """Other software writes a name with its folder, in another case, or with no suffix."""

    def plain(name: str) -> str:
        return unicodedata.normalize("NFC", PureWindowsPath(name).name).casefold()

    alike: dict[str, set[str]] = {}
    for name in stimuli.by_name:
        for key in (plain(name), plain(name).rpartition(".")[0]):
            alike.setdefault(key, set()).add(name)
    folders: dict[str, set[str]] = {}
    for name in shown:
        folders.setdefault(plain(name), set()).add(str(PureWindowsPath(name).parent).casefold())
    names = {}
    for name in shown:
        # a/1.png and b/1.png are two pictures, whatever the set holds.
        matches = alike.get(plain(name), set()) if len(folders[plain(name)]) == 1 else set()
        names[name] = min(matches) if name not in stimuli and len(matches) == 1 else name
    return names


def check_masks(stimuli: StimulusSet) -> None:
    bare = [stimulus.name for stimulus in stimuli.main if stimulus.mask is None]
    if 0 < len(bare) < len(stimuli.main):
        raise GazerigError(
            f"In {stimuli.folder} the mask of {some(bare)} is missing, while other pictures have "
            "one. VAC needs a <name>.mask.png for every picture or for none."
        )


def _files(
    name: str, shown: pd.DataFrame, stimulus: Stimulus | None, stimuli: StimulusSet | None
) -> list[File | None]:
    """The picture, its mask and its input, each checked against the hash in the sessions."""
    paths = (stimulus.path, stimulus.mask, stimulus.input_path) if stimulus else (None,) * 3
    files = [File(path, file_hash(path)) if path else None for path in paths]
    for (column, kind), file in zip(_HASHES.items(), files, strict=True):
        recorded = dict(zip(shown[column], shown["session"], strict=True))
        recorded.pop("", None)
        if len(recorded) > 1:
            raise GazerigError(
                f"{' and '.join(list(recorded.values())[:2])} recorded a different {kind} under "
                f"the one name {name}. Analyse those sessions separately, each with its --stimuli."
            )
        for sha256, session in recorded.items():
            if file and file.sha256 != sha256:
                raise GazerigError(
                    f"The {kind} {file.path} has changed since {session} was recorded. Restore "
                    "it, or name the original set with --stimuli."
                )
            needed = shown["included"].any() and (stimuli is not None or kind == "mask")
            if file is None and needed:
                where = f" from {stimuli.folder}" if stimuli else ""
                raise GazerigError(
                    f"{session} recorded the {kind} of {name}, which is now missing{where}. "
                    "Restore it, or name the set's folder with --stimuli."
                )
    return files


def _check_sizes(name: str, sessions: pd.Series, extent: np.ndarray, counted: np.ndarray) -> None:
    sizes, who = extent[counted], sessions.to_numpy()[counted]
    if len(sizes) and (odd := np.abs(sizes / sizes[0] - 1).max(axis=1) > 0.02).any():
        first, other = (f"{width:g}x{height:g}" for width, height in (sizes[0], sizes[odd][0]))
        raise GazerigError(
            f"{name} was shown at {first} px in {who[0]} but at {other} px in {who[odd][0]}, so "
            "the two cannot share a map. Analyse those sessions separately."
        )


def _known(*choices: np.ndarray | tuple[int, int]) -> tuple[int, int]:
    """The first complete (width, height) among the rows of `choices`."""
    rows = np.vstack(choices)
    width, height = rows[(rows >= 1).all(axis=1)][0]
    return round(width), round(height)


def _input_size(trial: pd.Series, scale: float) -> tuple[float, float]:
    return float(trial["input_width_px"] / scale), float(trial["input_height_px"] / scale)
