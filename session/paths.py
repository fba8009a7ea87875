"""The names of a session's files, and the lock that lets one process write them."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pathvalidate import is_valid_filename

from gazerig.session.errors import GazerigError

JOURNAL_SUFFIX = ".journal"
MAX_CODE_LENGTH = 64


class SessionRunningError(GazerigError):
    """Another process is writing this session."""


def session_path(out: Path | str, participant: str, protocol: str) -> Path:
    """`<out>/<participant>_<protocol>.h5`, if the code makes a file name on every system."""
    plain = all(letter.isalnum() or letter in "-_." for letter in participant)
    if not (
        plain
        and participant[:1].isalnum()
        and len(participant) <= MAX_CODE_LENGTH
        and is_valid_filename(participant, platform="universal")
    ):
        raise GazerigError(
            f"The participant code {participant!r} is unfit for a file name. Use up to "
            f"{MAX_CODE_LENGTH} letters, digits, hyphens and underscores, such as P07; not a name."
        )
    return Path(out) / f"{participant}_{protocol}.h5"


def journal_path(session: Path) -> Path:
    return session.with_suffix(JOURNAL_SUFFIX)


def partial_files(session: Path) -> list[Path]:
    """What a process that died while writing `session` or its checksum left behind."""
    return list(session.parent.glob(f".{glob.escape(session.name)}.*.partial"))


@contextmanager
def session_lock(session: Path, *, timeout_s: float = 0.0) -> Iterator[None]:
    """Hold the right to write `session`. The system releases it if the process dies."""
    # Lower case, because P01 and p01 are one file on Windows and macOS.
    lock = FileLock(session.with_name(f".{session.stem.lower()}.lock"), timeout=timeout_s)
    try:
        lock.acquire()
    except Timeout:
        raise SessionRunningError(
            f"{session} is being recorded by another process. Wait for it to end."
        ) from None
    try:
        yield
    finally:
        lock.release()
