"""A 3D model as the flat arrays that the rasteriser reads."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazerig.stimuli.render.normals import corner_normals, point_spacing_and_normals
from gazerig.stimuli.render.strays import without_strays

# sRGB of a model that has no colour: a pale plaster that stands out from the grey.
PLASTER = (226, 214, 192)
REPEAT, CLAMP, MIRROR = 0, 1, 2
# `Part.cutoff` for a surface that ignores alpha, and for one that is see-through in proportion.
OPAQUE, BLEND = 0.0, -1.0
UP_AXES = ("x", "y", "z", "-x", "-y", "-z")
logger = logging.getLogger(__name__)


@dataclass
class Part:
    """Triangles of one material, or points if `faces` is None.

    `colours` is linear RGBA in 0-1, one for the part or one per vertex, and multiplies `texture`
    (uint8 sRGB with alpha). `uv` starts at the texture's top left. Alpha below `cutoff` is a hole.
    """

    positions: np.ndarray
    faces: np.ndarray | None
    colours: np.ndarray
    normals: np.ndarray | None = None
    uv: np.ndarray | None = None
    texture: np.ndarray | None = None
    wrap: tuple[int, int] = (REPEAT, REPEAT)
    cutoff: float = OPAQUE


class Model(NamedTuple):
    """All parts merged, with y up, centred, and scaled so that the longest side is 2.

    A point is a face whose three corners are one vertex; only points have a radius. `materials`
    has a row per part: its texture's start in `texels`, width (0 if none), height and two wraps.
    """

    positions: np.ndarray
    radii: np.ndarray
    colours: np.ndarray
    uv: np.ndarray
    faces: np.ndarray
    normals: np.ndarray
    part_of_face: np.ndarray
    materials: np.ndarray
    cutoffs: np.ndarray
    texels: np.ndarray


def to_linear(srgb: np.ndarray | Sequence[float]) -> np.ndarray:
    """sRGB levels (0-255) as linear light (0-1). A fourth channel is alpha, and is only scaled."""
    level = np.clip(srgb, 0, 255).astype(np.float32) / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    alpha = level[..., 3:] if level.shape[-1] == 4 else np.ones_like(level[..., :1])
    return np.concatenate([light[..., :3], alpha], axis=-1)


def as_levels(colours: np.ndarray) -> np.ndarray:
    """Colours on a scale of 0-1, 0-255 or 0-65535, told apart by the brightest, as 0-255."""
    brightest = np.nanmax(colours, initial=0)
    return colours * (255 if brightest <= 1.001 else 1 if brightest < 256 else 255 / 65535)


def build_model(parts: Sequence[Part], *, up: str = "y", name: str = "The model") -> Model:
    """Merge parts, turning the axis `up` (one of `UP_AXES`) to the vertical.

    Raises ValueError if they hold nothing that can be drawn.
    """
    parts = [part for part in map(_drawable, parts) if len(part.positions)]
    if not parts:
        raise ValueError("it holds no triangles or points")
    parts, strays = without_strays(parts)
    if strays:
        logger.warning("%s: stray vertices far from the rest are left out (%d).", name, strays)
        parts = [part for part in map(_drawable, parts) if len(part.positions)]
    turn = _upright(up)
    # Surveyed coordinates are large: centre them before they are cut to 32 bits.
    positions = np.concatenate([part.positions for part in parts], dtype=float) @ turn.T
    low, high = np.array([(axis.min(), axis.max()) for axis in positions.T]).T
    if (high == low).all():
        raise ValueError("all its vertices are in one place")
    positions = ((positions - (low + high) / 2) * (2 / (high - low).max())).astype(np.float32)

    radii, uv = np.zeros(len(positions), np.float32), np.zeros((len(positions), 2), np.float32)
    colours = np.empty((len(positions), 4), np.float32)
    faces, normals, materials, texels = [], [], [], [np.zeros((1, 4), np.uint8)]
    start, texture_starts = 0, {}
    for part in parts:
        own = slice(start, start + len(part.positions))
        given = None if part.normals is None else (part.normals @ turn.T).astype(np.float32)
        if part.faces is None:
            radii[own], estimated = point_spacing_and_normals(positions[own])
            corners = np.arange(len(part.positions)).repeat(3).reshape(-1, 3)
            normals.append((estimated if given is None else given)[corners])
        else:
            corners = part.faces
            normals.append(corner_normals(positions[own], corners, given))
        faces.append(corners + start)
        colours[own], material = part.colours, [0, 0, 0, *part.wrap]
        if part.texture is not None and part.uv is not None:
            if id(part.texture) not in texture_starts:
                texture_starts[id(part.texture)] = sum(map(len, texels))
                texels.append(part.texture.reshape(-1, 4))
            uv[own] = np.nan_to_num(part.uv).clip(-1e6, 1e6)
            material = [texture_starts[id(part.texture)], *part.texture.shape[1::-1], *part.wrap]
        materials.append(material)
        start = own.stop
    return Model(
        positions,
        radii,
        np.nan_to_num(colours).clip(0, 1),
        uv,
        np.concatenate(faces).astype(np.uint32),
        np.concatenate(normals),
        np.repeat(np.arange(len(parts), dtype=np.uint32), [len(each) for each in faces]),
        np.array(materials, np.int64),
        np.array([part.cutoff for part in parts], np.float32),
        np.concatenate(texels),
    )


def _drawable(part: Part) -> Part:
    """The part without vertices that are unused or not finite, which would upset the framing."""
    count = len(part.positions)
    per_vertex = [part.colours if part.colours.ndim == 2 else None, part.normals, part.uv]
    if any(values is not None and len(values) != count for values in per_vertex):
        raise ValueError("its colours, normals or texture coordinates do not match its vertices")
    keep, faces = np.isfinite(part.positions).all(axis=1), part.faces
    if faces is not None:
        if faces.size and not 0 <= faces.min() <= faces.max() < count:
            raise ValueError("a face names a vertex that does not exist")
        faces = faces if keep.all() else faces[keep[faces].all(axis=1)]
        keep = np.bincount(faces.ravel(), minlength=count) > 0
        faces = (np.cumsum(keep, dtype=np.int32) - 1)[faces]
    colours, normals, uv = (None if values is None else values[keep] for values in per_vertex)
    if normals is not None and not (np.isfinite(normals).all() and normals.any()):
        normals = None
    colours = part.colours if colours is None else colours
    return Part(
        part.positions[keep], faces, colours, normals, uv, part.texture, part.wrap, part.cutoff
    )


def _upright(up: str) -> np.ndarray:
    """The rotation that takes `up` to +y. A z-up model's front (-y) comes to face the camera."""
    vertical = np.eye(3)["xyz".index(up[-1])] * (-1 if up[0] == "-" else 1)
    right = np.array((0, -vertical[0], 0) if up[-1] == "x" else (1, 0, 0))
    return np.array([right, vertical, np.cross(right, vertical)], float)
