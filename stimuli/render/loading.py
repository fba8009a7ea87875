"""Open a model file of any supported kind."""

from __future__ import annotations

import pkgutil
import struct
from pathlib import Path

import numpy as np

from gazerig.session.errors import GazerigError
from gazerig.stimuli.render.assets import Assets
from gazerig.stimuli.render.model import Model, build_model

# By name, so that only an STL file waits for trimesh to be imported.
READERS = {
    ".glb": "gltf:read_gltf",
    ".gltf": "gltf:read_gltf",
    ".obj": "obj:read_obj",
    ".ply": "ply:read_ply",
    ".stl": "stl:read_stl",
}
MAX_BYTES = 10**9


def load_model(path: Path, *, up: str = "y", allow_missing_textures: bool = False) -> Model:
    """Read a file whose suffix is in `READERS`, and stand it on the axis `up`."""
    if path.stat().st_size > MAX_BYTES:
        raise GazerigError(f"{path} is larger than 1 GB. Reduce it to a few million vertices.")
    read = pkgutil.resolve_name(f"gazerig.stimuli.render.{READERS[path.suffix.lower()]}")
    assets = Assets(path)
    try:
        with np.errstate(all="ignore"):  # numbers that are not finite are dealt with later
            model = build_model(read(assets), up=up, name=str(path))
    except (
        ValueError,
        ArithmeticError,
        LookupError,
        TypeError,
        AttributeError,
        StopIteration,
        RecursionError,
        struct.error,
    ) as error:
        cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        raise GazerigError(
            f"{path} is not a readable {path.suffix[1:].upper()} model: {cause[:200]}. "
            "Export it again, or remove it."
        ) from error
    assets.report(allow_missing=allow_missing_textures)
    return model
