"""PLY and STL, parsed by trimesh, with the colour conventions of scanning and CAD programs."""

from __future__ import annotations

import io
import re
from typing import Any

import numpy as np
from trimesh.exchange.ply import load_ply
from trimesh.exchange.stl import load_stl

from gazerig.stimuli.render.assets import Assets
from gazerig.stimuli.render.model import PLASTER, Part, to_linear
from gazerig.stimuli.render.polygons import triangulate


def read_ply(assets: Assets) -> list[Part]:
    """A mesh or a point cloud, coloured by vertex, by face or by the textures its header names."""
    content = assets.model.read_bytes()
    loaded = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
    if "vertices" not in loaded:
        return []
    elements = loaded["metadata"]["_ply_raw"]
    vertex, face = (_properties(elements.get(name)) for name in ("vertex", "face"))
    positions, normals = loaded["vertices"], _stack(vertex, "nx ny nz")
    colours = _colours(vertex)
    lists = face.get("vertex_indices", face.get("vertex_index"))
    if lists is None:
        return [Part(positions, None, to_linear(PLASTER) if colours is None else colours, normals)]

    ragged = lists.dtype == object
    counts = (
        np.array([len(each) for each in lists]) if ragged else np.full(len(lists), lists.shape[1])
    )
    corners = _flat(lists).astype(np.int64)
    triangles, polygon = triangulate(positions[corners], counts)
    header = content[: content.find(b"end_header")].decode("utf-8", "replace")
    pictures = re.findall(r"^comment\s+texturefile\s+(.*\S)", header, re.IGNORECASE | re.MULTILINE)
    uv = _stack(vertex, "s t", "u v", "texture_u texture_v")
    uv = (
        _flat(face["texcoord"]).reshape(-1, 2)
        if "texcoord" in face
        else None
        if uv is None
        else uv[corners]
    )
    face_colours = _colours(face) if colours is None else None
    if face_colours is None and (uv is None or not pictures):
        colours = to_linear(PLASTER) if colours is None else colours
        return [Part(positions, corners[triangles], colours, normals)]

    parts = []
    which = (
        face["texnumber"].ravel()[polygon] if "texnumber" in face else np.zeros(len(polygon), int)
    )
    for number in np.unique(which):
        own = triangles[which == number].ravel()
        part = Part(positions[corners[own]], np.arange(len(own)).reshape(-1, 3), to_linear(PLASTER))
        part.normals = None if normals is None else normals[corners[own]]
        if uv is not None and pictures and (picture := assets.read(pictures[number])):
            part.texture, part.uv = (
                assets.texture(picture, pictures[number]),
                uv[own] * (1, -1) + (0, 1),
            )
        if part.texture is not None:
            part.colours = np.ones(4)
        elif face_colours is not None:
            part.colours = face_colours[polygon[which == number].repeat(3)]
        parts.append(part)
    return parts


def _properties(element: dict[str, Any] | None) -> dict[str, np.ndarray]:
    """An element's columns by name, whether the file was text or binary."""
    if not element or not element["length"]:
        return {}
    data = element["data"]
    columns = {name: np.asarray(data[name]) for name in element["properties"]}
    if any(len(column) != element["length"] for column in columns.values()):
        raise ValueError("the file is cut short")
    return {
        name: column["f1"] if column.dtype.names else column for name, column in columns.items()
    }


def _flat(lists: np.ndarray) -> np.ndarray:
    return np.concatenate(list(lists)) if lists.dtype == object else lists.ravel()


def _stack(columns: dict[str, np.ndarray], *spellings: str) -> np.ndarray | None:
    for names in map(str.split, spellings):
        if all(name in columns for name in names):
            return np.column_stack([columns[name] for name in names])
    return None


def _colours(columns: dict[str, np.ndarray]) -> np.ndarray | None:
    levels = _stack(columns, "red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue")
    if levels is None:
        return None
    white = (
        1
        if levels.dtype.kind == "f" and levels.max() <= 1.001
        else 255
        if levels.max() < 256
        else 65535
    )
    return to_linear(levels * np.float32(255 / white))


def read_stl(assets: Assets) -> list[Part]:
    """Triangles, with the 15-bit face colours of VisCAM or Materialise if the file has them."""
    content = assets.model.read_bytes()
    loaded = load_stl(io.BytesIO(content))
    parts = []
    for solid in loaded.get("geometry", {"": loaded}).values():
        part = Part(solid["vertices"], solid["faces"], to_linear(PLASTER))
        if (bits := solid.get("face_attributes", {}).get("stl")) is not None:
            levels, flagged = (
                (bits[:, None] >> np.array([10, 5, 0]) & 31) * (255 / 31),
                bits[:, None] > 32767,
            )
            if (start := content.find(b"COLOR=", 0, 76)) >= 0 and bits.any():
                levels = np.where(flagged, list(content[start + 6 : start + 9]), levels[:, ::-1])
                part.colours = to_linear(levels).repeat(3, axis=0)
            elif flagged.any():
                part.colours = to_linear(np.where(flagged, levels, PLASTER)).repeat(3, axis=0)
        parts.append(part)
    return parts
