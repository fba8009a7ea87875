"""From a folder of 3D models to a stimulus set for `views3d`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from joblib import cpu_count
from PIL import Image

from gazerig.session.errors import GazerigError
from gazerig.session.progress import progress
from gazerig.stimuli.render.camera import VIEWS_DEG, Framing, camera_distance, render_view
from gazerig.stimuli.render.loading import READERS, load_model
from gazerig.stimuli.render.model import UP_AXES, Model
from gazerig.stimuli.sets import MASK_SUFFIX, StimulusSet, load_stimuli
from gazerig.stimuli.writing import (
    Paths,
    Row,
    find_sources,
    new_set,
    save_contact_sheets,
    save_manifest,
    save_png,
)

_PREVIEW_PX = 480
# Of the square that a model could fill. A pencil covers more.
_SPECK = 0.003
logger = logging.getLogger(__name__)


def render_views(
    meshes: Paths,
    out: Path | str,
    *,
    practice: Paths = (),
    up: str = "y",
    up_for: Mapping[str, str] | None = None,
    framing: Framing | None = None,
    allow_missing_textures: bool = False,
    overwrite: bool = False,
) -> StimulusSet:
    """Render each model from four cameras on its equator, and write the views as a set in `out`.

    `meshes` and `practice` are glTF, GLB, OBJ, PLY or STL files, or folders of them. `up` is the
    files' vertical axis: x, y, z, -x, -y or -z; `up_for` gives the exceptions, by model or file
    name. Each view is `<name>_<degrees>.png` with its `.mask.png`; `stimuli.csv` and contact sheets
    in `_preview/` come with them. The set appears whole or not at all, and replaces one already in
    `out` only with `overwrite`.
    """
    load = partial(load_model, allow_missing_textures=allow_missing_textures)
    sources = find_sources(meshes, practice, READERS, out=out)
    framing = framing or Framing()
    axes = _up_axes(sources, up, up_for or {})
    models = [
        (name, partial(load, path, up=axes[name]), framing, flag) for name, path, flag in sources
    ]
    with new_set(out, overwrite=overwrite, sources=[path for _, path, _ in sources]) as folder:
        write_views(models, folder)
    return load_stimuli(out)


def _up_axes(
    sources: Sequence[tuple[str, Path, bool]], up: str, up_for: Mapping[str, str]
) -> dict[str, str]:
    for axis in (up, *up_for.values()):
        if axis.lower() not in UP_AXES:
            raise GazerigError(f"The up axis is {axis!r}. Give one of {', '.join(UP_AXES)}.")
    axes = {name: up.lower() for name, _, _ in sources}
    for typed, axis in up_for.items():
        meant = [
            name
            for name, path, _ in sources
            if typed.casefold() in map(str.casefold, (name, path.stem, path.name))
        ]
        if not meant:
            raise GazerigError(f"No model is called {typed!r}. Choose from {', '.join(axes)}.")
        axes |= dict.fromkeys(meant, axis.lower())
    return axes


def write_views(
    models: Sequence[tuple[str, Callable[[], Model], Framing, bool]], folder: Path
) -> None:
    """Write a set from (name, function that gives the model, framing, is practice) entries."""

    def shoot(
        name: str, model: Model, framing: Framing, distance: float, practice: bool, view: int
    ) -> tuple[Row, Image.Image, int]:
        picture, mask = render_view(model, framing, distance, view)
        stem = f"{'practice/' * practice}{name}_{view:03}"
        if not mask.any():
            raise GazerigError(
                f"Nothing of {name} shows from {view} degrees: it is flat and edge-on, or "
                "transparent. Turn it with --azimuth or --up, or leave it out."
            )
        save_png(picture, folder, f"{stem}.png")
        save_png(mask, folder, stem + MASK_SUFFIX)
        row = {"stimulus": f"{stem}.png", "object": name, "view": view, "practice": practice}
        small = Image.fromarray(picture).reduce(-(-max(framing.size_px) // _PREVIEW_PX))
        return row, small, int(mask.sum())

    rows: list[Row] = []
    sheet = []
    # The compiled loops and the PNG encoder release the GIL.
    with ThreadPoolExecutor(min(cpu_count(), len(VIEWS_DEG))) as pool:
        for name, load, framing, practice in progress(models, "Rendering"):
            model = load()
            camera = partial(shoot, name, model, framing, camera_distance(model, framing), practice)
            shots = list(pool.map(camera, VIEWS_DEG))
            room = (framing.fill * min(framing.size_px)) ** 2
            if max(area for *_, area in shots) < _SPECK * room:
                logger.warning(
                    "%s is only a speck in every view. Remove any parts far from the rest.", name
                )
            rows += [row for row, *_ in shots]
            sheet.append({str(row["stimulus"]): small for row, small, _ in shots})
    save_manifest(rows, folder)
    save_contact_sheets(sheet, folder)
