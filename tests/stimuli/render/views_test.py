import subprocess
import sys

import numpy as np
import pytest
import trimesh
from meshes import SMALL

from gazerig.cli.main import main
from gazerig.session.errors import GazerigError
from gazerig.stimuli import Framing, load_picture, load_stimuli, render_views
from gazerig.stimuli.pictures import load_mask


@pytest.fixture
def models(tmp_path):
    (folder := tmp_path / "models").mkdir()
    for name in ("tall.ply", "Tête 1.ply"):
        trimesh.creation.box((1, 4, 1)).export(folder / name)
    return folder


@pytest.mark.parametrize("kind", ["points", "mesh"])
def test_strays_do_not_change_the_views(tmp_path, caplog, kind):
    ball = trimesh.creation.icosphere(3)
    crumb = trimesh.Trimesh(50 + np.eye(3) / 10, [[0, 1, 2]])
    for name, mesh in {"clean": ball, "dirty": ball + crumb}.items():
        model = mesh if kind == "mesh" else trimesh.PointCloud(mesh.vertices)
        model.export(tmp_path / f"{name}.ply")
    views = render_views(tmp_path, tmp_path / "set", framing=SMALL)
    assert views["clean_000.png"].path.read_bytes() == views["dirty_000.png"].path.read_bytes()
    assert len(caplog.messages) == 1 and "dirty.ply: stray vertices" in caplog.text


def test_a_large_far_part_is_kept_and_the_speck_reported(tmp_path, caplog):
    far = trimesh.creation.box().apply_translation((0, 80, 0))
    (trimesh.creation.icosphere(3) + far).export(tmp_path / "two.ply")
    render_views(tmp_path, tmp_path / "set", framing=Framing(size_px=(200, 200)))
    assert len(caplog.messages) == 1 and "two is only a speck" in caplog.text


def test_command_writes_a_set(models, tmp_path):
    out = tmp_path / "set"
    options = ["--size", "80x60", "--background", "30", "--up-for", "TALL=Z", "--out", out]
    words = ["stimuli", "render", models, *options, "--practice", models / "Tête 1.ply"]
    assert main(list(map(str, words))) == 0
    views = load_stimuli(out)
    assert [(s.object, s.view) for s in views.main] == [("tall", str(90 * i)) for i in range(4)]
    assert [s.object for s in views.practice] == ["Tête_1"] * 4
    assert (out / "_preview" / "sheet01.jpg").exists()
    for each in views:
        picture, mask = load_picture(each.path), load_mask(each.mask)
        assert picture.shape == (60, 80, 3)
        np.testing.assert_array_equal((picture != 30).any(axis=2), mask)
    lying, standing = (load_mask(s.mask) for s in (views.main[1], views.practice[1]))
    assert lying.any(axis=0).sum() > 3 * lying.any(axis=1).sum()
    assert standing.any(axis=1).sum() > 3 * standing.any(axis=0).sum()


def test_one_bad_model_leaves_no_output(models, tmp_path, capsys):
    (models / "z.glb").write_bytes(b"glTF")
    out = tmp_path / "set"
    assert main(["stimuli", "render", str(models), "--size", "32x32", "--out", str(out)]) == 1
    assert "z.glb is not a readable GLB model" in capsys.readouterr().err
    assert not out.exists()


def test_a_set_is_replaced_only_when_asked_and_then_wholly(models, tmp_path):
    out = tmp_path / "set"
    render_views(models, out, framing=SMALL)
    with pytest.raises(GazerigError, match="--overwrite"):
        render_views(models / "tall.ply", out, framing=SMALL)
    assert len(render_views(models / "tall.ply", out, framing=SMALL, overwrite=True)) == 4
    assert len(list(out.glob("*.png"))) == 8


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"up": "w"}, "up axis"), ({"up_for": {"short": "z"}}, "No model is called 'short'")],
)
def test_bad_axes_are_refused(models, tmp_path, options, cause):
    with pytest.raises(GazerigError, match=cause):
        render_views(models, tmp_path / "set", **options)


def test_a_view_with_nothing_in_it_is_refused(tmp_path):
    (tmp_path / "card.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", encoding="utf-8")
    with pytest.raises(GazerigError, match="Nothing of card shows from 90"):
        render_views(tmp_path / "card.obj", tmp_path / "set", framing=SMALL)


def test_real_models_are_whole_upright_and_coloured(shared_data, tmp_path):
    views = render_views(shared_data / "meshes", tmp_path, framing=Framing(size_px=(192, 108)))
    assert len(views) == 28
    colours, shapes = {}, {}
    for each in views:
        picture, mask = load_picture(each.path), load_mask(each.mask)
        assert mask[4:-4, 8:-8].sum() == mask.sum() > 200
        colours[each.object] = np.median(picture[mask], axis=0)
        shapes[each.name] = mask.any(axis=1).sum() / mask.any(axis=0).sum()
    assert colours["apple"][0] > 2 * colours["apple"][2]
    assert colours["fox"][0] > 2 * colours["fox"][2]
    assert min(shapes["cesium_man_090.png"], shapes["mannequin_090.png"]) > 3
    assert shapes["fox_090.png"] < 0.7


def test_no_graphics_library_is_imported():
    code = (
        "import sys, gazerig.stimuli.render.views, gazerig.stimuli.render.stl;"
        "print(*{'pyglet', 'OpenGL', 'cv2', 'psychopy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
