"""The session commands, and the bad input that they refuse before anything is shown."""

import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from rehearsal import make_pictures

from gazerig.cli.main import COMMANDS, main
from gazerig.session import load_session

RUN = "run {} --participant P01 --stimuli pictures --out out --tracker sim"
QUICK = " --auto --no-window --speed inf"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_pictures(tmp_path / "pictures")


def write(name, text):
    return lambda: Path(name).write_text(text, "utf-8")


def truncate():
    Path("pictures/p1.png").write_bytes(Path("pictures/p1.png").read_bytes()[:500])


def enlarge():
    Image.new("RGB", (3840, 1000)).save("pictures/p1.png")


@pytest.mark.parametrize(
    ("prepare", "protocol", "more", "message"),
    [
        (write("a.yaml", "\nveiwing_s: 2"), "a.yaml", "", "a.yaml, line 2: unknown key"),
        (write("a.py", "def run(session)\n"), "a.py", "", "a.py, line 1"),
        (write("a.py", "x = 1"), "a.py", "", "no `def run(session):`"),
        (None, "view3d", "", "There is no protocol view3d"),
        (truncate, "views3d", "", "p1.png is corrupt"),
        (Path("pictures/p1.png").unlink, "views3d", "", "'p1.png', which is missing"),
        (enlarge, "views3d", "", "p1.png needs 3840x1000 px"),
        (None, "views3d", "--participant ../x", "unfit for a file name"),
        (None, "views3d", "--participant CON", "unfit for a file name"),
        (None, "views3d", "--out pictures/p0.png/out", "Cannot write in the folder"),
        (None, "views3d", "--trials 5", "Give 1 to 4"),
        (None, "views3d", "--tracker tobii", "never runs on assumed geometry"),
        (None, "views3d", "--speed 0", "above 0"),
        (None, "views3d", "--form consent=no", "consent was not given"),
        (None, "views3d", "--form distance_mm=110", "Give a number from 935 to 1265"),
        (None, "views3d", "--form name=Ann", "no field `name`"),
        (None, "textures", "--tracker sim-eyelink --form distance_mm=510", "from 552 to 748"),
    ],
)
def test_bad_input(capsys, prepare, protocol, more, message):
    if prepare:
        prepare()
    assert main(f"{RUN.format(protocol)} {more}".split()) == 1
    assert message in capsys.readouterr().err
    assert not list(Path("out").glob("[!.]*"))


def test_fit_scales_a_large_picture_and_records_it():
    enlarge()
    write("a.yaml", "fit: shrink")()
    assert main((RUN.format("a.yaml") + QUICK).split()) == 0
    trials = load_session("out/P01_a.h5").trials.set_index("stimulus")
    columns = ["scale", "width_px", "height_px", "picture_width_px"]
    assert list(trials.loc["p1.png", columns]) == [0.5, 1920, 500, 3840]
    assert trials.loc["p0.png", "scale"] == 1


def test_an_operators_day(capsys):
    assert main((RUN.format("textures") + QUICK + " --trials 2").split()) == 0
    verdict = capsys.readouterr().out
    assert all(
        word in verdict for word in ["SIMULATED", "Ratings", "Accuracy", "Drift", "Loss", "Timing"]
    )
    assert main((RUN.format("textures") + QUICK + " --participant p01").split()) == 1
    assert "already used" in capsys.readouterr().err
    assert main(["status", "out"]) == 0
    assert "shortened" in capsys.readouterr().out
    assert main(["verify", "out"]) == 0
    Path("out/P01_textures.h5").write_bytes(b"junk")
    assert main(["verify", "out"]) == main(["status", "out"]) == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    assert f"usage: gazerig {command}" in capsys.readouterr().out


def test_help_imports_nothing_heavy():
    code = "import sys; from gazerig.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert "gazerig.cli.main" in loaded and not {"numpy", "pydantic", "psychopy"} & set(loaded)
