"""Export many sessions, each whole or not at all."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from gazerig.analysis.export import bids, tables
from gazerig.analysis.importers.identity import identities
from gazerig.session.atomic import staged_folder
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import load_session, sample_count
from gazerig.session.progress import progress
from gazerig.session.recovery import find_sessions

log = logging.getLogger(__name__)

FORMATS = ("bids", "csv", "parquet")


@dataclass
class ExportResult:
    sessions: list[Path] = field(default_factory=list)
    """The session files that were exported."""
    failures: dict[Path, str] = field(default_factory=dict)
    """Why each of the others was not."""


def export_sessions(
    paths: Iterable[Path | str] | Path | str,
    out: Path | str,
    *,
    format: str,
    stimuli: Path | str | None = None,
) -> ExportResult:
    """Write the sessions in `paths` (files or folders) to `out` as `bids`, `csv` or `parquet`.

    A session that cannot be exported is logged and listed in the result, and the others go on.
    Of two copies of a session, the longer is exported. `stimuli` is a folder whose pictures a BIDS
    dataset should include.
    """
    if format not in FORMATS:
        raise GazerigError(f"There is no export format {format!r}. Use {', '.join(FORMATS)}.")
    if stimuli is not None and format != "bids":
        raise GazerigError("Only a BIDS dataset includes pictures. Leave out --stimuli.")
    out, result = Path(out), ExportResult()
    pictures = None if stimuli is None else Path(stimuli)
    exported: dict[str, tuple[Path, int]] = {}
    names: dict[str, Path] = {}
    found = find_sessions(paths)
    for path in progress(sorted(found, key=_length, reverse=True), "Exporting"):
        try:
            recording = load_session(path)
            own, length = identities(recording.attrs), len(recording.samples)
            twins = (exported[mark] for mark in sorted(own & exported.keys()))
            if fuller := next((twin for twin, samples in twins if samples >= length), None):
                log.warning("%s is a copy of %s, and is left out.", path, fuller)
                continue
            name = (bids if format == "bids" else tables).export_name(recording)
            if name.casefold() in names:
                raise GazerigError(
                    f"{path} and {names[name.casefold()]} would both be exported as {name}. "
                    "Export one of them to another folder."
                )
            with staged_folder(out) as stage:
                if format == "bids":
                    bids.write_session(recording, stage, out, pictures)
                else:
                    tables.write_session(recording, stage, format)
        except Exception as error:  # Whatever is wrong with one file must not stop the others.
            log.debug("Fault in %s", path, exc_info=True)
            foreseen = isinstance(error, GazerigError)
            message = str(error) if foreseen else f"{path}: {type(error).__name__}: {error}"
            result.failures[path] = message
            log.error("Not exported: %s", message)
        else:
            exported |= dict.fromkeys(own, (path, length))
            names[name.casefold()] = path
            result.sessions.append(path)
    result.sessions.sort(key=found.index)
    return result


def _length(path: Path) -> int:
    try:
        return sample_count(path)
    except GazerigError:
        return 0  # Loading it will recover it, or say what is wrong.
