"""Check stored files against the checksums written with them."""

from collections.abc import Iterable
from pathlib import Path

from gazerig.session.checksums import SUFFIX, checksum_path, file_hash
from gazerig.session.edf_files import unfetched
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import read_session
from gazerig.session.paths import JOURNAL_SUFFIX, SessionRunningError
from gazerig.session.progress import progress
from gazerig.session.recovery import recover

OK, RUNNING = "ok", "still being recorded"


def verify_files(paths: Iterable[Path | str] | Path | str) -> dict[Path, str]:
    """For each session and EDF file in `paths`, "ok" or what is wrong with it."""
    files: dict[Path, None] = {}
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        for file in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
            if file.suffix == JOURNAL_SUFFIX:
                files[file.with_suffix(".h5")] = None
            elif file.suffix == SUFFIX:
                files[file.with_suffix("")] = None
            elif file.suffix in (".h5", ".edf") or file == path:
                files[file] = None
    if not files:
        raise GazerigError("There are no sessions there. Check the path.")
    results = {file: _check(file) for file in progress(list(files), "Verifying")}
    for file in [it for it, result in results.items() if it.suffix == ".h5" and result == OK]:
        for absent in unfetched(read_session(file, tables=["messages"])):
            results.setdefault(absent, "missing; copy it here, or run `gazerig fetch-edf`")
    return results


def _check(file: Path) -> str:
    try:
        if file.suffix == ".h5":
            recover(file)
    except SessionRunningError:
        return RUNNING
    except GazerigError as error:
        return str(error)
    if not file.exists():
        return "missing; restore it from a backup"
    if not checksum_path(file).exists():
        return f"no checksum; copy {checksum_path(file).name} along with it"
    stored = checksum_path(file).read_bytes()[:64].lower()
    same = stored == file_hash(file).encode()
    return OK if same else "changed or damaged since it was written; restore it from a backup"
