"""From a label for each sample to a row for each event."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gazerig.analysis.events.labels import Label, gap_starts
from gazerig.analysis.events.saccades import measure_saccades
from gazerig.analysis.events.stream import EYE_NAMES, GazeStream
from gazerig.session.geometry import Screen

COLUMNS = (
    "kind",
    "eye",
    "onset_s",
    "offset_s",
    "duration_s",
    "x_px",
    "y_px",
    "start_x_px",
    "start_y_px",
    "end_x_px",
    "end_y_px",
    "amplitude_deg",
    "peak_velocity_deg_s",
    "carried_over",
)
_TARGET_DEG, _FILTER_EDGE_S = 2.0, 0.02
_KINDS = np.array([label.name.lower() for label in Label], dtype=object)


class TrialEdges(NamedTuple):
    onsets_s: np.ndarray
    offsets_s: np.ndarray
    pictures_s: np.ndarray
    """The onsets at which a picture appeared. Other trials may begin with a mere marker."""


def trial_edges(trials: pd.DataFrame) -> TrialEdges:
    times = trials["onset_s"], trials["offset_s"], trials["onset_s"][trials["stimulus"] != ""]
    return TrialEdges(*(column.dropna().to_numpy() for column in times))


def event_table(
    stream: GazeStream,
    labels: np.ndarray,
    screen: Screen,
    trials: TrialEdges,
    *,
    margin_s: float = 0.0,
) -> pd.DataFrame:
    """One row per run of equal labels, cut at gaps and at the trials' onsets and offsets.

    `margin_s` is how far a saccade may reach into the fixations on either side.
    """
    time, x, y = stream.time_s, stream.x_px, stream.y_px
    gaps = gap_starts(time, stream.interval_s)
    begun = np.searchsorted(time, trials.onsets_s)
    # A sample on the very offset is the trial's last, unless the next trial starts with it.
    removed = np.searchsorted(time, np.setdiff1d(trials.offsets_s, trials.onsets_s), "right")
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    edges = np.unique(np.concatenate([[0, time.size], changes, gaps, begun, removed]))
    first, last = edges[:-1], edges[1:] - 1
    kind = labels[first]

    def total(values: np.ndarray) -> np.ndarray:
        return _sum_runs(values, edges)

    valid = stream.eye != 0
    count = total(valid)
    fixation = (kind == Label.FIXATION) & (count > 0)
    left, right = (total(stream.eye & code != 0) for code in (1, 2))
    # An eye is named if it gave at least half as many samples as the other.
    eye = (left > 0) * (2 * left >= right) + 2 * (right > 0) * (2 * right >= left)
    # A blink may have no valid sample: it takes the eyes of the event before it.
    eye = eye[np.maximum.accumulate(np.where(eye > 0, np.arange(eye.size), 0))]
    columns: dict[str, Any] = {
        "kind": _KINDS[kind],
        "eye": EYE_NAMES[eye],
        "onset_s": time[first],
        "offset_s": time[last],
        "duration_s": time[last] - time[first] + stream.interval_s,
    }
    for name, values in (("x_px", x), ("y_px", y)):
        mean = total(np.where(valid, values, 0)) / np.maximum(count, 1)
        columns[name] = np.where(fixation, mean, np.nan)

    saccade = np.flatnonzero(kind == Label.SACCADE)
    measures = measure_saccades(stream, screen, first[saccade], last[saccade], gaps, margin_s)
    for name, values in measures.items():
        columns[name] = np.full(first.size, np.nan)
        columns[name][saccade] = values
    shown = np.searchsorted(time, trials.pictures_s)
    continued = np.r_[False, fixation[:-1]] & ~np.isin(first, gaps) & np.isin(first, shown)
    # Where recording starts with the picture, a look at the centre is taken for the drift check's.
    starts = np.r_[0, gaps]
    start = starts[np.searchsorted(starts, first, "right") - 1]
    opening = np.isin(start, shown) & (time[first] - time[start] < _FILTER_EDGE_S)
    central = screen.angle_deg(columns["x_px"], columns["y_px"], *screen.centre_px) < _TARGET_DEG
    columns["carried_over"] = fixation & (continued | (opening & central))
    keep = fixation | (kind > Label.FIXATION)
    return pd.DataFrame({name: columns[name][keep] for name in COLUMNS})


def _sum_runs(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Sums between consecutive edges, in batches, since `reduceat` copies all it is given."""
    sums = []
    for start in range(0, edges.size - 1, 4096):
        own = edges[start : start + 4097]
        sums.append(np.add.reduceat(values[own[0] : own[-1]], own[:-1] - own[0], dtype=float))
    return np.concatenate(sums)
