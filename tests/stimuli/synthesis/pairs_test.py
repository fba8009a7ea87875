import numpy as np
import pytest
from PIL import Image

from gazerig.analysis.texture import structural_error
from gazerig.cli.main import main
from gazerig.protocols import run_pilot
from gazerig.session import load_session
from gazerig.session.errors import GazerigError
from gazerig.stimuli import load_picture, load_stimuli, synthesize_textures
from gazerig.stimuli.procedural.patterns import draw_pattern
from gazerig.stimuli.synthesis.methods import METHODS

SMALL = {"input_px": 64, "size_px": 96}


@pytest.fixture
def textures(tmp_path):
    (folder := tmp_path / "textures").mkdir()
    picture = Image.fromarray(draw_pattern("dots", 200, np.random.default_rng(0)))
    picture.crop((0, 0, 200, 170)).save(folder / "Pünktchen 1.JPG")
    picture.convert("L").save(folder / "grey.tif")
    return folder


def test_command_writes_a_set_that_the_protocol_runs(textures, tmp_path):
    out = tmp_path / "set"
    words = [textures, "--practice", textures / "grey.tif", "--input-px", 64, "--size-px", 96]
    assert main(["stimuli", "synthesize", *map(str, words), "--out", str(out)]) == 0
    pairs = load_stimuli(out)
    assert sorted(pair.method for pair in pairs.main) == sorted(METHODS)
    assert {pair.input for pair in pairs.main} == {"inputs/Pünktchen_1.png"}
    assert load_picture(pairs.main[0].input_path).shape == (64, 64, 3)
    run_pilot("textures", participants=1, out=tmp_path / "sessions", stimuli=out)
    trials = load_session(next((tmp_path / "sessions").glob("*.h5"))).trials
    assert set(trials["stimulus"][~trials["practice"]]) == {pair.name for pair in pairs.main}


def test_a_synthesis_does_not_depend_on_the_other_textures(textures, tmp_path):
    both = synthesize_textures(textures, tmp_path / "a", **SMALL)
    (one,) = synthesize_textures(
        textures / "grey.tif", tmp_path / "b", methods=["quilting"], **SMALL
    )
    assert one.path.read_bytes() == both[one.name].path.read_bytes()


def test_one_corrupt_picture_leaves_no_output(textures, tmp_path, capsys):
    (textures / "z.png").write_bytes(b"<html>")
    assert main(["stimuli", "synthesize", str(textures), "--out", str(tmp_path / "set")]) == 1
    assert "z.png is corrupt" in capsys.readouterr().err and not (tmp_path / "set").exists()


def test_a_source_is_not_overwritten_by_its_own_crop(tmp_path):
    (tmp_path / "inputs").mkdir()
    Image.new("RGB", (99, 99)).save(source := tmp_path / "inputs/wall.png")
    with pytest.raises(GazerigError, match="already holds other pictures"):
        synthesize_textures(source, tmp_path, **SMALL)


def test_real_bricks_keep_their_structure(shared_data, tmp_path):
    bricks = shared_data / "textures/bricks019.jpg"
    for pair in synthesize_textures(bricks, tmp_path, input_px=128, size_px=200):
        turned = np.rot90(load_picture(pair.path))
        own, chance = (structural_error(pair.input_path, it).error for it in (pair.path, turned))
        assert own.mean() < chance.mean() / 2, pair.method
