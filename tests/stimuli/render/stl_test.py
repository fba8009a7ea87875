import struct

import pytest
import trimesh
from meshes import SQUARE, SQUARE_FACES, plain, quarters, view_file

TEXT = trimesh.Trimesh(SQUARE, SQUARE_FACES).export(file_type="stl_ascii")


def binary(header=b"", bits=0):
    faces = [struct.pack("<12fH", 0, 0, 0, *SQUARE[face].ravel(), bits) for face in SQUARE_FACES]
    return struct.pack("<80sI", header, 2) + b"".join(faces)


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (binary(), "pale"),
        (binary(b"solid made by a CAD program"), "pale"),
        (binary() + b"\0\0", "pale"),
        (binary(bits=0x8000 | 31), "blue"),
        (binary(b"COLOR=\0\xff\0\xff", 31), "red"),
        (binary(b"COLOR=\0\xff\0\xff", 0x8000), "green"),
        (TEXT, "pale"),
        (TEXT.replace("\n", "\r"), "pale"),
        (TEXT.upper().replace("\n", "\r\n").replace(".", ","), "pale"),
        (TEXT.replace("solid", "solid pièce").encode("cp1252"), "pale"),
    ],
    ids=range(10),
)
def test_forms(tmp_path, content, colour):
    assert quarters(view_file(tmp_path / "a.stl", content)) == plain(colour)
