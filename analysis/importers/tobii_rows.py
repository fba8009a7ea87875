"""Trials, messages and the vendor's events, from rows with the names of `tobii_layouts`."""

import re

import numpy as np
import pandas as pd

from gazerig.analysis.importers.marks import PICTURE
from gazerig.analysis.importers.source import (
    EYES,
    Columns,
    Message,
    Row,
    event_rows,
    stack,
    stretches,
)
from gazerig.analysis.importers.stamps import usual_interval

NO_MEDIA = "No media"
_NOT_STIMULI = ("", NO_MEDIA, "Eyetracker Calibration")
_STARTED = re.compile(r"(?:Image|Movie|Video|Text)(?:Stimulus)?Start")
_ENDED = re.compile(r"(?:Image|Movie|Video|Text)(?:Stimulus)?End")
_PLACE = {
    "left_px": "media_at_x",
    "top_px": "media_at_y",
    "width_px": "media_width",
    "height_px": "media_height",
    "picture_width_px": "picture_width",
    "picture_height_px": "picture_height",
}


def numbers(rows: pd.DataFrame, name: str) -> np.ndarray:
    """A column that the user may not have ticked."""
    return rows[name].to_numpy() if name in rows else np.full(len(rows), np.nan)


def texts(rows: pd.DataFrame, name: str) -> np.ndarray:
    return rows[name].to_numpy() if name in rows else np.full(len(rows), "", object)


def messages(rows: pd.DataFrame) -> list[Message]:
    rows = rows[(texts(rows, "event") != "") | (texts(rows, "key") != "")]
    found = []
    columns = (texts(rows, name) for name in ("event", "event_value", "key"))
    for time_s, event, value, key in zip(rows["time_s"], *columns, strict=True):
        found += [(time_s, f"{event} {value}".strip())] if event else []
        found += [(time_s, f"KeyPress {key}")] if key else []
    return found


def trials(
    rows: pd.DataFrame, marks: list[Message], *, ends_s: np.ndarray | None = None
) -> list[Row]:
    """One trial for each showing of a stimulus; the whole recording if it names none.

    A row lasts until `ends_s`, by default one sample interval.
    """
    time = rows["time_s"].to_numpy()
    if ends_s is None:
        ends_s = time + np.nan_to_num(usual_interval(time))
    starts = sorted(mark for mark in marks if _STARTED.match(mark[1]))
    onsets = np.array([time_s for time_s, _ in starts])
    offsets = np.sort([time_s for time_s, text in marks if _ENDED.match(text)])
    names, files = texts(rows, "stimulus"), texts(rows, "media")
    showing = np.searchsorted(onsets, time, "right")
    if "stimulus" not in rows and "media" not in rows and starts:
        names = np.array(["", *(text.partition(" ")[2] for _, text in starts)], object)[showing]
        names[np.searchsorted(offsets, time, "right") >= showing] = ""
    place = {ours: numbers(rows, theirs) for ours, theirs in _PLACE.items()}
    found: list[Row] = []
    for start, stop in stretches(names, files, showing):
        name = files[start] if PICTURE.search(files[start]) else names[start] or files[start]
        # The rows of the last picture may run on for a sample or two after the next one's event.
        if name in _NOT_STIMULI or (found and stop - start <= 2 and found[-1]["stimulus"] == name):
            continue
        # The event rows time the picture more finely than the samples do.
        reach = 2.5 * (ends_s[start] - time[start])
        onset_s = _nearest(onsets, time[start], reach)
        if found:
            found[-1]["offset_s"] = min(found[-1]["offset_s"], onset_s)
        found.append(
            {"stimulus": name, "onset_s": onset_s}
            | {"offset_s": _nearest(offsets, ends_s[stop - 1], reach)}
            | {ours: column[(start + stop) // 2] for ours, column in place.items()}
        )
    return found or [{"onset_s": time[0], "offset_s": ends_s[-1]}]


def movements(rows: pd.DataFrame, samples: Columns) -> Columns:
    """The fixations and saccades that Tobii's filter marked on the samples."""
    index = np.nan_to_num(numbers(rows, "movement_index"), nan=-1)
    if "movement" in rows:
        kinds = rows["movement"].str.lower().to_numpy()
    else:
        kinds = np.where(index >= 0, "fixation", "")
    first, stop = np.array(stretches(kinds, index)).T
    time, last = samples["time_s"], stop - 1
    fixation: Columns = {}
    saccade: Columns = {}
    for axis in "xy":
        eyes = [samples[name] for eye in EYES if (name := f"{eye}_{axis}_px") in samples]
        gaze = (np.fmin(eyes[0], eyes[-1]) + np.fmax(eyes[0], eyes[-1])) / 2
        counts = np.add.reduceat(np.isfinite(gaze), first, dtype=float)
        mean = np.add.reduceat(np.nan_to_num(gaze), first) / np.where(counts, counts, np.nan)
        on_media = numbers(rows, f"fixation_media_{axis}") + numbers(rows, f"media_at_{axis}")
        given = np.asarray(rows.get(f"fixation_{axis}", on_media))[first]
        fixation[f"{axis}_px"] = np.where(np.isnan(given), mean, given)
        saccade |= {f"start_{axis}_px": gaze[first], f"end_{axis}_px": gaze[last]}
    parts = []
    for kind, columns in (("fixation", fixation), ("saccade", saccade)):
        own = kinds[first] == kind
        chosen = {name: column[own] for name, column in columns.items()}
        parts.append(event_rows(kind, "both", time[first[own]], offset_s=time[last[own]], **chosen))
    return stack(parts)


def _nearest(times: np.ndarray, time_s: float, reach_s: float) -> float:
    near = times[np.abs(times - time_s) <= reach_s]
    return float(near[np.abs(near - time_s).argmin()] if len(near) else time_s)
