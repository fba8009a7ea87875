"""Wavefront OBJ and its MTL materials.

trimesh reads these too, but spills a concave face over its outline, and silently drops a texture
that is missing, has options, or is named with its author's Windows path or in other letter case.
"""

from __future__ import annotations

import logging
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazerig.stimuli.render.assets import Assets
from gazerig.stimuli.render.model import BLEND, OPAQUE, PLASTER, Part, as_levels, to_linear
from gazerig.stimuli.render.polygons import triangulate

_MAP_OPTION = re.compile(r"-(mm|[ost])((?:\s+[-+\d.e]+(?=\s))+)\s+|-\w+\s+\S+\s+")


@dataclass
class _Material:
    colour: tuple[float, ...] = PLASTER
    opacity: float = 1.0
    picture: str = ""
    cutout: str = ""


_NO_MATERIAL = _Material()
# What exporters write for faces that have no material.
_PLACEHOLDERS = ("", "none", "(null)", "default")
logger = logging.getLogger(__name__)


def read_obj(assets: Assets) -> list[Part]:
    """A part for each material, or one of points if the file has no faces."""
    file = _Statements(assets.model.read_bytes())
    numbers, counts = file.numbers("v")
    positions, colours = _columns(numbers, counts, 3), None
    if (coloured := counts >= 6).any():
        levels = np.full(positions.shape, np.nan)
        levels[coloured] = numbers[(np.cumsum(counts) - counts)[coloured, None] + [3, 4, 5]]
        colours = to_linear(np.where(np.isnan(levels), PLASTER, as_levels(levels)))
    directions = _columns(*file.numbers("vn"), 3)
    if not file.has("f").any():
        normals = directions if len(directions) == len(positions) else None
        return [Part(positions, None, to_linear(PLASTER) if colours is None else colours, normals)]

    uv = _columns(*file.numbers("vt"), 2) * (1, -1) + (0, 1)
    (vertex, coordinate, direction), counts = file.corners()
    triangles, polygon = triangulate(positions[vertex], counts)
    materials = _read_materials(assets, file.texts("mtllib"))
    by_case = {name.casefold(): material for name, material in materials.items()}
    codes, names = pd.factorize(np.array(["", *file.texts("usemtl")]))
    used = codes[np.cumsum(file.has("usemtl"))[file.has("f")]][polygon]
    parts, textures = [], {}
    for code, rows in pd.Series(used).groupby(used).indices.items():
        name = str(names[code])
        material = materials.get(name) or by_case.get(name.casefold(), _NO_MATERIAL)
        if materials and material is _NO_MATERIAL and name.casefold() not in _PLACEHOLDERS:
            logger.warning("%s: its MTL file has no material %r.", assets.model, name)
        corners = triangles[rows].ravel()
        textured = bool(material.picture) and bool((coordinate[corners] >= 0).any())
        smooth = bool((direction[corners] >= 0).all())
        # One vertex for each combination of position, texture coordinate and normal in use.
        faces = pd.factorize(vertex[corners])[0]
        for indices in [coordinate] * textured + [direction] * smooth:
            faces = pd.factorize(faces * (indices.max() + 2) + indices[corners])[0]
        kept = np.empty(faces.max() + 1, np.int64)
        kept[faces] = corners
        part = Part(positions[vertex[kept]], faces.reshape(-1, 3), to_linear(material.colour))
        part.normals = directions[direction[kept]] if smooth else None
        if textured:
            maps = material.picture, material.cutout
            if maps not in textures:
                textures[maps] = _texture(assets, *maps)
            (part.texture, scale, offset) = textures[maps]
            part.uv = uv[coordinate[kept]] * scale + offset
        # Exporters write an arbitrary grey as Kd beside a texture or vertex colours.
        if part.texture is not None:
            part.colours = np.ones(4, np.float32)
        elif colours is not None and coloured[vertex[kept]].any():
            part.colours = colours[vertex[kept]]
        part.colours[..., 3] = material.opacity
        part.cutoff = BLEND if material.opacity < 1 or material.cutout else OPAQUE
        parts.append(part)
    return parts


def _columns(numbers: np.ndarray, counts: np.ndarray, width: int) -> np.ndarray:
    if (counts < width).any():
        raise ValueError(f"a vertex line has fewer than {width} numbers")
    return numbers[(np.cumsum(counts) - counts)[:, None] + np.arange(width)]


class _Statements:
    """The lines of an OBJ file as words, split by Arrow so that no Python loop sees them."""

    def __init__(self, content: bytes):
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
        text = text.replace("\\\n", " ")
        lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
        if re.search(r"#(?<=[^\n]#)", text):
            # Within a name, such as "Material #25", it starts no comment.
            lines = pc.replace_substring_regex(lines, r"^(\s*[vf][^#]*)#.*|\s#\s.*", r"\1")
        self._lines = pc.ascii_trim_whitespace(lines)
        self._words = pc.ascii_split_whitespace(self._lines)
        self._keywords = pc.list_element(self._words, 0)

    def has(self, keyword: str) -> np.ndarray:
        """For each line, whether it starts with the keyword."""
        return pc.equal(self._keywords, keyword).to_numpy(zero_copy_only=False)

    def texts(self, keyword: str) -> list[str]:
        lines = self._lines.filter(self.has(keyword)).to_pylist()
        return [line.removeprefix(keyword).strip() for line in lines]

    def numbers(self, keyword: str) -> tuple[np.ndarray, np.ndarray]:
        """All the numbers after the keyword, and how many each line has."""
        words, counts = self._after(keyword)
        return pc.cast(pc.replace_substring(words, ",", "."), pa.float64()).to_numpy(), counts

    def corners(self) -> tuple[list[np.ndarray], np.ndarray]:
        """Each corner's vertex, texture coordinate and normal (-1 if none); corners per face."""
        words, counts = self._after("f")
        fields = pc.split_pattern(words, "/")
        flat, offsets = fields.flatten(), fields.offsets.to_numpy()
        numbers = pc.cast(pc.if_else(pc.equal(flat, ""), "0", flat), pa.int32()).to_numpy()
        indices = []
        for field, keyword in enumerate(("v", "vt", "vn")):
            place = offsets[:-1] + field
            index = np.where(place < offsets[1:], numbers.take(place, mode="clip"), 0).astype(int)
            # A negative index counts back from the face's own line.
            so_far = np.cumsum(self.has(keyword))
            index += np.where(index < 0, so_far[self.has("f")].repeat(counts), -1)
            if not so_far[-1] and field:
                index[:] = -1
            elif index.max(initial=0) >= so_far[-1] or index.min(initial=0) < -bool(field):
                raise ValueError(f"a face names a '{keyword}' line that does not exist")
            indices.append(index)
        return indices, counts

    def _after(self, keyword: str) -> tuple[pa.Array, np.ndarray]:
        lines = self._words.filter(self.has(keyword))
        counts, words = pc.list_value_length(lines).to_numpy().astype(int), lines.flatten()
        keep = np.ones(len(words), bool)
        keep[np.cumsum(counts) - counts] = False
        return words.filter(keep), counts - 1


def _read_materials(assets: Assets, libraries: list[str]) -> dict[str, _Material]:
    materials: dict[str, _Material] = {}
    material = _Material()
    for line in libraries:
        # One name with spaces in it, or several names.
        several = not assets.find(line) and all(n.lower().endswith(".mtl") for n in line.split())
        for name in line.split() if several else [line]:
            if path := assets.find(name):  # its textures are named from its own folder
                assets.folders.append(path.parent)
            for statement in (assets.read(name) or b"").decode("utf-8-sig", "replace").splitlines():
                keyword, rest = [*statement.split(" # ")[0].strip().split(maxsplit=1), "", ""][:2]
                numbers = rest.replace(",", ".").split()
                match keyword.lower():
                    case "newmtl":
                        material = materials[rest] = _Material()
                    case "kd" if numbers and not numbers[0].isalpha():
                        material.colour = tuple(255 * float(x) for x in (numbers * 3)[:3])
                    case "d":
                        # Some exporters write 0 for opaque, and nobody means an invisible part.
                        material.opacity = float(numbers[-1]) or 1.0
                    case "map_kd":
                        material.picture = rest
                    case "map_d":
                        material.cutout = rest
    return materials


def _texture(
    assets: Assets, picture: str, cutout: str
) -> tuple[np.ndarray | None, np.ndarray, np.ndarray]:
    """A map_Kd's RGBA with map_d as its alpha, and the scale and offset of its coordinates."""
    options = {"s": np.ones(2), "o": np.zeros(2)}

    def load(name: str) -> np.ndarray | None:
        while option := _MAP_OPTION.match(name):
            if option[1] in options:
                values = [float(value) for value in option[2].split()[:2]]
                options[option[1]][: len(values)] = values
            name = name[option.end() :]
        return assets.picture(name)

    alpha, texture = load(cutout) if cutout else None, load(picture)
    if texture is not None and alpha is not None:
        rows, columns = (
            np.arange(n) * m // n for n, m in zip(texture.shape[:2], alpha.shape[:2], strict=True)
        )
        texture[..., 3] = alpha[rows[:, None], columns, 3 if alpha[..., 3].min() < 255 else 0]
    scale, (right, up) = options["s"], options["o"]
    return texture, scale, np.array([right, 1 - scale[1] - up])
