"""Import files into a folder of sessions."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gazerig.analysis.importers.assemble import assemble
from gazerig.analysis.importers.formats import read_sources
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import read_session, save_session
from gazerig.session.paths import session_path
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
    path = Path(path)
    geometry = {} if distance_mm is None else {"distance_mm": distance_mm}
    for unit, size in (("px", screen_px), ("mm", screen_mm)):
        if size is not None:
            geometry[f"width_{unit}"], geometry[f"height_{unit}"] = size
    folder = None if stimuli is None else Path(stimuli)
    return [
        assemble(path, source, geometry=geometry, protocol=protocol, stimuli=folder)
        for source in read_sources(path, gaze_units=gaze_units)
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
    for path in queue:
        try:
            recordings = read_recordings(
                path,
                screen_px=screen_px,
                screen_mm=screen_mm,
                distance_mm=distance_mm,
                protocol=protocol,
                stimuli=stimuli,
                gaze_units=gaze_units,
            )
            if participant is not None:
                _rename(recordings, participant)
            for remark in dict.fromkeys(
                t for r in recordings for t in r.attrs["source"]["remarks"]
            ):
                log.warning("%s: %s", path, remark)
            while recordings:  # Each is let go once it is saved.
                result.sessions.append(_save(path, recordings.pop(0), Path(out), not participant))
        except (GazerigError, OSError) as error:
            message = str(error) if str(path) in str(error) else f"{path}: {error}"
            result.failures[path] = message
            log.error("Not imported: %s", message)
    return result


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


def _save(path: Path, recording: Recording, out: Path, may_rename: bool) -> Path:
    attrs, first = recording.attrs, recording.participant
    for code in (first, f"{first}-{attrs['session_id'][:6]}")[: 1 + may_rename]:
        target = session_path(out, code, recording.protocol)
        if not target.exists():
            if code != first:
                log.warning(
                    "%s: another recording has the code %s, so this is %s.", path, first, code
                )
            attrs["participant"] = code
            save_session(recording, target)
            log.info("%s -> %s", path, target)
            return target
        earlier = read_session(target, tables=())
        if earlier.attrs.get("session_id") == attrs["session_id"]:
            if earlier.screen != recording.screen:
                raise GazerigError(
                    f"{path}: {target} holds this recording with another screen geometry, and is "
                    "never overwritten. Delete it, or choose another --out."
                )
            log.info("%s: this recording is in %s already, which is left as it is.", path, target)
            return target
    raise GazerigError(
        f"{path}: {target} holds another recording, and is never overwritten. Give another code "
        "with --participant, or choose another --out."
    )
