"""Output that appears whole or not at all."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gazerig.session.errors import GazerigError


def writable_folder(folder: Path | str) -> Path:
    """Create `folder` if need be, and prove that a file can be written in it."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"probe")
    except OSError as error:
        raise GazerigError(
            f"Cannot write in the folder {folder}: {error.strerror}. Choose another with --out."
        ) from error
    return folder


def sync_folder(folder: Path) -> None:
    """Make the names in `folder` survive a power cut. Windows has no such call, and needs none."""
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def atomic_file(path: Path | str, *, durable: bool = False) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` on success; `durable` syncs it to disk first."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        if durable:
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
        partial.replace(path)
        if durable:
            sync_folder(path.parent)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged_folder(out: Path | str) -> Iterator[Path]:
    """Yield an empty folder whose files move into `out` on success.

    They replace files of the same names; other files in `out` stay.
    """
    out = Path(out)
    existed = out.exists()
    stage = Path(tempfile.mkdtemp(prefix=".partial-", dir=writable_folder(out)))
    try:
        yield stage
        for file in sorted(path for path in stage.rglob("*") if path.is_file()):
            target = out / file.relative_to(stage)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
    finally:
        shutil.rmtree(stage)
        if not existed and not any(out.iterdir()):
            out.rmdir()
