"""Import files into a folder of sessions."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gazerig.analysis.importers.assemble import assemble
from gazerig.analysis.importers.filing import SessionFolder
from gazerig.analysis.importers.formats import read_sources
from gazerig.session.errors import GazerigError
from gazerig.session.recording import Recording

log = logging.getLogger(__name__)

_IN_FOLDERS = re.compile(r"\.(?:edf|hdf5|(?:asc|tsv|csv)(?:\.gz)?)$", re.I)


@dataclass
class ImportResult:
    sessions: list[Path] = field(default_factory=list)
    """Written now, or found to hold the same recording already."""
    failures: dict[Path, str] = field(default_factory=dict)
    """Why each of the other files was not imported."""


def read_recordings(
    path: Path | str,
    *,
    screen_px: tuple[int, int] | None = None,
    screen_mm: tuple[float, float] | None = None,
    distance_mm: float | None = None,
    protocol: str = "imported",
    stimuli: Path | str | None = None,
    gaze_units: str | None = None,
) -> list[Recording]:
    """The recordings in an EyeLink, Tobii, ioHub or plain file, in memory. Most files hold one.

    The screen's geometry, as (width, height), is used where the file does not state it, and what
    neither gives is refused. `stimuli` is the folder of pictures, needed only to place one that an
    EyeLink file centres off the middle. `gaze_units` names the PsychoPy window's units for an
    ioHub file that lacks them. Remarks on the reading are in `attrs["source"]["remarks"]`.
    """
    geometry = _geometry(screen_px, screen_mm, distance_mm)
    return [it for it, _ in _read(Path(path), geometry, protocol, stimuli, gaze_units)]


def _geometry(
    screen_px: tuple[int, int] | None,
    screen_mm: tuple[float, float] | None,
    distance_mm: float | None,
) -> dict[str, float]:
    geometry = {} if distance_mm is None else {"distance_mm": distance_mm}
    for unit, size in (("px", screen_px), ("mm", screen_mm)):
        if size is not None:
            geometry[f"width_{unit}"], geometry[f"height_{unit}"] = size
    return geometry


def _read(
    path: Path,
    geometry: dict[str, float],
    protocol: str,
    stimuli: Path | str | None,
    gaze_units: str | None,
) -> list[tuple[Recording, str]]:
    """Each recording, with what the file calls its participant."""
    folder = None if stimuli is None else Path(stimuli)
    return [
        (assemble(path, it, geometry=geometry, protocol=protocol, stimuli=folder), it.label)
        for it in read_sources(path, gaze_units=gaze_units)
    ]


def import_files(
    paths: Iterable[Path | str] | Path | str,
    out: Path | str,
    *,
    screen_px: tuple[int, int] | None = None,
    screen_mm: tuple[float, float] | None = None,
    distance_mm: float | None = None,
    participant: str | None = None,
    protocol: str = "imported",
    stimuli: Path | str | None = None,
    gaze_units: str | None = None,
) -> ImportResult:
    """Write each recording in `paths` (files or folders) as `<out>/<participant>_<protocol>.h5`.

    Nothing is overwritten. A file that cannot be imported is logged and listed in the result, and
    the others go on. `participant` is the code for a single file, by default its name. The other
    options are those of `read_recordings`.
    """
    files = list(dict.fromkeys(_files([paths] if isinstance(paths, str | Path) else paths)))
    if not re.fullmatch(r"\w[\w-]{0,63}", protocol):
        raise GazerigError(
            f"The protocol name {protocol!r} may hold letters, digits, - and _ only."
        )
    if participant is not None and len(files) > 1:
        raise GazerigError("--participant names one file's participant. Import the files singly.")
    result = ImportResult()
    queue: Iterable[Path] = files
    if len(files) > 1:  # For one file, loading the bar would take a tenth of the time.
        from gazerig.session.progress import progress

        queue = progress(files, "Importing")
    geometry = _geometry(screen_px, screen_mm, distance_mm)
    folder = SessionFolder(Path(out), protocol)
    for path in queue:
        found = []
        with _reported(path, result):
            found = _read(path, geometry, protocol, stimuli, gaze_units)
        if participant is not None:
            _rename([recording for recording, _ in found], participant)
        for remark in dict.fromkeys(t for it, _ in found for t in it.attrs["source"]["remarks"]):
            log.warning("%s: %s", path, remark)
        while found:  # Each is let go once it is saved.
            with _reported(path, result):
                saved = folder.add(path, *found.pop(0), fixed=participant is not None)
                result.sessions.append(saved)
    return result


@contextmanager
def _reported(path: Path, result: ImportResult) -> Iterator[None]:
    """Whatever is wrong with one recording must not stop the others."""
    try:
        yield
    except Exception as error:
        message = str(error)
        if not isinstance(error, GazerigError | OSError):
            log.debug("Unforeseen fault in %s", path, exc_info=True)
            message = (
                f"it holds something unforeseen ({type(error).__name__}: {error}). Export it "
                "again, and report this if it recurs."
            )
        message = message if str(path) in message else f"{path}: {message}"
        result.failures.setdefault(path, message)
        log.error("Not imported: %s", message)


def _files(paths: Iterable[Path | str]) -> Iterator[Path]:
    for path in map(Path, paths):
        if path.is_dir():
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if _IN_FOLDERS.search(file.name) and not file.name.startswith(".")
            ]
            if not inside:
                raise GazerigError(f"{path} holds no .asc, .edf, .hdf5, .tsv or .csv file.")
            yield from inside
        elif path.exists() or not (matches := sorted(path.parent.glob(path.name))):
            yield path
        else:
            yield from matches  # Windows shells leave *.asc to the program.


def _rename(recordings: list[Recording], code: str) -> None:
    codes = list(dict.fromkeys(recording.participant for recording in recordings))
    for recording in recordings:
        number = codes.index(recording.participant) + 1
        recording.attrs["participant"] = f"{code}-{number}" if len(codes) > 1 else code
