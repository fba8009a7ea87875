"""The folder that keeps the peers' environment and the inputs from one run to the next."""

import argparse
import os
import re
import shutil
import sys
import tempfile
import venv
from pathlib import Path

from platformdirs import user_cache_path
from rows import Row
from timing import run_process


def add_work_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--work",
        type=lambda text: Path(text).absolute(),
        default=user_cache_path("gazerig", appauthor=False) / "benchmark",
        help="keeps the peers and the inputs (default: %(default)s)",
    )


def install_peers(folder: Path) -> Path:
    """The peers' Python. Their environment is made once for each list of requirements."""
    requirements = Path(__file__).with_name("peer-requirements.txt")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    installed = folder / requirements.name
    if not installed.exists() or installed.read_bytes() != requirements.read_bytes():
        print(f"Installing the peers in {folder}", file=sys.stderr)
        uv = shutil.which("uv")
        venv.create(folder, clear=True, with_pip=not uv, symlinks=os.name != "nt")
        install = (
            [uv, "pip", "install", "--compile-bytecode", "--python", python]
            if uv
            else [python, "-m", "pip", "install"]
        )
        run_process([*install, "--requirement", requirements])
        run_process([*install, "--no-deps", "psychopy"])
        shutil.copy(requirements, installed)
    return python


def make_input(row: Row, case: str, data: Path, work: Path) -> Path:
    folder = work / "inputs"
    path = folder / (re.sub(r"\W+", "-", f"{row.job} {case}") + row.suffix)
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as stage:
            row.cases[case](data, Path(stage, path.name))
            Path(stage, path.name).rename(path)
    return path
