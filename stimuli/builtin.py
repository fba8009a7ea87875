"""The stimulus sets that `pilot` and `demo` use, generated on first use and then cached."""

from __future__ import annotations

import logging
import os
import pkgutil
import shutil
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from gazerig.session.errors import GazerigError

# Raise this whenever the pictures change: sessions find their stimuli again by checksum.
VERSION = 1
_WRITERS = {"views3d": "view_set:write_view_set", "textures": "texture_set:write_texture_set"}
_CONTENTS = ".contents"
logger = logging.getLogger(__name__)


def builtin_set(name: str) -> Path:
    """Return the folder of the built-in set "views3d" or "textures", generating it if need be.

    It lies in the user's cache folder, or in $GAZERIG_CACHE. Any number of processes may ask at
    once. A set whose build was interrupted, or that has since lost a file, is built again.
    """
    if name not in _WRITERS:
        raise GazerigError(f"There is no built-in set {name!r}. Give a folder with --stimuli.")
    cache = Path(os.environ.get("GAZERIG_CACHE") or user_cache_path("gazerig", appauthor=False))
    folder = cache.expanduser().absolute() / f"stimuli-v{VERSION}" / name
    try:
        if not _is_whole(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            # The system releases this lock if its holder dies.
            with FileLock(folder.with_suffix(".lock")):
                if not _is_whole(folder):
                    _build(name, folder)
    except OSError as error:
        raise GazerigError(
            f"Cannot write the built-in stimuli in {folder.parent}: {error.strerror or error}. "
            "Set GAZERIG_CACHE to a folder that you can write in."
        ) from error
    return folder


def _build(name: str, folder: Path) -> None:
    logger.info("Generating the built-in %s stimuli (once) in %s", name, folder)
    if folder.exists():
        (folder / _CONTENTS).unlink(missing_ok=True)
        shutil.rmtree(folder)
    folder.mkdir()
    pkgutil.resolve_name(f"gazerig.stimuli.procedural.{_WRITERS[name]}")(folder)
    # Written last: until it is there and right, the set counts as unfinished.
    (folder / _CONTENTS).write_bytes(_listing(folder))


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CONTENTS).read_bytes() == _listing(folder)
    except FileNotFoundError:
        return False


def _listing(folder: Path) -> bytes:
    files = sorted([*folder.rglob("[!.]*.png"), *folder.glob("[!.]*.csv")])
    lines = [f"{path.relative_to(folder).as_posix()} {path.stat().st_size}\n" for path in files]
    return os.fsencode(f"{len(files)} files\n{''.join(lines)}")
