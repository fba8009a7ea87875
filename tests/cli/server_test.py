import os
import subprocess
import sys

from rehearsal import make_pictures

from gazerig.session import load_session

COMMANDS = """
import sys
from gazerig.cli.main import main

for line in sys.argv[1:]:
    assert main(line.split()) == 0, line
needing_libgl = {"psychopy", "pyglet", "cv2", "PyQt6"} & set(sys.modules)
assert not needing_libgl, needing_libgl
"""
BARE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "DISPLAY": ""}


def test_piloting_and_analysis_need_no_display_libgl_or_utf8_locale(tmp_path):
    manifest = make_pictures(tmp_path / "pictures") / "stimuli.csv"
    manifest.write_text(manifest.read_text("utf-8").replace(",o0,", ",壺,"), "utf-8")
    (tmp_path / "study.yaml").write_text("based_on: textures\ntexts: {thanks: 謝謝}", "utf-8")
    lines = [
        "pilot study.yaml --participants 2 --stimuli pictures --out out",
        "status out",
        "analyze out --out results --jobs 1",
        "export bids out --out bids",
        "predict pictures --out predicted --model itti-koch",
    ]
    subprocess.run(
        [sys.executable, "-c", COMMANDS, *lines], cwd=tmp_path, env=os.environ | BARE, check=True
    )
    settings = load_session(tmp_path / "out/sim01_study.h5").attrs["settings"]
    assert settings["texts"]["thanks"] == "謝謝"
    assert "壺" in (tmp_path / "results/trials.csv").read_text("utf-8")
