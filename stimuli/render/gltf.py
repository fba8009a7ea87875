"""A glTF scene as parts: nodes placed, skins and morphs in their stored pose, materials applied.

trimesh reads glTF too, but ignores skins, which leaves some rigged characters lying down,
and ignores a material's choice and transform of texture coordinates.
"""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from gazerig.stimuli.render.assets import Assets
from gazerig.stimuli.render.gltf_file import MAX_VERTICES, GltfFile, Json
from gazerig.stimuli.render.model import (
    BLEND,
    CLAMP,
    MIRROR,
    OPAQUE,
    PLASTER,
    REPEAT,
    Part,
    to_linear,
)

_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6
_WRAPS = {33071: CLAMP, 33648: MIRROR}


def read_gltf(assets: Assets) -> list[Part]:
    """The parts of the file's default scene. Lines are left out, as they have no surface."""
    file = GltfFile(assets)
    nodes, scenes = file.json.get("nodes", []), file.json.get("scenes")
    children = {child for node in nodes for child in node.get("children", [])}
    roots = [index for index in range(len(nodes)) if index not in children]
    world = _place(nodes, roots)
    shown = _place(nodes, scenes[file.json.get("scene", 0)].get("nodes", [])) if scenes else world
    parts, vertices = [], 0
    for index, matrix in shown.items():
        node = nodes[index]
        mesh = file.json["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
        for primitive in mesh["primitives"]:
            attributes, mode = primitive["attributes"], primitive.get("mode", _TRIANGLES)
            if "POSITION" not in attributes or mode not in (_POINTS, _TRIANGLES, _STRIP, _FAN):
                continue
            weights = node.get("weights", mesh.get("weights", []))
            positions = _morphed(file, primitive, "POSITION", weights)
            faces = _faces(file, primitive, len(positions))
            # Counted as they come, because a small file can show one mesh any number of times.
            vertices += max(len(positions), 0 if faces is None else len(faces) // 2)
            if vertices > MAX_VERTICES:
                raise ValueError(f"it has over {MAX_VERTICES:,} vertices")
            skinned = "skin" in node and "JOINTS_0" in attributes
            pose = _skin(file, node["skin"], attributes, world) if skinned else matrix
            linear, normals = pose[..., :3, :3], None
            if "NORMAL" in attributes:
                # The cofactors turn normals as the inverse transpose does, and always exist.
                cofactors = np.cross(np.roll(linear, -1, -2), np.roll(linear, -2, -2))
                normals = _apply(cofactors, _morphed(file, primitive, "NORMAL", weights))
                normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
            positions = _apply(linear, positions) + pose[..., :3, 3]
            part = Part(positions, faces, to_linear(PLASTER), normals)
            _paint(file, primitive, part)
            parts.append(part)
    return parts


def _apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def _place(nodes: list[Json], roots: list[int]) -> dict[int, np.ndarray]:
    """The world matrix of each root and all that lies below it."""
    world: dict[int, np.ndarray] = {}
    waiting = [(root, np.eye(4)) for root in roots]
    while waiting:
        index, parent = waiting.pop()
        if index in world:
            raise ValueError(f"node {index} has two parents")
        node, local = nodes[index], np.eye(4)
        if "matrix" in node:
            local = np.reshape(node["matrix"], (4, 4)).T
        else:
            turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
            local[:3, :3] = turn * node.get("scale", (1, 1, 1))
            local[:3, 3] = node.get("translation", (0, 0, 0))
        world[index] = parent @ local
        waiting += [(child, world[index]) for child in node.get("children", [])]
    return world


def _morphed(file: GltfFile, primitive: Json, name: str, weights: list[float]) -> np.ndarray:
    values = file.array(primitive["attributes"][name]).astype(float)
    for target, weight in zip(primitive.get("targets", []), weights, strict=False):
        if weight and name in target:
            values += weight * file.array(target[name])
    return values


def _skin(file: GltfFile, index: int, attributes: Json, world: dict[int, np.ndarray]) -> np.ndarray:
    """A matrix per vertex. It stands in for the matrix of the mesh's own node."""
    skin = file.json["skins"][index]
    joints = np.array([world[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        unbind = file.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        joints = joints @ unbind[: len(joints)].transpose(0, 2, 1)
    groups = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
    which, weights = (
        np.hstack([file.array(attributes[prefix + group]) for group in groups])
        for prefix in ("JOINTS_", "WEIGHTS_")
    )
    # A vertex with no weights follows its first joint.
    weights = weights + np.eye(1, weights.shape[1]) * 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    shares = (joints[j, :3] * w[:, None, None] for j, w in zip(which.T, weights.T, strict=True))
    return sum(shares, np.zeros(1))


def _faces(file: GltfFile, primitive: Json, count: int) -> np.ndarray | None:
    mode = primitive.get("mode", _TRIANGLES)
    if mode == _POINTS:
        return None
    order = file.array(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(count)
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3).astype(np.int64)
    faces = np.column_stack([order[:-2], order[1:-1], order[2:]]).astype(np.int64)
    if mode == _FAN:
        faces[:, 0] = order[:1]
    else:
        faces[1::2] = faces[1::2, ::-1]
    return faces


def _paint(file: GltfFile, primitive: Json, part: Part) -> None:
    """Give the part its base colour: the material's factor times its texture and vertex colours."""
    attributes = primitive["attributes"]
    material = file.json["materials"][primitive["material"]] if "material" in primitive else {}
    base = material.get("pbrMetallicRoughness", {})
    factor, picture = base.get("baseColorFactor", (1, 1, 1, 1)), base.get("baseColorTexture")
    if older := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        factor, picture = older.get("diffuseFactor", (1, 1, 1, 1)), older.get("diffuseTexture")
    if not any(factor[:3]) and any(glow := material.get("emissiveFactor", ())):
        # Scans are often stored as black surfaces that emit their photograph.
        factor, picture = (*glow, factor[3]), material.get("emissiveTexture")
    if material or "COLOR_0" in attributes:
        part.colours = np.array(factor, np.float32)
    if "COLOR_0" in attributes:
        tint = file.array(attributes["COLOR_0"])
        tint = tint if tint.dtype.kind == "f" else tint / np.iinfo(tint.dtype).max
        part.colours = part.colours * np.pad(
            tint, ((0, 0), (0, 4 - tint.shape[1])), constant_values=1
        )
    cutoffs = {"MASK": material.get("alphaCutoff", 0.5), "BLEND": BLEND}
    part.cutoff = cutoffs.get(material.get("alphaMode", ""), OPAQUE)
    if picture is None:
        return
    moved = picture.get("extensions", {}).get("KHR_texture_transform", {})
    coordinates = f"TEXCOORD_{moved.get('texCoord', picture.get('texCoord', 0))}"
    if coordinates in attributes:
        sin, cos = np.sin(moved.get("rotation", 0)), np.cos(moved.get("rotation", 0))
        scaled = file.array(attributes[coordinates]) * moved.get("scale", (1, 1))
        part.uv = scaled @ np.array([[cos, -sin], [sin, cos]]) + moved.get("offset", (0, 0))
        part.texture = file.texture(picture["index"])
        texture = file.json["textures"][picture["index"]]
        sampler = file.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
        part.wrap = (
            _WRAPS.get(sampler.get("wrapS", 0), REPEAT),
            _WRAPS.get(sampler.get("wrapT", 0), REPEAT),
        )
