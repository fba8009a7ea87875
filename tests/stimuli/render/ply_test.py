import struct

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from meshes import SQUARE, UPRIGHT, plain, quarters, quarters_png, view_file

from gazerig.session.errors import GazerigError
from gazerig.stimuli.render.ply_file import parse_ply

ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
CODES = {"float": "f", "uchar": "B", "ushort": "H", "int": "i", "float32": "f", "uint8": "B"}
XYZ, CORNERS = ["float x", "float y", "float z"], "list uchar int vertex_indices"


def ply(encoding="ascii", comment="made for a test", **elements):
    """Each element is (properties, rows)."""
    header, body = ["ply", f"format {encoding} 1.0", f"comment {comment}"], b""
    for name, (properties, rows) in elements.items():
        header += [f"element {name} {len(rows)}", *(f"property {each}" for each in properties)]
        for row in rows:
            codes, numbers = "", []
            for (*kinds, _), value in zip(map(str.split, properties), row, strict=True):
                if kinds[0] == "list":
                    codes += CODES[kinds[1]] + CODES[kinds[2]] * len(value)
                    numbers += [len(value), *value]
                else:
                    codes, numbers = codes + CODES[kinds[0]], [*numbers, value]
            order, text = ENCODINGS[encoding], " ".join(map(str, numbers)) + "\n"
            body += struct.pack(order + codes, *numbers) if order else text.encode()
    return "\n".join([*header, "end_header\n"]).encode() + body


def square(properties=(), values=((),) * 4):
    return [*XYZ, *properties], [(*at, *rest) for at, rest in zip(SQUARE, values, strict=True)]


lists = st.lists(st.integers(0, 255), max_size=5)


@given(
    st.sampled_from(list(ENCODINGS)),
    st.lists(st.tuples(lists, st.integers(0, 255), lists), min_size=1, max_size=6),
)
def test_lists_of_any_lengths_come_back(encoding, rows):
    properties = ["list uchar int a", "uint8 b", "list ushort float32 c"]
    elements, _ = parse_ply(ply(encoding, first=(properties, rows), last=(["int z"], [[-7]])))
    a, b, c = zip(*rows, strict=True)
    assert elements["first"]["b"].values.tolist() == list(b)
    for name, written in (("a", a), ("c", c)):
        assert elements["first"][name].values.tolist() == [x for each in written for x in each]
        assert elements["first"][name].counts.tolist() == list(map(len, written))
    assert elements["last"]["z"].values.tolist() == [-7]


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_a_file_from_trimesh(encoding):
    mesh = trimesh.creation.icosphere(1)
    elements, _ = parse_ply(mesh.export(file_type="ply", encoding=encoding))
    np.testing.assert_allclose(elements["vertex"]["z"].values, mesh.vertices[:, 2], atol=1e-6)
    np.testing.assert_array_equal(elements["face"]["vertex_indices"].values, mesh.faces.ravel())


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("kind", "white"), [("uchar", 255), ("ushort", 65535), ("float", 1)])
def test_vertex_colours_on_triangles_and_quads(tmp_path, encoding, kind, white):
    vertex = square([f"{kind} {name}" for name in ("red", "green", "blue")], [(0, white, 0)] * 4)
    content = ply(encoding, vertex=vertex, face=([CORNERS], [[(0, 1, 2)], [(0, 1, 2, 3)]]))
    assert quarters(view_file(tmp_path / "a.ply", content)) == plain("green")


def test_face_colours_in_text_saved_on_windows_with_decimal_commas(tmp_path):
    face = [CORNERS, "uchar Red", "uchar Green", "uchar Blue"], [[(0, 1, 2, 3), 0, 0, 255]]
    content = ply(vertex=square(), face=face).replace(b"\n", b"\r\n").replace(b".", b",")
    assert quarters(view_file(tmp_path / "a.ply", content)) == plain("blue")


@pytest.mark.parametrize("by_face", [False, True])
def test_texture(tmp_path, by_face):
    (tmp_path / "My skin.png").write_bytes(quarters_png())
    uv = (SQUARE[:, :2] + 1) / 2
    vertex, face = square(["float s", "float t"], uv), ([CORNERS], [[(0, 1, 2, 3)]])
    if by_face:
        vertex = square()
        face = [CORNERS, "list uchar float texcoord"], [[(0, 1, 2, 3), uv.ravel()]]
    content = ply(comment="TextureFile My skin.png", vertex=vertex, face=face)
    assert quarters(view_file(tmp_path / "a.ply", content)) == UPRIGHT


def test_no_faces_make_a_point_cloud(tmp_path):
    grid = [(x, y, 0, 255 * (x < 20), 0, 255 * (x >= 20)) for x in range(40) for y in range(40)]
    content = ply(vertex=([*XYZ, "uchar r", "uchar g", "uchar b"], grid), face=([CORNERS], []))
    assert quarters(view_file(tmp_path / "a.ply", content)) == "red blue red blue"


@pytest.mark.parametrize("corner", [-1, 4])
def test_a_face_off_the_vertex_list_is_refused(tmp_path, corner):
    with pytest.raises(GazerigError, match="does not exist"):
        view_file(tmp_path / "a.ply", ply(vertex=square(), face=([CORNERS], [[(0, 1, corner)]])))
