import base64
import json

import numpy as np
import pytest
import trimesh
from meshes import SQUARE, UPRIGHT, plain, quarters, quarters_png, view_file
from scipy.spatial import KDTree

from gazerig.session.errors import GazerigError
from gazerig.stimuli.render.assets import Assets
from gazerig.stimuli.render.gltf import read_gltf

QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]


def embedded(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


class Scene:
    """A textured square, to be changed by each test."""

    def __init__(self, folder):
        self.path = folder / "a.gltf"
        self.json = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}
        uv = np.float32([(0, 1), (1, 1), (1, 0), (0, 0)])
        self.attributes = {"POSITION": self.add(np.float32(SQUARE)), "TEXCOORD_0": self.add(uv)}
        indices = self.add(np.uint16([0, 1, 2, 0, 2, 3])[:, None])
        self.primitive = {"attributes": self.attributes, "indices": indices, "material": 0}
        self.base = {"baseColorTexture": {"index": 0}}
        self.material, self.node = {"pbrMetallicRoughness": self.base}, {"mesh": 0}
        self.json |= {
            "scenes": [{"nodes": [0]}],
            "nodes": [self.node],
            "meshes": [{"primitives": [self.primitive]}],
            "materials": [self.material],
            "textures": [{"source": 0}],
            "images": [{"uri": embedded(quarters_png(alpha=(255, 0, 255, 255)))}],
        }

    def add(self, values, **more):
        index, (count, width) = len(self.json["accessors"]), values.shape
        self.json["buffers"].append({"uri": embedded(values.tobytes())})
        self.json["bufferViews"].append({"buffer": index, "byteLength": values.nbytes})
        kind = {"uint8": 5121, "uint16": 5123, "float32": 5126}[values.dtype.name]
        shape = {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}")
        self.json["accessors"].append(
            {"bufferView": index, "componentType": kind, "type": shape, "count": count, **more}
        )
        return index

    def look(self):
        return quarters(view_file(self.path, json.dumps(self.json)))


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


def test_texture_is_upright_and_its_alpha_counts_only_when_asked(scene):
    assert scene.look() == UPRIGHT
    scene.material["alphaMode"] = "MASK"
    assert scene.look() == "red ground blue yellow"


def test_nodes_place_their_children_and_other_scenes_stay_out(scene):
    scene.node["scale"] = [-1, 1, 1]
    parent, other = {"children": [0], "rotation": QUARTER_TURN}, {"mesh": 0, "scale": [9, 9, 9]}
    scene.json |= {"nodes": [scene.node, parent, other], "scenes": [{"nodes": [2]}, {"nodes": [1]}]}
    scene.json["scene"] = 1
    assert scene.look() == "red blue green yellow"


def test_a_skin_poses_the_mesh_in_place_of_its_node(scene):
    scene.attributes["JOINTS_0"] = scene.add(np.zeros((4, 4), np.uint8))
    scene.attributes["WEIGHTS_0"] = scene.add(np.uint8([(255, 0, 0, 0)] * 4), normalized=True)
    scene.node |= {"skin": 0, "scale": [-1, 1, 1]}
    scene.json["nodes"].append({"rotation": QUARTER_TURN})
    scene.json["skins"] = [{"joints": [1]}]
    assert scene.look() == "green yellow red blue"
    undo = np.float32([[0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]])
    scene.json["skins"][0]["inverseBindMatrices"] = scene.add(undo)
    assert scene.look() == UPRIGHT


def test_morph_weights(scene):
    scene.primitive["targets"] = [{"POSITION": scene.add(np.float32(SQUARE * (-4, 0, 0)))}]
    scene.node["weights"] = [0.5]
    assert scene.look() == "green red yellow blue"


def test_texture_transform_and_clamping(scene):
    scene.base["baseColorTexture"]["extensions"] = {"KHR_texture_transform": {"offset": [0.5, 0]}}
    assert scene.look() == "green red yellow blue"
    scene.json |= {"samplers": [{"wrapS": 33071}], "textures": [{"source": 0, "sampler": 0}]}
    assert scene.look() == "green green yellow yellow"


def test_vertex_colours_multiply_the_factor(scene):
    scene.material["pbrMetallicRoughness"] = {"baseColorFactor": [1, 1, 0, 1]}
    scene.attributes["COLOR_0"] = scene.add(np.uint8([(0, 255, 255)] * 4), normalized=True)
    assert scene.look() == plain("green")


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans(scene, mode, order):
    scene.primitive |= {"mode": mode, "indices": scene.add(np.uint8(order)[:, None])}
    assert scene.look() == UPRIGHT


def test_files_beside_the_model(scene, tmp_path):
    (tmp_path / "my skin.png").write_bytes(quarters_png())
    scene.json["images"][0]["uri"], scene.json["buffers"][0]["uri"] = "my%20skin.png", "a.bin"
    with pytest.raises(GazerigError, match=r"a\.bin is missing"):
        scene.look()
    (tmp_path / "a.bin").write_bytes(np.float32(SQUARE).tobytes())
    assert scene.look() == UPRIGHT


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "without compression"),
        ({"asset": {"version": "1.0"}}, "version 2"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "two parents"),
        ({"images": [{"uri": embedded(b"no picture")}]}, "not a readable picture"),
        ({"accessors": [{"type": "VEC3", "count": 10**11}]}, "over 10,000,000 vertices"),
    ],
)
def test_what_cannot_be_drawn_is_named(scene, change, cause):
    scene.json |= change
    with pytest.raises(GazerigError, match=cause):
        scene.look()


def test_a_real_scene_has_the_triangles_that_trimesh_reads(shared_data):
    path = shared_data / "meshes" / "ship.glb"
    ours = np.concatenate([part.positions[part.faces] for part in read_gltf(Assets(path))])
    theirs = trimesh.load(path, force="mesh", process=False, skip_materials=True).triangles
    assert len(ours) == len(theirs) == 69162
    assert KDTree(theirs.mean(axis=1)).query(ours.mean(axis=1))[0].max() < 1e-4
