"""The rules that leave a trial or a participant out of the results."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ConfigDict, Field

from gazerig.analysis.events.stream import gaze_stream
from gazerig.analysis.trial_quality import measure_trials, summarize_session, time_average
from gazerig.session.config import Settings
from gazerig.session.recording import Recording


class NamedExclusion(Settings):
    """A participant, or with `trial` one of their trials, that the analyst leaves out."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    participant: str
    trial: int | None = None
    reason: str = Field(min_length=1)


class ExclusionRules(Settings):
    """Limits on quality. A measure that a session lacks excludes nothing; None lifts a limit."""

    max_accuracy_deg: float | None = Field(1.5, gt=0)
    """Mean error of the validation in force. SR Research grades more than 1.5 deg as poor."""
    max_trial_loss: float | None = Field(0.5, ge=0, le=1)
    max_dropped_frames: int | None = Field(None, ge=0)
    max_session_loss: float | None = Field(0.4, ge=0, le=1)
    min_usable_share: float = Field(0.5, ge=0, le=1)
    """Of a participant's complete trials."""
    named: tuple[NamedExclusion, ...] = ()

    def describe(self) -> list[str]:
        """The rules in force, as sentences for a report."""
        trial = [
            (self.max_accuracy_deg, "the validation in force has a mean error over {:g}°"),
            (self.max_trial_loss, "over {:.0%} of its samples are lost"),
            (self.max_dropped_frames, "over {} frames are dropped"),
        ]
        session = [
            (self.max_session_loss, "over {:.0%} of the samples in their trials are lost"),
            (self.min_usable_share or None, "under {:.0%} of their trials are usable"),
            (None if self.min_usable_share else True, "none of their trials is usable"),
        ]
        sentences = []
        for subject, limits in (("A trial", trial), ("A participant", session)):
            if causes := [text.format(limit) for limit, text in limits if limit is not None]:
                sentences.append(f"{subject} is excluded if {', or if '.join(causes)}.")
        return sentences + ["The analyst named further exclusions."] * bool(self.named)


@dataclass(frozen=True)
class Verdict:
    """Whether a session counts, and which of its trials do."""

    reason: str
    """Why the participant is excluded; empty if they are not."""
    complete_trials: int
    """Complete main trials."""
    usable_trials: int
    """Those of them that pass the rules for trials."""
    quality: dict[str, Any] = field(repr=False)
    """The session's row of `quality.csv`: accuracy_deg, data_loss and the rest."""
    trials: pd.DataFrame = field(repr=False)
    """Every trial with its quality, `included`, `excluded` by a rule, and the `reason` if out."""

    @property
    def included(self) -> bool:
        return not self.reason


def judge_session(recording: Recording, rules: ExclusionRules | None = None) -> Verdict:
    """Apply the exclusion rules of `gazerig analyze` (by default, its defaults) to one session."""
    trials = measure_trials(recording, gaze_stream(recording))
    quality = summarize_session(recording, trials)
    return apply_rules(recording.participant, trials, quality, rules or ExclusionRules())


def apply_rules(
    participant: str,
    trials: pd.DataFrame,
    quality: dict[str, Any],
    rules: ExclusionRules,
    *,
    practice: bool = False,
    superseded: bool = False,
) -> Verdict:
    """`judge_session` for trials that are already measured. The flags let those kinds count."""
    status = trials["status"].to_numpy()
    timed = (trials["duration_s"] >= 0).to_numpy()
    finished = timed & ((status == "complete") | (superseded & (status == "superseded")))
    reasons = np.where(finished, "", np.where(status == "complete", "untimed", status))
    reasons = np.where(trials["practice"] & (not practice), "practice", reasons).astype(object)
    reasons[~finished & (reasons == "")] = "unfinished"
    eligible = reasons == ""

    named = [it for it in rules.named if it.participant == participant]
    for it in named:
        reasons[eligible & (trials["trial"] == it.trial)] = it.reason
    for column, limit, text in (
        ("accuracy_deg", rules.max_accuracy_deg, "validation error {:.2f}° is over {:g}°"),
        ("data_loss", rules.max_trial_loss, "data loss {:.1%} is over {:.0%}"),
        ("dropped_frames", rules.max_dropped_frames, "{} dropped frames is over {}"),
    ):
        if limit is not None:
            over = (reasons == "") & (trials[column].to_numpy() > limit)
            reasons[over] = [text.format(value, limit) for value in trials[column][over]]

    total, usable = int(eligible.sum()), int((reasons == "").sum())
    loss, most = time_average(trials[eligible], "data_loss"), rules.max_session_loss
    if chosen := [it.reason for it in named if it.trial is None]:
        reason = chosen[0]
    elif not total:
        reason = "no complete trial" + f" ({quality['ending']})" * bool(quality["ending"])
    elif most is not None and loss > most:
        reason = f"data loss {loss:.1%} is over {most:.0%}"
    elif usable < max(rules.min_usable_share * total, 1):
        first = reasons[eligible & (reasons != "")][0]
        reason = f"only {usable} of {total} trials are usable (the first: {first})"
    else:
        reason = ""
    if reason:
        reasons[reasons == ""] = "participant excluded"
    kept = reasons == ""
    judged = trials.assign(included=kept, excluded=eligible & ~kept, reason=reasons)
    return Verdict(reason, total, usable, quality, judged)
