"""`analyze`. An unchanged rerun ends here, so this module imports nothing heavy."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gazerig.analysis.pipeline.manifest import code_fingerprint, is_current, read_manifest
from gazerig.analysis.wording import SIMULATED, count

if TYPE_CHECKING:
    from gazerig.analysis.settings import SettingsSource

log = logging.getLogger(__name__)


class Analysis(NamedTuple):
    """What `analyze` did. The results themselves are the files in `out`."""

    out: Path
    sessions: int
    participants: int
    """Sessions that count, after the exclusion rules."""
    trials: int
    simulated: bool
    notes: list[str]
    """Exclusions, copies and assumptions, as the report states them."""
    failed: dict[str, str]
    """Files that could not be analysed, each with the reason."""
    computed: dict[str, int]
    """How often each step ran, as against being reused. Empty if nothing had changed."""

    @property
    def report(self) -> Path:
        return self.out / "report.html"

    def __str__(self) -> str:
        return (
            f"{f'{SIMULATED}: ' * self.simulated}{count(self.trials, 'trial')} from "
            f"{self.participants} of {count(self.sessions, 'session')}."
            + f" {count(len(self.failed), 'file')} could not be read." * bool(self.failed)
            + f"\nReport{'' if self.computed else ' (earlier work reused)'}: {self.report}"
        )


def analyze(
    paths: Iterable[Path | str] | Path | str,
    out: Path | str,
    *,
    stimuli: Path | str | None = None,
    detector: str | None = None,
    settings: "SettingsSource" = None,
    areas: Path | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Analysis:
    """Analyse sessions into tables, maps and `report.html` in `out`. Sessions are only read.

    A file that cannot be read is logged and listed in the result's `failed`; the others go on.
    Work that an earlier call left in `out` is reused wherever its inputs are the same.

    Args:
        paths: Session files, or folders searched to any depth. Sessions of different protocols or
            screens get a folder each within `out`.
        stimuli: The folder of pictures. Default: the one that the sessions recorded.
        detector: `eyelink`, `clearview`, `adaptive`, or `tracker` for the stored events. Default:
            the protocol's own, and `adaptive` for imports.
        settings: A YAML file or a mapping with any keys of `AnalysisSettings`.
        areas: A table of areas of interest.
        jobs: Cores to use. Default: all.
        scheduler: A Dask scheduler's address. Its workers must see the inputs at the same paths.
    """
    folder = Path(out).resolve()
    if isinstance(settings, Path | str):
        settings = _absolute(settings)
    request = {
        "code": code_fingerprint(),
        "paths": [_absolute(it) for it in ([paths] if isinstance(paths, Path | str) else paths)],
        "stimuli": stimuli and _absolute(stimuli),
        "detector": detector,
        "areas": areas and _absolute(areas),
        "settings": json.loads(json.dumps(settings, default=_plain)),
    }
    if isinstance(request["settings"], dict) and request["settings"].get("areas"):
        request["settings"]["areas"] = _absolute(request["settings"]["areas"])

    manifest = read_manifest(folder)
    if is_current(manifest, request, folder):
        result = Analysis(Path(out), **manifest["result"], computed={})
    else:
        from gazerig.analysis.pipeline.update import update

        result = Analysis(Path(out), **update(request, folder, jobs=jobs, scheduler=scheduler))
    for remark in result.notes:
        log.warning("%s", remark)
    for reason in result.failed.values():
        log.error("%s", reason)
    return result


def _absolute(path: Path | str) -> str:
    return str(Path(path).resolve())


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return dict(value) if hasattr(value, "keys") else str(value)
