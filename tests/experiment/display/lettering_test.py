import os
import subprocess
import sys

# In a process of its own, since Qt reads the fonts once and lives until the end.
CHECK = """
from gazerig.experiment.display.lettering import check_glyphs
from gazerig.session import GazerigError

texts = {"latin": "Gr\\xf6\\xdfe", "arabic": "\\u0635\\u0648\\u0631", "empty": ""}
texts |= {"hindi": "\\u091a\\u093f", "thai": "\\u0e01"}
for item in texts.items():
    try:
        check_glyphs([item])
    except GazerigError:
        print(item[0])
"""


def test_a_text_that_no_font_can_draw_is_refused(tmp_path):
    found = ["fc-match", "--format=%{file}", "DejaVu Sans"]
    (tmp_path / "only.ttf").symlink_to(subprocess.check_output(found, encoding="utf-8"))
    config = tmp_path / "fonts.conf"
    folders = f"<dir>{tmp_path}</dir><cachedir>{tmp_path}</cachedir>"
    config.write_text(f"<fontconfig>{folders}</fontconfig>", "utf-8")
    env = os.environ | {"FONTCONFIG_FILE": str(config)}
    done = subprocess.run([sys.executable, "-c", CHECK], env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["hindi", "thai"] and "qt.text" not in done.stderr, done.stderr
