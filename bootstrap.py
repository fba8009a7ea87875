"""Install gazerig into .venv, on a machine that has only Python, and run its demo or tests.

python bootstrap.py demo [--out DIR]
python bootstrap.py test [PYTEST OPTIONS]
python bootstrap.py install [eyelink] [tobii] [edf] [deep] [cluster]
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BIN = "Scripts" if os.name == "nt" else "bin"
ENV, TOOLS = ROOT / ".venv", ROOT / ".tools"
EXTRAS = ["eyelink", "tobii", "edf", "deep", "cluster"]
# Debian's and Ubuntu's names.
WINDOW_PACKAGES = "libgl1 libglu1-mesa libgl1-mesa-dri libglx-mesa0 libegl1 libxkbcommon0"
WINDOW_PACKAGES += " libdbus-1-3 libfontconfig1 fonts-dejavu-core"
TEST_PACKAGES = "xvfb xdotool x11-utils openbox fontconfig fonts-noto-cjk chromium"


def call(*words: object) -> None:
    if code := subprocess.call([str(word) for word in words]):
        sys.exit(code)


def find_uv() -> str:
    if not (found := shutil.which("uv") or shutil.which("uv", path=TOOLS / BIN)):
        venv.create(TOOLS, with_pip=True)
        call(TOOLS / BIN / "python", "-m", "pip", "install", "--quiet", "uv")
        return str(TOOLS / BIN / "uv")
    return found


def find_python(uv: str, needs_310: bool) -> str:
    """Python 3.10 where there is one, since a T120's SDK exists for no other."""
    # uv does not see the versions that pyenv has not activated.
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    requests = [*map(str, pyenv.glob("versions/3.10.*/bin/python")), "3.10"]
    for request in requests + ([] if needs_310 else [">=3.10,<3.13"]):
        found = subprocess.run([uv, "python", "find", "--system", request], capture_output=True)
        if not found.returncode:
            return os.fsdecode(found.stdout).strip()
    return "3.10"  # uv downloads it.


def install(extras: list[str], *options: str) -> None:
    uv, python = find_uv(), shutil.which("python", path=ENV / BIN)
    needs_310 = "tobii" in extras
    if not python or (needs_310 and b" 3.10." not in subprocess.check_output([python, "-V"])):
        call(uv, "venv", "--quiet", "--clear", "--python", find_python(uv, needs_310), ENV)
    print("Installing gazerig in", ENV, flush=True)
    project = f".[{','.join(extras)}]" if extras else "."
    command = ["pip", "install", "--quiet", "--python", ENV, "--editable", project, *options]
    # Compiled now, so that the first session does not wait for it.
    call(uv, "--directory", ROOT, *command, "--compile-bytecode")


def install_system(packages: str) -> None:
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n"]
    present = subprocess.check_output(query, encoding="utf-8").splitlines()
    if missing := [name for name in packages.split() if f"{name} installed" not in present]:
        print("Installing system packages:", *missing, flush=True)
        apt = ["sudo"] * bool(os.geteuid()) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        call(*apt, "update", "-qq")
        call(*apt, "install", "-qq", "--yes", *missing)


def main(command: str = "", *words: str) -> None:
    if command == "test":
        install_system(f"{WINDOW_PACKAGES} {TEST_PACKAGES}")
        install(EXTRAS, "--group", "dev")
        os.chdir(ROOT)
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # The test processes already fill the cores.
        call(ENV / BIN / "pytest", "--numprocesses=auto", "--dist=loadfile", *words)
    elif command == "demo" or (command == "install" and set(words) <= set(EXTRAS)):
        if os.environ.get("DISPLAY"):
            install_system(WINDOW_PACKAGES)
        install(list(words) if command == "install" else [])
        if command == "demo":
            call(ENV / BIN / "gazerig", "demo", *words)
        source = "" if os.name == "nt" else "source "
        print(f"\nFor the `gazerig` command in this terminal: {source}{ENV / BIN / 'activate'}")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
