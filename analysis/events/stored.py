"""The tracker's own events, as one stream that obeys the same rules as detected ones."""

import numpy as np
import pandas as pd

from gazerig.analysis.events.labels import gap_starts, sample_interval
from gazerig.analysis.events.stream import eye_periods
from gazerig.analysis.events.table import COLUMNS, TrialEdges
from gazerig.session.recording import Recording

_SAME_TIME_S = 1e-7


def stored_events(recording: Recording, trials: TrialEdges) -> pd.DataFrame:
    """The stored events of the better eye, cut at gaps and at the trials' edges."""
    events = recording.events.dropna(subset=["onset_s", "offset_s"])
    events = _one_eye(recording, _merge_blinks(events.sort_values("onset_s", kind="stable")))
    time = recording.samples["time_s"].to_numpy()
    interval = sample_interval(time)
    after_gap = gap_starts(time, interval)
    edges = np.concatenate(
        [trials.onsets_s, trials.offsets_s, time[after_gap - 1], time[after_gap]]
    )
    pieces, later = _cut(events, np.unique(edges))
    pieces["carried_over"] = (
        later & (pieces["kind"] == "fixation") & pieces["onset_s"].isin(trials.pictures_s)
    )
    pieces["duration_s"] = pieces["offset_s"] - pieces["onset_s"] + interval
    in_gap = pieces["onset_s"].isin(time[after_gap - 1]) & (
        later | pieces["offset_s"].isin(time[after_gap])
    )
    return pieces.loc[~in_gap, list(COLUMNS)].reset_index(drop=True)


def _overlap(events: pd.DataFrame, others: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which of `events` overlap one of `others`, and the position of the last such one."""
    index = np.searchsorted(others["onset_s"], events["offset_s"], "right") - 1
    ends = np.append(others["offset_s"].to_numpy(), -np.inf)
    return ends[index] >= events["onset_s"].to_numpy(), index


def _merge_blinks(events: pd.DataFrame) -> pd.DataFrame:
    """An EyeLink wraps each blink in a saccade, which is the lid's doing: make it the blink."""
    events = events.reset_index(drop=True)
    for _, own in events.groupby("eye"):
        saccades, blinks = own[own["kind"] == "saccade"], own[own["kind"] == "blink"]
        touches, index = _overlap(blinks, saccades)
        blinks, around = blinks[touches], saccades.iloc[index[touches]]
        inside = around["onset_s"].to_numpy() <= blinks["onset_s"].to_numpy()
        inside &= around["offset_s"].to_numpy() >= blinks["offset_s"].to_numpy()
        wrappers = around.index[inside].unique()
        events.loc[wrappers, "kind"] = "blink"
        events.loc[wrappers, events.columns.difference(["kind", "eye", "onset_s", "offset_s"])] = (
            np.nan
        )
        events = events.drop(blinks.index[inside])
    return events


def _one_eye(recording: Recording, events: pd.DataFrame) -> pd.DataFrame:
    sided = events["eye"].isin(["left", "right"])
    if events.loc[sided, "eye"].nunique() < 2 and (sided.all() or not sided.any()):
        return events
    fixations = events[events["kind"] == "fixation"]
    if not (sided[fixations.index]).all():
        # The tracker has combined the eyes itself.
        return events[~sided]
    seconds = (fixations["offset_s"] - fixations["onset_s"]).groupby(fixations["eye"]).sum()
    periods = eye_periods(recording, {eye: seconds.get(eye, 0) for eye in ("left", "right")})
    number = np.searchsorted([period.start_s for period in periods], events["onset_s"], "right") - 1
    chosen = []
    for index, own in events.groupby(number):
        lead, *rest = (own[own["eye"] == eye] for eye in periods[index].eyes)
        chosen.append(_fill(lead, rest[0]) if rest else lead)
    return pd.concat(chosen).sort_values("onset_s", kind="stable")


def _fill(lead: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """`lead`, and the other eye's events from when only that one was tracked, moved to match."""
    own, others = (events[events["kind"] == "fixation"] for events in (lead, other))
    paired, index = _overlap(others, own)
    extra = other[~_overlap(other, lead[lead["kind"] != "blink"])[0]].copy()
    for axis in ("x_px", "y_px"):
        offsets = own[axis].to_numpy()[index[paired]] - others[axis].to_numpy()[paired]
        if np.isfinite(offsets).any():
            extra[[axis, f"start_{axis}", f"end_{axis}"]] += np.nanmedian(offsets)
    # A "blink" through which the other eye went on looking was only a loss of that eye.
    replaced = _overlap(lead, extra[extra["kind"] == "fixation"])[0]
    kept = lead[~replaced]
    return pd.concat([kept, extra[~_overlap(extra, kept)[0]]])


def _cut(events: pd.DataFrame, edges: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """The events in pieces that hold no edge, and which pieces are not their event's first."""
    first = np.searchsorted(edges, events["onset_s"] + _SAME_TIME_S)
    count = np.maximum(np.searchsorted(edges, events["offset_s"] - _SAME_TIME_S) - first, 0) + 1
    source = np.repeat(np.arange(len(events)), count)
    place = np.arange(source.size) - (np.cumsum(count) - count)[source]
    pieces = events.iloc[source].reset_index(drop=True)
    later, earlier = place > 0, place < count[source] - 1
    pieces.loc[later, "onset_s"] = edges[(first[source] + place - 1)[later]]
    pieces.loc[earlier, "offset_s"] = edges[(first[source] + place)[earlier]]
    return pieces, later
