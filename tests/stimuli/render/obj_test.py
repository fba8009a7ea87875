import numpy as np
import pytest
from meshes import UPRIGHT, plain, quarters, quarters_png, view_file

from gazerig.session.errors import GazerigError

OBJ = """mtllib a.mtl
v -1.0 -1.0 0
v 1.0 -1.0 0
v 1.0 1.0 0
v -1.0 1.0 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
vn 0 0 1
usemtl Material #25
f 1/1/1 2/2/1 3/3/1 4/4/1
"""
MTL = "newmtl Material #25\nKd 0.0 0.0 1.0\nmap_Kd skin.png\n"


def look(folder, obj=OBJ, mtl=MTL, *, mtl_name="a.mtl", png_name="skin.png", **options):
    for name, content in ((mtl_name, mtl.encode()), (png_name, quarters_png())):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return view_file(folder / "a.obj", obj, **options)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n\n  "),
        ("\nv ", "\nv\t "),
        ("1.0", "1,0"),
        (" 1.0", " +1e0"),
        (" 0\n", " 0 #remark\n"),
        ("\n", " # remark\n"),
        ("mtllib", "\ufeffmtllib"),
        ("mtllib", "# Modèle\no x\ns off\nmtllib"),
        ("2/2/1 ", "2/2/1 \\\n"),
        ("1/1/1 2/2/1 3/3/1 4/4/1", "-4/-4 -3/-3 -2/-2 -1/-1"),
        ("4/4/1", "\nf 1/1/1 3/3/1 4/4/1\nl 1 2"),
        ("usemtl Material", "usemtl MATERIAL"),
    ],
)
def test_ways_of_writing_a_model_give_one_picture(tmp_path, old, new):
    clean = look(tmp_path)
    assert quarters(clean) == UPRIGHT
    other = look(tmp_path, OBJ.replace(old, new), MTL.replace(old, new))
    np.testing.assert_allclose(other[0], clean[0], atol=1)


@pytest.mark.parametrize(
    ("typed", "actual"),
    [
        ("my skin.png", "my skin.png"),
        (r"Maps\SKIN.PNG", "maps/skin.png"),
        (r"C:\Users\someone\skin.png", "Textures/skin.png"),
        ("-bm 0.5 -s 1 1 1 skin.png", "skin.png"),
    ],
)
def test_textures_are_found_as_other_systems_name_them(tmp_path, typed, actual):
    assert quarters(look(tmp_path, mtl=MTL.replace("skin.png", typed), png_name=actual)) == UPRIGHT


def test_textures_are_found_beside_their_material_file(tmp_path):
    obj = OBJ.replace("a.mtl", "paint/a.mtl")
    assert (
        quarters(look(tmp_path, obj, mtl_name="paint/a.mtl", png_name="paint/skin.png")) == UPRIGHT
    )


def test_texture_offset(tmp_path):
    shot = look(tmp_path, mtl=MTL.replace("skin", "-o 0 0.5 skin"))
    assert quarters(shot) == "blue yellow red green"


@pytest.mark.parametrize(
    ("moved", "colour"), [({"png_name": "other.png"}, "blue"), ({"mtl_name": "b.mtl"}, "pale")]
)
def test_a_missing_file_is_refused_unless_allowed(tmp_path, caplog, moved, colour):
    with pytest.raises(GazerigError, match=r"is missing.*--allow-missing-textures"):
        look(tmp_path, **moved)
    assert quarters(look(tmp_path, **moved, allow_missing_textures=True)) == plain(colour)
    assert "is missing" in caplog.text


def test_an_undefined_material_is_reported(tmp_path, caplog):
    assert quarters(look(tmp_path, OBJ.replace("#25", "#26"))) == plain("pale")
    assert "no material 'Material #26'" in caplog.text


@pytest.mark.parametrize("green", ["1", "255"])
def test_vertex_colours(tmp_path, green):
    lines = [f"{line} 0 {green} 0" for line in OBJ.splitlines()[1:5]]
    assert quarters(view_file(tmp_path / "a.obj", "\n".join([*lines, "f 1 2 3 4"]))) == plain(
        "green"
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("4/4/1", "5/4/1", "does not exist"),
        ("v 1.0 1.0 0", "v 1", "fewer than 3"),
        ("1.0", "l.0", "l.0"),
    ],
)
def test_damage_is_named(tmp_path, old, new, cause):
    with pytest.raises(GazerigError, match=cause):
        look(tmp_path, OBJ.replace(old, new))
