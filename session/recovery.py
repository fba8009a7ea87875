"""Turn journals into session files: at the end of a run, or after its process died."""

import logging
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from gazerig.session.errors import GazerigError
from gazerig.session.paths import (
    JOURNAL_SUFFIX,
    SessionRunningError,
    journal_path,
    partial_files,
    session_lock,
)

log = logging.getLogger(__name__)


def find_sessions(paths: Iterable[Path | str] | Path | str) -> list[Path]:
    """The session files in `paths`, which are files, or folders searched to any depth.

    Dead sessions are recovered on the way. One that is still running is left out, with a warning.
    """
    found = []
    for session in list_sessions(paths):
        try:
            recover(session)
        except SessionRunningError:
            log.warning("%s is still being recorded, and is left out.", session)
            continue
        except GazerigError:
            # Loading it fails in the same way, where the caller reports it among the bad files.
            found.append(session)
            continue
        if session.exists():
            found.append(session)
    return found


def list_sessions(paths: Iterable[Path | str] | Path | str) -> list[Path]:
    """Like `find_sessions`, but it touches nothing, and names sessions that are only a journal."""
    sessions: dict[Path, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        if path.is_dir():
            files = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in (".h5", JOURNAL_SUFFIX)
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
            if not files:
                raise GazerigError(f"There are no sessions (.h5 files) in {path}. Check the path.")
        elif path.exists() or (path.name and journal_path(path).exists()):
            files = [path]
        else:
            raise GazerigError(f"There is no file or folder {path}. Check the path.")
        for file in files:
            session = file.with_suffix(".h5") if file.suffix == JOURNAL_SUFFIX else file
            sessions.setdefault(session.resolve(), session)
    return list(sessions.values())


def recover(session: Path) -> bool:
    """Finish `session` from its journal, if it has one. Refuses if its process is alive."""
    if not journal_path(session).exists():
        return False
    try:
        with session_lock(session):
            recovered = merge_journal(session)
    except OSError as error:
        raise GazerigError(
            f"Cannot recover {session} from its journal: {error.strerror or error}. The journal "
            "is intact: free some space, or copy the folder to where it can be written."
        ) from error
    if recovered:
        log.warning("Recovered %s from its journal.", session)
    return recovered


def merge_journal(session: Path, *, durable: bool = True) -> bool:
    """Write the journal, after whatever `session` already holds, and delete it. Hold the lock.

    A kill at any point is safe: the journal goes last, and `/runs` shows whether it is already in.
    """
    # Imported here so that listing sessions stays quick.
    from gazerig.session import hdf5
    from gazerig.session.checksums import write_checksum
    from gazerig.session.journal import JournalReader
    from gazerig.session.merging import ROW_TABLES, Rows

    journal = JournalReader(journal_path(session))
    if not journal.path.exists():
        return False
    for partial in partial_files(session):
        partial.unlink()
    rows = Rows(journal.rows())
    attrs, run_id = rows.attrs, rows.run_id
    if run_id is None or "session_id" not in attrs:
        if not journal.is_torn_opening():
            raise GazerigError(
                f"{journal.path} is damaged, or is not gazerig's. Restore it from a backup, or "
                "move it away."
            )
        journal.path.unlink()  # The process died before the session began.
        return False

    earlier = hdf5.read_session(session, tables=ROW_TABLES) if session.exists() else None
    if earlier and earlier.attrs["session_id"] != attrs["session_id"]:
        raise GazerigError(f"{journal.path} is not from {session}. Move it to another folder.")
    if not earlier and "participant" not in attrs:
        raise GazerigError(f"{journal.path} continues {session}, which is missing. Put it back.")
    if earlier and run_id in set(earlier.runs["run_id"]):
        write_checksum(session, durable=durable)
    else:
        merged = rows.after(earlier)
        if journal.damaged_bytes:
            merged.attrs["damaged_bytes"] = (
                merged.attrs.get("damaged_bytes", 0) + journal.damaged_bytes
            )
            log.warning("%d bytes of %s were unreadable.", journal.damaged_bytes, journal.path)
        blocks = chain(
            hdf5.sample_blocks(session) if earlier else (),
            journal.sample_blocks(4 * hdf5.CHUNK_ROWS),
        )
        hdf5.write_session(session, merged, blocks, durable=durable)
    journal.path.unlink()
    return True
