"""A user's own saliency maps, from a folder."""

import logging
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np

from gazerig.analysis.saliency.grids import resize
from gazerig.analysis.wording import some
from gazerig.session.errors import GazerigError
from gazerig.stimuli.pictures import MAX_PIXELS, SUFFIXES, load_picture, open_picture

log = logging.getLogger(__name__)


def find_maps(folder: Path, pictures: list[str]) -> dict[str, Path]:
    """For each picture, the file in `folder` with its stem; an array wins over an image."""
    files = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in {".npy", *SUFFIXES}:
            files[_key(path.relative_to(folder).with_suffix("").as_posix())].append(path)
    found = {}
    for name in pictures:
        matches = files[_key(name)] or files[_key(name.rpartition(".")[0])]
        matches = [path for path in matches if path.suffix.lower() == ".npy"] or matches
        if len(matches) > 1:
            raise GazerigError(f"{some(matches)} could each be the map of {name}. Keep one.")
        if matches:
            found[name] = matches[0]
    if missing := [name for name in pictures if name not in found]:
        raise GazerigError(
            f"{folder} has no map for {some(missing)}. Give each picture a .npy array or a grey "
            "image with the same name before the suffix."
        )
    return found


def load_map(path: Path, shape: tuple[int, int]) -> np.ndarray:
    """The map in `path`, resized to (height, width) `shape`. Zero stays zero."""
    values = _array(path) if path.suffix.lower() == ".npy" else _image(path)
    if not np.isfinite(values).all() or values.min() < 0 or not values.any():
        raise GazerigError(
            f"The map {path} runs from {values.min():g} to {values.max():g}. Give finite values, "
            "none negative and not all zero; for a log density, save its exponential."
        )
    if values.shape == shape[::-1] != shape:
        raise GazerigError(f"The map {path} is turned on its side. Save it as (height, width).")
    height, width = values.shape
    # Networks often give a square for a picture of any shape.
    if abs(width / height * shape[0] / shape[1] - 1) > 0.05 and width != height:
        log.warning(
            "The map %s is %dx%d, and is stretched over its %dx%d picture. Should it be cropped?",
            *(path, width, height, *shape[::-1]),
        )
    return resize(values / values.max(), shape)


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _array(path: Path) -> np.ndarray:
    try:
        values = np.lib.format.open_memmap(path, "r").squeeze()
    except (ValueError, EOFError) as error:
        raise GazerigError(f"{path} is not an array of numbers ({error}). Save it again.") from None
    if values.ndim != 2 or values.dtype.kind not in "biuf" or not 0 < values.size <= MAX_PIXELS:
        raise GazerigError(
            f"The map {path} is {values.dtype} of shape {values.shape}. Save real numbers shaped "
            f"(height, width), at most {MAX_PIXELS // 10**6} million."
        )
    return np.array(values, float)


def _image(path: Path) -> np.ndarray:
    with open_picture(path) as image:
        # Eight bits would flatten a deep map that uses only part of its range.
        if image.mode[0] in "IF":
            return np.asarray(image, float)
    rgb = load_picture(path, background=(0, 0, 0))
    # JPEG leaves a little colour in a grey picture.
    if np.ptp(rgb, axis=2).max() > 16:
        raise GazerigError(
            f"The map {path} is in colour, so its values cannot be read back. Save it in grey, or "
            "as a .npy array."
        )
    return rgb.mean(axis=2)
