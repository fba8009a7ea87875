import numpy as np
import pytest
from PIL import Image

from gazerig.analysis.texture import structural_error
from gazerig.cli.main import main
from gazerig.protocols import run_pilot
from gazerig.session import load_session
from gazerig.session.errors import GazerigError
from gazerig.stimuli import load_picture, load_stimuli, synthesize_textures
from gazerig.stimuli.defects import plant_defects
from gazerig.stimuli.procedural.patterns import draw_pattern
from gazerig.stimuli.synthesis.methods import METHODS
from gazerig.stimuli.writing import save_contact_sheets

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
    with pytest.raises(GazerigError, match="was not written by"):
        synthesize_textures(source, tmp_path, **SMALL)


def test_overwrite_spares_a_hand_made_set(textures):
    (textures / "stimuli.csv").write_text("stimulus\nPünktchen 1.JPG\ngrey.tif\n", encoding="utf-8")
    before = sorted(textures.iterdir())
    with pytest.raises(GazerigError, match="never replaced"):
        synthesize_textures(textures / "grey.tif", textures, overwrite=True, **SMALL)
    assert sorted(textures.iterdir()) == before


def test_overwrite_takes_all_of_an_earlier_set_but_no_source_and_no_edited_file(textures, tmp_path):
    out, quick = plant_defects(tmp_path / "set", inputs=1, per_input=1), {"methods": ["quilting"]}
    (out / "notes.txt").write_bytes(b"mine")
    with pytest.raises(GazerigError, match="is a source"):
        synthesize_textures(out / "inputs/bricks.png", out, overwrite=True, **SMALL)
    synthesize_textures(textures / "grey.tif", out, overwrite=True, **quick, **SMALL)
    left = {path.name for path in out.rglob("[!.]*.*")}
    assert left == {"grey.png", "grey_quilting.png", "stimuli.csv", "sheet01.jpg", "notes.txt"}
    (out / "grey_quilting.png").write_bytes(b"retouched")
    with pytest.raises(GazerigError, match="changed since"):
        synthesize_textures(textures / "grey.tif", out, overwrite=True, **SMALL)


def test_contact_sheets_tell_accented_letters_apart(tmp_path):
    sheets = set()
    for letter in "üéЖ":
        save_contact_sheets([{letter: Image.new("RGB", (20, 20))}], tmp_path)
        sheets.add((tmp_path / "_preview/sheet01.jpg").read_bytes())
    assert len(sheets) == 3


def test_real_bricks_keep_their_structure(shared_data, tmp_path):
    bricks = shared_data / "textures/bricks019.jpg"
    for pair in synthesize_textures(bricks, tmp_path, input_px=128, size_px=200):
        turned = np.rot90(load_picture(pair.path))
        own, chance = (structural_error(pair.input_path, it).error for it in (pair.path, turned))
        assert own.mean() < chance.mean() / 2, pair.method
