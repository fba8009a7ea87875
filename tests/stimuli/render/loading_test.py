import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from meshes import view_file

from gazerig.session.errors import GazerigError

BOX = trimesh.creation.box((1, 2, 3))
FILES = {
    "a.glb": BOX.export(file_type="glb"),
    "a.obj": BOX.export(file_type="obj").encode(),
    "a.ply": BOX.export(file_type="ply"),
    "text.ply": BOX.export(file_type="ply", encoding="ascii"),
    "a.STL": BOX.export(file_type="stl"),
    "text.stl": BOX.export(file_type="stl_ascii").encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_picture(tmp_path, name):
    picture, mask = view_file(tmp_path / name, FILES[name])
    assert mask.sum() == 44 * 22
    assert len(np.unique(picture[5:43, 24:40].reshape(-1, 3), axis=0)) == 1, "a face is flat"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", [b"", b"\0" * 200, b"<html>404</html>", "cut"], ids=range(4))
def test_other_content_is_refused(tmp_path, name, content):
    # OBJ has no count or end mark by which to tell a cut between two lines.
    cut = FILES[name][: FILES[name].rfind(b"v ") + 8 if name == "a.obj" else -20]
    with pytest.raises(GazerigError, match=f"{name} is not a readable"):
        view_file(tmp_path / name, cut if content == "cut" else content)


@pytest.mark.parametrize("name", FILES)
@given(st.integers(0, 10**6))
def test_a_damaged_file_is_drawn_or_refused(tmp_path_factory, name, seed):
    rng, content = np.random.default_rng(seed), np.frombuffer(FILES[name], np.uint8).copy()
    content[rng.integers(len(content), size=2)] = rng.choice(list(b"\0\xff\x7f\n -.0123456789e"), 2)
    try:
        picture, mask = view_file(tmp_path_factory.getbasetemp() / name, content.tobytes())
    except GazerigError as error:
        assert name in str(error)
    else:
        assert (picture[~mask] == 128).all()
