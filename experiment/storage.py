"""A session's file at the two ends of a run: what came before, and storing what was added."""

import math
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import platformdirs

from gazerig.experiment.settings import differences
from gazerig.experiment.study import Study, Trial
from gazerig.experiment.trackers.base import TrackerInfo
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import last_sample_time, read_session
from gazerig.session.journal_writer import JournalWriter
from gazerig.session.merging import ROW_TABLES
from gazerig.session.paths import journal_path
from gazerig.session.recovery import merge_journal
from gazerig.session.schema import TABLES

_PICTURE_FACTS = {
    "stimulus_sha256": "has changed",
    "mask_sha256": "has a changed or missing mask",
    "input": "is paired with another input",
    "input_sha256": "has a changed input texture",
    **{label: f"has another `{label}`" for label in ("object", "view", "method", "practice")},
}


@dataclass(frozen=True)
class Earlier:
    """What the runs before this one left. The default is a new session's: nothing."""

    attrs: dict[str, Any] = field(default_factory=dict)
    planned: list[dict[str, Any]] = field(default_factory=list)
    trials: list[dict[str, Any]] = field(default_factory=list)
    calibrations: int = 0
    validations: int = 0
    script: str = ""
    last_sample_s: float = math.nan
    resume_at_s: float = 0.0

    @classmethod
    def read(cls, path: Path) -> "Earlier":
        it = read_session(path, tables=ROW_TABLES)
        if it.plan.empty:
            raise GazerigError(f"{path} was not recorded by gazerig, and cannot be resumed.")
        last_sample_s = last_sample_time(path)
        times = [
            time_s
            for name in ROW_TABLES
            for column in {"time_s", "onset_s", "offset_s"} & set(TABLES[name])
            for time_s in (getattr(it, name)[column].max(), last_sample_s)
            if time_s == time_s
        ]
        started = datetime.fromisoformat(it.attrs["started_utc"])
        # The date says how long the break was. It can be wrong, so it never turns the clock back.
        by_date_s = (datetime.now(timezone.utc) - started).total_seconds()
        return cls(
            it.attrs,
            it.plan.to_dict("records"),
            it.trials.to_dict("records"),
            len(it.calibrations),
            int(max([0, *it.validations["validation"], *it.validation_points["validation"]])),
            it.runs["script"].iloc[-1],
            last_sample_s,
            max(max(times) + 5.0, by_date_s),
        )

    def plan(self, study: Study) -> list[Trial]:
        """The stored order. It is refused, by name, if a setting or a picture has changed."""
        before = {"": self.attrs["settings"], "screen": _geometry(self.attrs["rig"])}
        now = {
            "": study.settings.model_dump(mode="json"),
            "screen": _geometry(study.rig.model_dump()),
        }
        changes, plan = differences(before, now), []
        for row in self.planned:
            name = row["stimulus"]
            if name not in study.pictures:
                changes.append(f"{name} is missing")
                continue
            plan.append(Trial(row["trial"], row["block"], study.pictures[name]))
            found = study.planned_row(plan[-1])
            changes += [
                f"{name} {how}" for key, how in _PICTURE_FACTS.items() if found[key] != row[key]
            ]
        if changes:
            raise GazerigError(
                f"The session cannot go on under other conditions: {'; '.join(changes[:20])}. "
                "Put them back as they were."
            )
        return plan

    def check_tracker(self, info: TrackerInfo) -> None:
        before = {name: self.attrs[name] for name in ("tracker_kind", "sample_rate_hz", "eyes")}
        now = dict(zip(before, (info.kind, info.rate_hz, info.eyes), strict=True))
        if changes := differences(before, now):
            raise GazerigError(f"The tracker differs: {'; '.join(changes)}. Set it as it was.")


def store(path: Path, journal: JournalWriter, *, durable: bool) -> Path:
    """Turn the journal into the session file at `path`, and return where the file is."""
    unwritten = journal.close()
    try:
        if unwritten:
            _rescue(path, journal, unwritten)
        merge_journal(path, durable=durable)
    except OSError as error:
        raise GazerigError(
            f"Cannot write {path}: {error.strerror or error}. The session is safe in "
            f"{journal.path}. Free some space, then run `gazerig status` on the folder."
        ) from error
    return path


def _rescue(path: Path, journal: JournalWriter, unwritten: list[bytes]) -> None:
    """The session ended while its disk was still failing, so the rest goes to the user's own."""
    try:
        root = platformdirs.user_data_path("gazerig", appauthor=False) / "rescued"
        root.mkdir(parents=True, exist_ok=True)
        rest = journal_path(Path(tempfile.mkdtemp(dir=root)) / path.name).with_suffix(".rest")
        rest.write_bytes(b"".join(unwritten))
    except OSError as error:
        raise GazerigError(
            f"The disk is still failing ({journal.error}), and so is the home folder ({error}). "
            f"What came before the fault is safe in {journal.path}. Free some space, then resume."
        ) from error
    copy = rest.with_name(path.name)
    try:
        if path.exists():
            shutil.copyfile(path, copy)
        shutil.copyfile(journal.path, journal_path(copy))
        with journal_path(copy).open("rb+") as file:
            file.seek(journal.size)
            file.write(rest.read_bytes())
        merge_journal(copy)
    except OSError as error:
        raise GazerigError(
            f"Cannot reach {journal.path} ({error}). Its last records are in {rest}: append that "
            "file to the journal, then resume."
        ) from error
    rest.unlink()
    raise GazerigError(
        f"The disk is still failing ({journal.error}), so the whole session was saved as {copy}. "
        f"Move it to {path.parent} in place of {journal.path.name}."
    )


def _geometry(rig: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in rig["screen"].items() if key.endswith(("_px", "_mm"))}
