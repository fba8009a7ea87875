"""The container of a glTF 2.0 model: its JSON, buffers and typed arrays."""

from __future__ import annotations

import base64
import json
import struct
from typing import Any
from urllib.parse import unquote

import numpy as np

from gazerig.session.errors import GazerigError
from gazerig.stimuli.render.assets import Assets

Json = dict[str, Any]
MAX_VERTICES = 10_000_000
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Without these, a model would come out as noise or with parts left out.
_UNREAD = ("draco", "meshopt", "basisu", "gpu_instancing")


class GltfFile:
    """A .gltf or .glb file. Malformed content raises ValueError, LookupError or TypeError."""

    def __init__(self, assets: Assets):
        self.assets = assets
        content = assets.model.read_bytes()
        self._buffers: dict[int, memoryview] = {}
        self._textures: dict[int, np.ndarray | None] = {}
        binary = None
        if content.startswith(b"glTF"):
            total, length = struct.unpack_from("<II", content, 8)
            if total > len(content):
                raise ValueError("the file is cut short")
            content, binary = content[20 : 20 + length], memoryview(content)[28 + length :]
        self.json: Json = json.loads(content)
        if not str(self.json["asset"]["version"]).startswith("2"):
            raise ValueError("it is not glTF version 2")
        for extension in self.json.get("extensionsRequired", []):
            if any(word in extension for word in _UNREAD):
                raise GazerigError(
                    f"{assets.model} needs {extension}, which is not read here. Export it "
                    "without compression or GPU instances."
                )
        if binary and "uri" not in self.json["buffers"][0]:
            self._buffers[0] = binary

    def array(self, index: int) -> np.ndarray:
        """An accessor as (count, components), with normalised integers scaled to 0-1."""
        accessor = self.json["accessors"][index]
        shape = accessor["count"], _WIDTHS[accessor["type"]]
        if shape[0] * shape[1] > 6 * MAX_VERTICES:
            raise ValueError(f"it has over {MAX_VERTICES:,} vertices")
        kind = accessor["componentType"]
        if "bufferView" in accessor:
            values = self._typed(accessor, kind, shape).copy()
        else:
            values = np.zeros(shape, _TYPES[kind])
        if sparse := accessor.get("sparse"):
            where, count = sparse["indices"], sparse["count"]
            rows = self._typed(where, where["componentType"], (count, 1))[:, 0]
            values[rows] = self._typed(sparse["values"], kind, (count, shape[1]))
        if accessor.get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values

    def texture(self, index: int) -> np.ndarray | None:
        """The picture of a texture as uint8 RGBA, decoded once."""
        texture = self.json["textures"][index]
        number = next(
            t["source"] for t in (texture, *texture.get("extensions", {}).values()) if "source" in t
        )
        if number not in self._textures:
            image = self.json["images"][number]
            uri = image.get("uri")
            content = self._fetch(uri) if uri else bytes(self._view(image["bufferView"]))
            name = uri if uri and not uri.startswith("data:") else f"embedded image {number}"
            self._textures[number] = None if content is None else self.assets.texture(content, name)
        return self._textures[number]

    def _typed(self, place: Json, kind: int, shape: tuple[int, int]) -> np.ndarray:
        dtype, view = np.dtype(_TYPES[kind]), place["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride") or dtype.itemsize * shape[1]
        offset = place.get("byteOffset", 0)
        return np.ndarray(shape, dtype, self._view(view), offset, (stride, dtype.itemsize))

    def _view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        number, start = view["buffer"], view.get("byteOffset", 0)
        if number not in self._buffers:
            uri = self.json["buffers"][number]["uri"]
            if (content := self._fetch(uri)) is None:
                raise GazerigError(
                    f"{self.assets.model}: {uri} is missing. Put it beside the model."
                )
            self._buffers[number] = memoryview(content)
        if start + view["byteLength"] > len(self._buffers[number]):
            raise ValueError("its data is cut short")
        return self._buffers[number][start : start + view["byteLength"]]

    def _fetch(self, uri: str) -> bytes | None:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return self.assets.read(unquote(uri))
