"""PLY meshes and point clouds, with the colour conventions of scanning programs."""

from __future__ import annotations

import numpy as np

from gazerig.stimuli.render.assets import Assets
from gazerig.stimuli.render.model import PLASTER, Part, as_levels, to_linear
from gazerig.stimuli.render.ply_file import Element, parse_ply
from gazerig.stimuli.render.polygons import triangulate


def read_ply(assets: Assets) -> list[Part]:
    """A mesh or a point cloud, coloured by vertex, by face or by the textures its header names."""
    elements, comments = parse_ply(assets.model.read_bytes())
    vertex, face = elements.get("vertex", {}), elements.get("face", {})
    if (positions := _stack(vertex, "x y z")) is None:
        return []
    normals, colours = _stack(vertex, "nx ny nz"), _colours(vertex)
    whole = Part(positions, None, to_linear(PLASTER) if colours is None else colours, normals)
    if not face:
        return [whole]
    lists = face.get("vertex_indices", face.get("vertex_index"))
    if lists is None or lists.counts is None:
        raise ValueError("its faces have no list of vertex_indices")
    if not ((lists.values >= 0) & (lists.values < len(positions))).all():
        raise ValueError("a face names a vertex that does not exist")
    corners = lists.values.astype(int)
    triangles, polygon = triangulate(positions[corners], lists.counts)

    words = [[*comment.split(maxsplit=1), "", ""] for comment in comments]
    pictures = [rest for first, rest, *_ in words if first.lower() == "texturefile"]
    uv = _stack(vertex, "s t", "u v", "texture_u texture_v")
    if "texcoord" in face and face["texcoord"].values.size == 2 * len(corners):
        uv = face["texcoord"].values.reshape(-1, 2)
    elif uv is not None:
        uv = uv[corners]
    face_colours = _colours(face) if colours is None else None
    if face_colours is None and (uv is None or not pictures):
        whole.faces = corners[triangles]
        return [whole]

    # Face colours and texture coordinates belong to corners, so no vertex is shared from here on.
    parts = []
    which = face["texnumber"].values[polygon] if "texnumber" in face else np.zeros(len(polygon))
    for number in np.unique(which).astype(int):
        own = triangles[which == number].ravel()
        part = Part(positions[corners[own]], np.arange(len(own)).reshape(-1, 3), to_linear(PLASTER))
        part.normals = None if normals is None else normals[corners[own]]
        if uv is not None and 0 <= number < len(pictures):
            part.texture, part.uv = assets.picture(pictures[number]), uv[own] * (1, -1) + (0, 1)
        if part.texture is not None:
            part.colours = np.ones(4)
        elif colours is not None:
            part.colours = colours[corners[own]]
        elif face_colours is not None:
            part.colours = face_colours[polygon[which == number].repeat(3)]
        parts.append(part)
    return parts


def _stack(element: Element, *spellings: str) -> np.ndarray | None:
    for names in map(str.split, spellings):
        if all(name in element for name in names):
            return np.column_stack([element[name].values for name in names]).astype(float)
    return None


def _colours(element: Element) -> np.ndarray | None:
    levels = _stack(element, "red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue")
    return None if levels is None else to_linear(as_levels(levels))
