"""`analysis.json`: what went into an analysis and what came out.

It lets an unchanged rerun return at once, so this module imports the standard library only.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

NAME = "analysis.json"


@cache
def code_fingerprint() -> str:
    """A hash of the analysis code, which changes more often than the version number."""
    root = Path(__file__).resolve().parents[2]
    total = hashlib.sha256()
    for package in ("analysis", "session", "stimuli"):
        for name, path in sorted(_files(root / package)):
            if name.endswith((".py", ".html", ".css", ".js", "adaptive.npz")):
                total.update(name.encode() + Path(path).read_bytes().replace(b"\r\n", b"\n"))
    return total.hexdigest()[:16]


def stamp(path: Path | str) -> list[int]:
    """Size and time of last change; empty if there is no such file."""
    try:
        status = Path(path).stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]


def snapshot(paths: Iterable[Path | str], *, out: Path) -> dict[str, str]:
    """For each file or folder, a hash that changes when any file in it does. `out` is ignored."""
    state = {}
    for path in map(Path, paths):
        if path.is_dir():
            files = sorted(_files(path, skip=str(out)))
            if path == out:  # Results written among the sessions are not inputs.
                files = [file for file in files if file[0].lower().endswith((".h5", ".journal"))]
        else:
            # A journal beside a session is a resumed run that is not yet in the file.
            files = [("", str(path)), ("journal", str(path.with_suffix(".journal")))]
        listing = [(name, _identity(file)) for name, file in files]
        state[str(path)] = hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]
    return state


def read_manifest(out: Path) -> dict[str, Any]:
    """The last run's manifest; empty if there is none to trust."""
    try:
        manifest = json.loads((out / NAME).read_bytes())
    except (OSError, ValueError):
        return {}
    complete = isinstance(manifest, dict) and {"request", "watched", "outputs"} <= manifest.keys()
    return manifest if complete else {}


def is_current(manifest: dict[str, Any], request: dict[str, Any], out: Path) -> bool:
    """Whether running `request` again would write exactly what `out` holds."""
    return (
        manifest.get("request") == request
        and not manifest["result"]["failed"]
        and snapshot(manifest["watched"], out=out) == manifest["watched"]
        and all(stamp(out / name) == entry["stamp"] for name, entry in manifest["outputs"].items())
    )


def _identity(path: str) -> list[int]:
    # A copy can keep a file's size and modification time, but not its inode and change time.
    try:
        status = Path(path).stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _files(folder: Path, *, skip: str = "", prefix: str = "") -> list[tuple[str, str]]:
    """(name within the folder, path) of each file under `folder`, hidden ones apart."""
    files = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "__pycache__")) or entry.path == skip:
                continue
            if not entry.is_dir():
                files.append((prefix + entry.name, entry.path))
            elif prefix.count("/") < 12:  # Links can form loops.
                files += _files(Path(entry.path), skip=skip, prefix=f"{prefix}{entry.name}/")
    return files
