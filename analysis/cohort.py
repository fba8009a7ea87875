"""Sessions that belong together, as tables of trials and events."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.analysis.exclusions import Verdict, apply_rules
from gazerig.analysis.measures import Session, measure_sessions
from gazerig.analysis.pipeline.cache import Cache
from gazerig.analysis.pipeline.parallel import open_workers
from gazerig.analysis.placement import Picture, find_stimuli, place_pictures, to_picture
from gazerig.analysis.pooling import check_named_exclusions, find_copies, group_sessions
from gazerig.analysis.settings import AnalysisSettings, SettingsSource, resolve_settings
from gazerig.analysis.trial_events import COLUMNS
from gazerig.analysis.wording import count, some
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen
from gazerig.session.recovery import find_sessions
from gazerig.stimuli.sets import StimulusSet

log = logging.getLogger(__name__)
Paths = Iterable[Path | str] | Path | str


@dataclass(frozen=True, repr=False)
class Cohort:
    """One protocol on one screen. `trials` and `fixations` hold only what counts.

    An event's `row` is its trial's label in the index of `all_trials` and of `trials`.
    """

    sessions: Sequence[Session]
    screen: Screen
    stimuli: StimulusSet | None
    """None if no folder was given, and the sessions name none that exists."""
    pictures: dict[str, Picture]
    quality: pd.DataFrame
    """One row per session, with any exclusion and its `reason`."""
    all_trials: pd.DataFrame
    """Every showing, with its quality, `included` and the `reason` if it is not."""
    all_fixations: pd.DataFrame
    """Every fixation within a trial, with the `reason` if it does not count."""
    saccades: pd.DataFrame
    blinks: pd.DataFrame
    notes: list[str]
    """What a reader of the results must know."""

    @cached_property
    def trials(self) -> pd.DataFrame:
        return self.all_trials[self.all_trials["included"]]

    @cached_property
    def fixations(self) -> pd.DataFrame:
        """`x_px` and `y_px` are on the screen; `picture_x_px` and `picture_y_px` in the `panel`.

        The panel is `picture`, or `synthesis` or `input` in a pair, or empty for neither.
        """
        counted = self.all_fixations[self.all_fixations["reason"] == ""]
        return counted.drop(columns="reason").reset_index(drop=True)

    @property
    def protocol(self) -> str:
        return self.sessions[0].protocol

    @property
    def simulated(self) -> bool:
        return self.sessions[0].simulated

    def __repr__(self) -> str:
        return (
            f"<Cohort {self.protocol}: {self.quality['included'].sum()} of {len(self.sessions)} "
            f"participants, {len(self.trials)} trials{', simulated' * self.simulated}>"
        )


def load_cohort(
    paths: Paths,
    *,
    stimuli: Path | str | None = None,
    detector: str | None = None,
    settings: SettingsSource = None,
) -> Cohort:
    """Read sessions (files or folders) as `analyze` does, under the same rules, and write nothing.

    Unlike `analyze` it stops at a bad file, and at sessions of several protocols or screens.
    """
    resolved = resolve_settings(settings, detector=detector)
    with open_workers() as workers:
        sessions, failed = measure_sessions(find_sessions(paths), resolved, Cache(), workers)
    if failed or not sessions:
        raise GazerigError("\n".join(failed.values()) or "No finished session was found.")
    cohorts = build_cohorts(sessions, stimuli, resolved)
    if len(cohorts) > 1:
        raise GazerigError(
            f"These sessions are of several protocols or screens ({some(cohorts, 6)}), which "
            "cannot be pooled. Name the sessions of one."
        )
    (cohort,) = cohorts.values()
    for remark in cohort.notes:
        log.warning("%s", remark)
    return cohort


def build_cohorts(
    sessions: Sequence[Session],
    stimuli: Path | str | None,
    settings: AnalysisSettings,
    unread: Collection[Path] = (),
) -> dict[str, Cohort]:
    """A cohort for each protocol and screen among `sessions`. `unread` files had a fault."""
    check_named_exclusions(sessions, settings.exclusions, unread)
    copies = find_copies(sessions)
    groups = group_sessions([session for session in sessions if session not in copies])
    return {name: _build(group, copies, stimuli, settings) for name, group in groups.items()}


def _build(
    sessions: list[Session],
    copies: Mapping[Session, Session],
    folder: Path | str | None,
    settings: AnalysisSettings,
) -> Cohort:
    include = settings.include
    verdicts = [
        apply_rules(
            it.participant,
            it.trials,
            it.summary,
            settings.exclusions,
            practice=include.practice,
            superseded=include.superseded,
        )
        for it in sessions
    ]
    lengths = [len(session.trials) for session in sessions]
    trials = stack([verdict.trials for verdict in verdicts])
    trials.insert(0, "participant", _repeat([it.participant for it in sessions], lengths))
    trials["session"] = _repeat([it.path.name for it in sessions], lengths)

    notes = _remarks(sessions, verdicts, copies)
    screen = sorted((it.screen for it in sessions), key=lambda it: it.px_per_deg)[
        len(sessions) // 2
    ]
    stimuli = find_stimuli(folder, (str(it.attrs.get("stimuli_dir", "")) for it in sessions), notes)
    pictures = place_pictures(trials, stimuli, screen, notes)

    first_rows = np.cumsum([0, *lengths[:-1]])
    fixations, saccades, blinks = (_events(sessions, kind, first_rows, trials) for kind in COLUMNS)
    early = fixations.pop("early").where(np.full(len(fixations), not include.early_fixations), "")
    reason = trials["reason"].to_numpy()[fixations["row"]]
    fixations = fixations.assign(
        **to_picture(fixations, trials, pictures), reason=np.where(reason == "", early, reason)
    )
    aimed = fixations["panel"][(fixations["reason"] == "") & (fixations["stimulus"] != "")]
    if (missed := (aimed == "").mean()) > 0.5:
        notes.append(
            f"{missed:.0%} of the fixations lie off their pictures. Check the pictures' places, "
            "and that gaze is in pixels from the screen's top left."
        )
    counted = trials["included"].to_numpy()
    quality = pd.DataFrame(
        {
            "participant": session.participant,
            "included": verdict.included,
            "excluded": not verdict.included,
            "reason": verdict.reason,
            "complete": bool(session.attrs.get("complete", False)),
            "trials": verdict.complete_trials,
            "usable_trials": verdict.usable_trials,
            **verdict.quality,
            "detector": session.detector,
            "session": session.path.name,
        }
        for session, verdict in zip(sessions, verdicts, strict=True)
    )
    return Cohort(
        [replace(session, events={}) for session in sessions],
        screen,
        stimuli,
        pictures,
        quality,
        trials,
        fixations,
        saccades[counted[saccades["row"]]].reset_index(drop=True),
        blinks[counted[blinks["row"]]].reset_index(drop=True),
        notes,
    )


def _events(
    sessions: list[Session], kind: str, first_rows: np.ndarray, trials: pd.DataFrame
) -> pd.DataFrame:
    tables = [session.events[kind] for session in sessions]
    events = stack(tables)
    events["row"] += first_rows.repeat([len(table) for table in tables])
    events = events.sort_values(["row", "onset_s"], ignore_index=True)
    keys = trials[["participant", "trial", "attempt", "stimulus"]].iloc[events["row"]]
    return pd.concat([keys.reset_index(drop=True), events], axis=1)


def stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Tables end to end. Empty ones are skipped, as their columns have no telling types."""
    return pd.concat([it for it in tables if len(it)] or tables[:1], ignore_index=True)


def _repeat(texts: list[str], times: list[int]) -> np.ndarray:
    return np.array(texts, object).repeat(times)


def _remarks(
    sessions: list[Session], verdicts: list[Verdict], copies: Mapping[Session, Session]
) -> list[str]:
    notes = [
        f"{copy.path} is a copy of {original.path}, so it is left out."
        for copy, original in copies.items()
        if original in sessions
    ]
    counted = []
    for session, verdict in zip(sessions, verdicts, strict=True):
        if verdict.included:
            counted.append(session)
        else:
            notes.append(f"{session.participant} is excluded: {verdict.reason}.")
    if unfinished := [it.participant for it in counted if not it.attrs.get("complete")]:
        notes.append(
            f"{count(len(unfinished), 'session')} ended early ({some(unfinished)}). "
            "The complete trials count."
        )
    finished = [it for it in counted if it.attrs.get("complete")]
    if short := [it.participant for it in finished if _main(it) < it.attrs.get("full_length", 0)]:
        notes.append(f"{count(len(short), 'session')} ran with fewer trials ({some(short)}).")
    if len(detectors := sorted({it.detector for it in counted})) > 1:
        notes.append(
            f"The fixations come from different detectors ({some(detectors)}). "
            "Use --detector to treat every session with samples alike."
        )
    return notes


def _main(session: Session) -> int:
    return session.trials.loc[~session.trials["practice"], "trial"].nunique()
