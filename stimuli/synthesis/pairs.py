"""From a folder of textures to a stimulus set for `textures`."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed
from PIL import Image, ImageOps

from gazerig.session.errors import GazerigError
from gazerig.session.progress import progress
from gazerig.stimuli.lattice import find_lattice
from gazerig.stimuli.pictures import SUFFIXES, load_picture
from gazerig.stimuli.sets import StimulusSet, load_stimuli
from gazerig.stimuli.synthesis.methods import METHODS, MIN_INPUT_PX, check_options, synthesize
from gazerig.stimuli.writing import (
    Paths,
    Row,
    find_sources,
    new_set,
    save_contact_sheets,
    save_manifest,
    save_png,
)

_PREVIEW_PX = 384
logger = logging.getLogger(__name__)


def synthesize_textures(
    textures: Paths,
    out: Path | str,
    *,
    practice: Paths = (),
    methods: Sequence[str] = METHODS,
    input_px: int = 256,
    size_px: int = 512,
    crop: float = 1.0,
    block_px: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> StimulusSet:
    """Synthesize each texture by each method, and write the pairs as a set in `out`.

    `textures` and `practice` are pictures, or folders of them. The input is a picture's central
    square, `crop` (0-1) of its shorter side wide, scaled to `input_px` and saved as
    `inputs/<name>.png`. Each synthesis is `<name>_<method>.png`, `size_px` square; it depends on
    the seed and its own name, not on the other textures. For `block_px` see `synthesize`. The set
    appears whole or not at all, and replaces one already in `out` only with `overwrite`.
    """
    methods = list(dict.fromkeys(methods))
    check_options(methods, input_px, size_px, block_px, seed)
    if not 0 < crop <= 1:
        raise GazerigError(f"The crop is {crop:g}. Give a share above 0 and up to 1.")
    sources = find_sources(textures, practice, SUFFIXES, out=out)
    with new_set(out, overwrite=overwrite, sources=[path for _, path, _ in sources]) as folder:
        inputs = {
            name: _input(path, input_px, crop) for name, path, _ in progress(sources, "Reading")
        }
        for name, path, _ in sources:
            if "near-regular" in methods and not find_lattice(inputs[name]):
                logger.warning(
                    "%s has no lattice, so near-regular tiles it on a square grid.", path
                )
        pairs = [(name, method, practised) for name, _, practised in sources for method in methods]
        pictures = workers(len(pairs))(
            delayed(synthesize)(
                inputs[name],
                method,
                size_px=size_px,
                block_px=block_px,
                seed=zlib.crc32(f"{seed} {name} {method}".encode()),
            )
            for name, method, _ in pairs
        )
        write_pairs(inputs, pairs, pictures, folder)
    return load_stimuli(out)


def workers(jobs: int) -> Parallel:
    """Processes use the cores fully, but are worth starting only for more than a few syntheses."""
    kind = "processes" if jobs > 8 else "threads"
    return Parallel(n_jobs=min(cpu_count(), jobs), prefer=kind, return_as="generator")


def synthesis_name(name: str, method: str, practice: bool) -> str:
    return f"{'practice/' * practice}{name}_{method}.png"


def write_pairs(
    inputs: Mapping[str, np.ndarray],
    pairs: Sequence[tuple[str, str, bool]],
    pictures: Iterable[np.ndarray],
    folder: Path,
) -> None:
    """Write a set from its inputs and a picture for each (input's name, method, is practice)."""
    rows: list[Row] = []
    sheet: dict[str, dict[str, Image.Image]] = {}
    for (name, method, practice), picture in zip(
        pairs, progress(pictures, "Synthesizing", total=len(pairs)), strict=True
    ):
        stimulus, source = synthesis_name(name, method, practice), f"inputs/{name}.png"
        scale = _PREVIEW_PX / max(len(picture), len(inputs[name]))
        if name not in sheet:
            save_png(inputs[name], folder, source)
            sheet[name] = {source: ImageOps.scale(Image.fromarray(inputs[name]), scale)}
        save_png(picture, folder, stimulus)
        sheet[name][stimulus] = ImageOps.scale(Image.fromarray(picture), scale)
        rows.append({"stimulus": stimulus, "input": source, "method": method, "practice": practice})
    save_manifest(rows, folder)
    save_contact_sheets(list(sheet.values()), folder)


def _input(path: Path, input_px: int, crop: float) -> np.ndarray:
    image = Image.fromarray(load_picture(path))
    side = round(min(image.size) * crop)
    if side < MIN_INPUT_PX:
        raise GazerigError(
            f"{path} gives an input only {side} px wide. Use at least {MIN_INPUT_PX} px."
        )
    if side < input_px:
        logger.warning(
            "%s is enlarged from %d to %d px, which blurs it. --input-px sets the size.",
            *(path, side, input_px),
        )
    left, top = ((length - side) // 2 for length in image.size)
    square = image.crop((left, top, left + side, top + side))
    return np.asarray(square.resize((input_px, input_px), Image.Resampling.LANCZOS))
