"""How a session went, for the operator; and how a whole study stands."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gazerig.analysis.exclusions import judge_session
from gazerig.experiment.responses import ASKED
from gazerig.session.edf_files import unfetched
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import load_session
from gazerig.session.paths import SessionRunningError, journal_path
from gazerig.session.progress import progress
from gazerig.session.recording import Recording
from gazerig.session.recovery import list_sessions

# Looser losses and drops still count in the analysis, but a participant who is there can do better.
REDO_LOSS = 0.3
REDO_DROPPED_SHARE = 0.05


@dataclass(frozen=True)
class Status:
    """`state` is done, shortened, excluded, unfinished, running or unreadable."""

    path: Path
    state: str
    why: str = ""
    participant: str = ""
    trials: str = ""
    simulated: bool = False
    lines: tuple[str, ...] = ()
    """The verdict in full: trials, ratings, accuracy, drift, loss and timing."""
    redo: tuple[int, ...] = ()
    """The trials worth showing again."""


def study_status(paths: Iterable[Path | str] | Path | str) -> list[Status]:
    """The status of each session in `paths`. Dead sessions are recovered on the way."""
    found = [session_status(path) for path in progress(list_sessions(paths), "Reading sessions")]
    return [it for it in found if it.path.exists() or journal_path(it.path).exists()]


def session_status(path: Path | str) -> Status:
    """Judge one session, by the exclusion rules of `gazerig analyze`."""
    path = Path(path)
    try:
        recording = load_session(path)
    except SessionRunningError:
        return Status(path, "running")
    except GazerigError as error:
        return Status(path, "unreadable", str(error))
    verdict = judge_session(recording)
    done = verdict.trials[(verdict.trials["status"] == "complete") & ~verdict.trials["practice"]]
    planned = int((~recording.plan["practice"]).sum()) or len(done)
    full = recording.attrs.get("full_length", planned)
    if not recording.complete:
        ending = recording.runs["ending"].iloc[-1] if len(recording.runs) else ""
        state = "excluded" if could_not_be_tracked(recording) else "unfinished"
        why = ending or "its process died"
    elif not verdict.included:
        state, why = "excluded", verdict.reason
    elif len(done) < full:
        state, why = "shortened", f"{len(done)} of the set's {full} pictures"
    else:
        state, why = "done", ""
    redo, warnings = _worth_redoing(done) | _unanswered(recording, done), _warnings(recording)
    lines = [
        f"{recording.participant}: {state}" + f" ({why})" * bool(why),
        *["SIMULATED: no person was recorded."] * recording.simulated,
        *_figures(recording, done, planned),
        "Redo      " + ("; ".join(f"trial {n}, {why}" for n, why in redo.items()) or "nothing"),
        *(f"Warning   {warning}" for warning in warnings),
    ]
    why = "; ".join(filter(None, [why, *warnings]))
    facts = recording.participant, f"{len(done)}/{planned}", recording.simulated
    return Status(path, state, why, *facts, tuple(lines), tuple(redo))


def could_not_be_tracked(recording: Recording) -> bool:
    """Whether it was ended at a failed calibration before any main trial."""
    trials, endings = recording.trials, list(recording.runs["ending"][-1:])
    begun = ((trials["status"] == "complete") & ~trials["practice"]).any()
    return endings in (["validation failed"], ["calibration failed"]) and not begun


def _warnings(recording: Recording) -> list[str]:
    damaged, absent = recording.attrs.get("damaged_bytes"), len(unfetched(recording))
    warnings = [f"{damaged} bytes of its journal were unreadable"] if damaged else []
    return warnings + [f"{absent} EDF not fetched: run gazerig fetch-edf"] * bool(absent)


def _figures(recording: Recording, done: pd.DataFrame, planned: int) -> list[str]:
    validations, repeated = recording.validations, int(done["seen_before"].sum())
    lines = [f"Trials    {len(done)} of {planned}" + f", {repeated} shown twice" * bool(repeated)]
    if rated := int(done["rating"].notna().sum()):
        lines.append(f"Ratings   {rated}, mean {done['rating'].mean():.1f}")
    used = validations[validations["outcome"].isin(["accepted", "overridden"])]
    if len(used):
        overridden = int((used["outcome"] == "overridden").sum())
        lines.append(
            f"Accuracy  mean {_degrees(used['mean_deg'].mean())}, worst "
            f"{_degrees(used['worst_deg'].max())}" + f", {overridden} overridden" * bool(overridden)
        )
    final = validations[validations["purpose"] == "final"]
    if len(final) and len(used):
        # Each run that reached its end has one, and a short redo must not hide the long run's.
        worst = final.loc[final["mean_deg"].fillna(math.inf).idxmax()]
        before = used["mean_deg"][: max(1, (used["time_s"] < worst["time_s"]).sum())].iloc[-1]
        change = f"from {_degrees(before)} to {_degrees(worst['mean_deg'])}"
        lines.append(
            f"Drift     {change} at the end" + ", outside the limits" * (not worst["passed"])
        )
    if len(done):
        by_clock = "; timed by the clock, with no vsync" * bool((done["timing"] == "clock").any())
        lines.append(f"Loss      {done['data_loss'].mean():.1%} of the samples in trials")
        lines.append(f"Timing    {done['dropped_frames'].sum()} dropped frames{by_clock}")
    return lines


def _degrees(value: float) -> str:
    return "unknown" if math.isnan(value) else f"{value:.2f} deg"


def _worth_redoing(done: pd.DataFrame) -> dict[int, str]:
    reasons = {}
    for row in done.itertuples():
        if row.data_loss > REDO_LOSS:
            reasons[row.trial] = f"{row.data_loss:.0%} of its gaze lost"
        elif row.excluded and row.reason != "participant excluded":
            reasons[row.trial] = row.reason
        elif row.timing == "frames" and row.dropped_frames > REDO_DROPPED_SHARE * row.frames:
            reasons[row.trial] = f"{row.dropped_frames} dropped frames"
    return reasons


def _unanswered(recording: Recording, done: pd.DataFrame) -> dict[int, str]:
    """A rating finishes its trial, so a question after it can be cut off."""
    variables = recording.variables.merge(done[["trial", "attempt"]])
    stored = set(zip(variables["trial"], variables["name"], strict=True))
    asked = [(trial, name.removesuffix(ASKED)) for trial, name in stored if name.endswith(ASKED)]
    return {int(it[0]): f"no answer to `{it[1]}`" for it in sorted(asked) if it not in stored}
