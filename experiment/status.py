"""How a session went, for the operator; and how a whole study stands."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gazerig.analysis.exclusions import judge_session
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
        state, why = "unfinished", ending or "its process died"
        if ending in ("validation failed", "calibration failed") and done.empty:
            state = "excluded"
    elif not verdict.included:
        state, why = "excluded", verdict.reason
    elif len(done) < full:
        state, why = "shortened", f"{len(done)} of the set's {full} pictures"
    else:
        state, why = "done", ""
    redo = _worth_redoing(done)
    lines = [
        f"{recording.participant}: {state}" + f" ({why})" * bool(why),
        *["SIMULATED: no person was recorded."] * recording.simulated,
        *_figures(recording, done, planned),
        "Redo      " + ("; ".join(f"trial {n}, {why}" for n, why in redo.items()) or "nothing"),
    ]
    facts = recording.participant, f"{len(done)}/{planned}", recording.simulated
    return Status(path, state, why, *facts, tuple(lines), tuple(redo))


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
        before, after = used["mean_deg"].iloc[-1], final["mean_deg"].iloc[-1]
        limit = "" if final["passed"].iloc[-1] else ", outside the limits"
        lines.append(f"Drift     from {_degrees(before)} to {_degrees(after)} at the end{limit}")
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
