"""Plain tables of samples or of fixations, in screen pixels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.analysis.importers.source import EYES, Row, Source, event_rows, stretches, take
from gazerig.analysis.importers.stamps import usual_interval
from gazerig.session.errors import GazerigError
from gazerig.session.numerals import MISSING
from gazerig.session.tables import column_key, read_table

_LABELS = {
    **dict.fromkeys(["image", "picture", "stim", "stimulus_name", "file"], "stimulus"),
    **dict.fromkeys(["observer", "subject", "participant_id", "subject_id"], "participant"),
    "trial_id": "trial",
    "simulated": "simulated",
}
_TIMES = {"time_ms": 1e3, "time_s": 1, "time_us": 1e6, "timestamp_ms": 1e3, "timestamp_s": 1}
_DURATIONS = {"duration_ms": 1e3, "duration_s": 1}
_ONSETS = {"onset_ms": 1e3, "onset_s": 1, "start_ms": 1e3, "start_s": 1} | _TIMES
_SIDED = [f"{eye}_{part}" for eye in EYES for part in ("x_px", "y_px", "pupil")]
# Trials that have no common clock are laid end to end, this far apart.
_BETWEEN_TRIALS_S = 1.0
_SHORTEST_FIXATION_S = 0.05


def is_sample_table(path: Path, keys: set[str]) -> bool:
    gaze = any({f"{eye}xpx", f"{eye}ypx"} <= keys for eye in ("", *EYES))
    if not (gaze and _has(keys, _TIMES)):
        return False
    return not is_fixation_table(keys) or _stamped_like_samples(path)


def is_fixation_table(keys: set[str]) -> bool:
    return {"xpx", "ypx"} <= keys and _has(keys, _DURATIONS)


def _stamped_like_samples(path: Path) -> bool:
    """Beside samples, a duration is the trial's or an event's: rows follow each other sooner."""
    table = _read(path, ["x_px", "y_px"], ["x_px", "y_px", *_TIMES, *_DURATIONS])
    time, duration = (
        next(table[name] / per_s for name, per_s in units.items() if name in table)
        for units in (_TIMES, _DURATIONS)
    )
    labels = [table[name] for name in ("participant", "stimulus", "trial") if name in table]
    steps = time.groupby(labels).diff() if labels else time.diff()
    # Not the median: a list of both eyes' fixations has a short step in every second row.
    step = steps[steps > 0].quantile(0.9)
    return bool(step < _SHORTEST_FIXATION_S or step < duration.median() / 4)


def read_samples(path: Path, keys: set[str]) -> list[Source]:
    for eye in EYES:
        absent = [axis for axis in "xy" if f"{eye}{axis}px" not in keys]
        if len(absent) == 1:
            raise GazerigError(
                f"{path}: it lacks {eye}_{absent[0]}_px. Add that column, or delete the {eye} "
                "eye's other coordinate."
            )
    numeric = [*_TIMES, "x_px", "y_px", "pupil", "pupil_mm", "distance_mm", *_SIDED]
    table = _read(path, [name for name in numeric if column_key(name) in keys], numeric)
    table["time"] = _seconds(path, table, _TIMES)
    sided = any(f"{eye}_x_px" in table for eye in EYES)
    in_mm = "pupil_mm" in table and "pupil" not in table
    if not sided:
        pupil = "pupil_mm" if in_mm else "pupil"
        table = table.rename(columns={"x_px": _SIDED[0], "y_px": _SIDED[1], pupil: _SIDED[2]})
    sources = []
    for source, rows in _people(path, table, "sample table"):
        time, labels = rows["time"].to_numpy(), _trial_labels(rows)
        source.samples = {name: rows[name].to_numpy() for name in _SIDED if name in rows}
        if "distance_mm" in rows:
            if (usual := rows["distance_mm"][rows["distance_mm"] > 0].median()) < 200:
                raise GazerigError(f"{path}: distance_mm is about {usual:g}. Give millimetres.")
            source.samples["distance_mm"] = rows["distance_mm"].to_numpy()
        spans = stretches(*labels)
        falls = np.setdiff1d(np.flatnonzero(np.diff(time) < 0) + 1, [start for start, _ in spans])
        if len(falls):
            raise GazerigError(
                f"{path}, line {rows.index[falls[0]]}: time runs backwards. Sort the rows by time, "
                "or add a `trial` or `participant` column if a new one starts here."
            )
        source.samples |= {"device_time_s": time, "time_s": _one_clock(time, time, spans, source)}
        time, interval = source.samples["time_s"], np.nan_to_num(usual_interval(time))
        # Rows with no label lie between trials, unless no row has one.
        named = [span for span in spans if any(label[span[0]] for label in labels)]
        source.trials = [
            _trial(labels, start, time[start], time[stop - 1] + interval)
            for start, stop in named or spans
        ]
        source.lost_as_corner, source.eye_stated = True, sided
        source.pupil_units = "mm" if in_mm else "unknown"
        sources.append(source)
    return sources


def read_fixations(path: Path) -> list[Source]:
    table = _read(path, ["x_px", "y_px"], ["x_px", "y_px", *_DURATIONS, *_ONSETS])
    table["duration"] = _seconds(path, table, _DURATIONS)
    if (table["duration"] < 0).any():
        line = table.index[(table["duration"] < 0).argmax()]
        raise GazerigError(f"{path}, line {line}: the duration is negative. Correct the cell.")
    timed = any(name in table for name in _ONSETS)
    if timed:
        table["onset"] = _seconds(path, table, _ONSETS)
    sources = []
    for source, rows in _people(path, table, "fixation table"):
        if not timed:
            # The rows may be sorted by fixation number: gather each picture's, keeping their order.
            keys = list(zip(*_trial_labels(rows), strict=True))
            rows = rows.iloc[pd.factorize(pd.Series(keys))[0].argsort(kind="stable")]
        labels, duration = _trial_labels(rows), rows["duration"].to_numpy()
        spans = stretches(*labels)
        if timed:
            onset = rows["onset"].to_numpy()
        else:
            onset = np.concatenate([duration[a:b].cumsum() - duration[a:b] for a, b in spans])
        onset = _one_clock(onset, onset + duration, spans, source if timed else None).round(6)
        offset = (onset + duration).round(6)
        position = {name: rows[name].to_numpy() for name in ("x_px", "y_px")}
        source.events = event_rows("fixation", "both", onset, offset_s=offset, **position)
        source.trials = [_trial(labels, a, onset[a:b].min(), offset[a:b].max()) for a, b in spans]
        placed = np.isfinite(position["x_px"] + position["y_px"])
        if not placed.all():
            source.events = take(source.events, placed)
            source.remarks.append(
                f"Line {rows.index[placed.argmin()]} and any like it: no position, left out."
            )
        source.eye_stated = False
        sources.append(source)
    return sources


def _has(keys: set[str], names: dict[str, float]) -> bool:
    return any(column_key(name) in keys for name in names)


def _read(path: Path, header: list[str], numeric: list[str]) -> pd.DataFrame:
    table = read_table(
        path, required=header, aliases=_LABELS, numeric=numeric, others=False, line_index=True
    )
    if table.empty:
        raise GazerigError(f"{path}: the table has a header but no rows. Export it again.")
    return table


def _seconds(path: Path, table: pd.DataFrame, units: dict[str, float]) -> pd.Series:
    name = next(name for name in units if name in table)
    if table[name].isna().any():
        line = table.index[table[name].isna().argmax()]
        raise GazerigError(f"{path}, line {line}: {name} is empty. Fill it in, or delete the row.")
    return table[name] / units[name]


def _people(path: Path, table: pd.DataFrame, format: str) -> Iterator[tuple[Source, pd.DataFrame]]:
    # gazerig's own CSV export marks simulated data, and the mark must survive the way back.
    simulated = "simulated" in table and "true" in map(str.lower, table["simulated"].unique())
    if "participant" not in table:
        yield Source(format, simulated=simulated), table
        return
    blank = table["participant"] == ""
    if blank.any() and not blank.all():
        raise GazerigError(
            f"{path}, line {blank.idxmax()}: the participant is empty. Fill it in on every row."
        )
    groups = table.groupby("participant", sort=False)
    for number, (label, rows) in enumerate(groups, 1):
        person = number * (len(groups) > 1)
        yield Source(format, simulated=simulated, label=label, person=person), rows


def _trial_labels(rows: pd.DataFrame) -> list[np.ndarray]:
    labels = []
    for name in ("stimulus", "trial"):
        label = rows[name] if name in rows else pd.Series("", rows.index)
        absent = [it for it in label.unique() if it.lower() in MISSING]
        labels.append(label.mask(label.isin(absent), "").to_numpy())
    return labels


def _trial(labels: list[np.ndarray], row: int, onset_s: float, offset_s: float) -> Row:
    stimulus, trial = (label[row] for label in labels)
    variables = {"trial_id": trial} if trial else {}
    return {"stimulus": stimulus, "onset_s": onset_s, "offset_s": offset_s, "variables": variables}


def _one_clock(
    starts: np.ndarray, ends: np.ndarray, spans: list[tuple[int, int]], source: Source | None
) -> np.ndarray:
    """`starts` as they are if the trials share a clock; else with the trials laid end to end."""
    first = np.array([starts[a:b].min() for a, b in spans])
    last = np.array([ends[a:b].max() for a, b in spans])
    order = first.argsort(kind="stable")
    if (first[order][1:] >= last[order][:-1] - 1e-9).all():
        return starts
    if source:
        source.remarks.append("Time restarts between trials, so they were laid end to end.")
    placed = first[0] + np.append(0, np.cumsum(last - first + _BETWEEN_TRIALS_S)[:-1])
    return starts + np.repeat(placed - first, [b - a for a, b in spans])
