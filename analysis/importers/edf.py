"""EyeLink EDF files, through SR Research's library as the `eyelinkio` package ships it."""

import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from gazerig.analysis.importers.asc import PIECE_BYTES, parse_asc
from gazerig.analysis.importers.source import Source
from gazerig.session.errors import GazerigError
from gazerig.session.text import file_pieces


def read_edf(path: Path) -> list[Source]:
    if find_spec("eyelinkio") is None:
        raise GazerigError(
            f"{path}: reading EDF needs an optional library. Convert the file to ASC with SR "
            "Research's edf2asc, or add the library. In gazerig's folder, run: "
            "python bootstrap.py install edf"
        )
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "recording.asc"
        # Its own process, because the library prints, and a damaged file can crash it.
        command = [sys.executable, "-m", "gazerig.analysis.importers.edf_to_asc"]
        result = subprocess.run([*command, path.absolute(), text], capture_output=True, cwd=folder)
        if result.returncode:
            said = result.stderr.decode(errors="replace").strip().splitlines() or ["it crashed"]
            raise GazerigError(
                f"{path}: SR Research's library could not read it ({said[-1][:200]}). Copy it "
                "again from the Host PC, or convert it with `edf2asc -failsafe`."
            )
        return [parse_asc(file_pieces(text, PIECE_BYTES), path, "EyeLink EDF")]
