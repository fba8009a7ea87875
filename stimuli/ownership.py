"""An output folder in which a command replaces only what it wrote there itself."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gazerig.session.atomic import staged_folder
from gazerig.session.checksums import file_hash
from gazerig.session.errors import GazerigError


@contextmanager
def own_files(
    out: Path | str, command: str, *, claims: Iterable[Path] = (), sources: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield an empty folder whose files take the place of those that `command` last wrote in `out`.

    A hidden record lists them with their checksums, so a file that was changed since is no longer
    the command's. `claims` are files in `out` to check before the work as well as after it.
    `sources` are the files that the command reads, which must survive it.
    """
    out = Path(out)
    record = f".written-by-{command.replace(' ', '-')}.json"
    ours = _unchanged(out, out / record)

    def refuse_others(paths: Iterable[Path]) -> None:
        if others := [path for path in paths if path.exists() and path.resolve() not in ours]:
            raise GazerigError(
                f"{others[0]} was not written by `gazerig {command}`, or was changed since, and "
                "is never replaced. Choose another folder with --out, or move it."
            )

    for source in sources:
        if source.resolve() in ours:
            raise GazerigError(
                f"{source} is a source, and would be replaced. Choose another folder with --out."
            )
    refuse_others(claims)
    with staged_folder(out) as stage:
        yield stage
        names = sorted(it.relative_to(stage).as_posix() for it in stage.rglob("*") if it.is_file())
        ours = _unchanged(out, out / record)
        refuse_others(out / name for name in names)
        hashes = {name: file_hash(stage / name) for name in names}
        (stage / record).write_text(json.dumps(hashes, indent=1), encoding="utf-8")
        # Before the new files move in: on some systems their names may differ only in case.
        for path in ours - {(out / name).resolve() for name in names}:
            path.unlink()


def _unchanged(out: Path, record: Path) -> set[Path]:
    """The true paths of the recorded files that are as they were written."""
    try:
        hashes = dict(json.loads(record.read_bytes()))
        listed = {out.resolve() / name: known for name, known in hashes.items()}
    except (OSError, ValueError, TypeError):
        return set()
    return {
        path
        for path, known in listed.items()
        if path.resolve() == path
        and path.is_relative_to(out.resolve())
        and path.is_file()
        and file_hash(path) == known
    }
