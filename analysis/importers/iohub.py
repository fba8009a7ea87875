"""PsychoPy ioHub's HDF5 data store: one recording for each session in the file."""

import re
from pathlib import Path

import h5py
import numpy as np

from gazerig.analysis.importers.marks import find_trials
from gazerig.analysis.importers.source import (
    EYES,
    Columns,
    Message,
    Row,
    Source,
    ToPixels,
    event_rows,
    stack,
)
from gazerig.analysis.importers.stamps import in_time_order, recorded_spans
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen
from gazerig.session.text import as_utf8

_SAMPLE_TABLES = ("BinocularEyeSampleEvent", "GazepointSampleEvent", "MonocularEyeSampleEvent")
_LEFT_EYE, _RIGHT_EYE = 21, 22
_PUPIL_UNITS = {70: "area", 71: "diameter", 77: "mm"}
_EVENTS = {
    "FixationEndEvent": ("fixation", {"x_px": "average_gaze_x", "y_px": "average_gaze_y"}),
    "SaccadeEndEvent": (
        "saccade",
        {f"{end}_{axis}_px": f"{end}_gaze_{axis}" for end in ("start", "end") for axis in "xy"},
    ),
    "BlinkEndEvent": ("blink", {}),
}
# Pixels per unit across and up. Its `deg` is linear, as PsychoPy's is.
_SCALES = {
    "pix": lambda s: (1, 1),
    "height": lambda s: (s.height_px, s.height_px),
    "norm": lambda s: (s.width_px / 2, s.height_px / 2),
    "cm": lambda s: (10 * s.width_px / s.width_mm,) * 2,
    "deg": lambda s: (0.017455 * s.distance_mm * s.width_px / s.width_mm,) * 2,
}
_SCREEN_MESSAGE = re.compile(r"Size \(pixels\): \D(\d+)L?, (\d+)L?\D, CoordType: (\w+)")
_WINDOW_LOG = re.compile(r"Registered Win:.*'size': \D*(\d+),\s+(\d+).*?'units': '(\w+)'")
_PAUSE_S = 0.5


def read_iohub(path: Path, gaze_units: str | None) -> list[Source]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            if "format_version" in file.attrs:
                raise GazerigError(f"{path} is a gazerig session already. Analyse it as it is.")
            if "data_collection/events" not in file:
                raise GazerigError(f"{path}: this HDF5 file is not an ioHub data store.")
            data = file["data_collection"]
            tables = {
                name: _rows(table)
                for device in ("eyetracker", "experiment")
                for name, table in data["events"].get(device, {}).items()
                if name in (*_SAMPLE_TABLES, *_EVENTS, "MessageEvent", "LogEvent")
            }
            conditions = [table[:] for table in data.get("condition_variables", {}).values()]
    except (OSError, KeyError, RuntimeError) as error:
        raise GazerigError(f"{path}: the HDF5 file is damaged ({error}). Copy it again.") from error
    recorded = [tables[name]["session_id"] for name in _SAMPLE_TABLES if name in tables]
    sessions = np.unique(np.concatenate([[], *recorded])).astype(int).tolist()
    if not sessions:
        raise GazerigError(f"{path}: holds no eye samples. The tracker was never set recording.")
    sources = []
    for session in sessions:
        own = {name: rows[rows["session_id"] == session] for name, rows in tables.items()}
        source = Source("ioHub", person=session * (len(sessions) > 1), lost_as_corner=True)
        _read_samples(next(own[n] for n in _SAMPLE_TABLES if len(own.get(n, ()))), source)
        _read_events(own, source)
        source.messages = _texts(own.get("MessageEvent"))
        log = "\n".join(text for _, text in _texts(own.get("LogEvent")))
        if device := re.search(r"eyetracker\.(?:hw\.)?([\w.]+)\.EyeTracker", log):
            source.tracker = device[1].removeprefix("sr_research.")
            source.simulated = source.tracker == "mouse"
        _read_screen(path, log, gaze_units, source)
        source.blocks = recorded_spans(source.samples["time_s"], _PAUSE_S)
        marks = _condition_marks(conditions, session)
        source.trials = find_trials(marks or source.messages, source.blocks)
        source.validations = _validations(source.messages)
        sources.append(source)
    return sources


def _rows(table: h5py.Dataset) -> np.ndarray:
    """Only the columns in use: the tables have about fifty."""
    wanted = (
        r"session_id|filter_id|(device_)?time|eye|status|duration|text|.*(gaze_[xy]|measure1.*)"
    )
    return table.fields([name for name in table.dtype.names if re.fullmatch(wanted, name)])[:]


def _texts(rows: np.ndarray | None) -> list[Message]:
    if rows is None:
        return []
    rows = rows[rows["time"].argsort(kind="stable")]
    return [(float(row["time"]), as_utf8(bytes(row["text"])).decode().strip()) for row in rows]


def _read_samples(rows: np.ndarray, source: Source) -> None:
    # ioHub's online filters add their own copy of each sample.
    rows = rows[rows["filter_id"] == rows["filter_id"].min()]
    samples = {"time_s": rows["time"].astype(float), "device_time_s": rows["device_time"]}
    # The status has a digit for each eye, the left first; from 2 up the eye is lost.
    lost = {"left": rows["status"] // 10 >= 2, "right": rows["status"] % 10 >= 2}
    if "gaze_x" in rows.dtype.names:
        source.eye_stated = bool(np.isin(rows["eye"], [_LEFT_EYE, _RIGHT_EYE]).all())
        right, either = rows["eye"] == _RIGHT_EYE, lost["left"] | lost["right"]
        lost, prefixes = {"left": either | right, "right": either | ~right}, ("", "")
    else:
        prefixes = ("left_", "right_")
    for eye, prefix in zip(EYES, prefixes, strict=True):
        x, y, pupil = (rows[prefix + name] for name in ("gaze_x", "gaze_y", "pupil_measure1"))
        gone = lost[eye] | ((x == -1) & (y == -1) & (pupil <= 0))
        for name, values in (("x_px", x), ("y_px", y), ("pupil", pupil)):
            samples[f"{eye}_{name}"] = np.where(gone, np.nan, values)
    source.pupil_units = _PUPIL_UNITS.get(
        rows[f"{prefixes[0]}pupil_measure1_type"].max(), "unknown"
    )
    source.samples = in_time_order(samples)


def _read_events(tables: Columns, source: Source) -> None:
    parts, untimed = [], 0
    for name, (kind, columns) in _EVENTS.items():
        if name in tables:
            timed = (tables[name]["duration"] > 0) & (tables[name]["time"] > 0)
            rows, untimed = tables[name][timed], untimed + int((~timed).sum())
            eye = np.select([rows["eye"] == _LEFT_EYE, rows["eye"] == _RIGHT_EYE], EYES, "both")
            end = rows["time"].astype(float)
            values = {ours: rows[theirs] for ours, theirs in columns.items()}
            parts.append(event_rows(kind, eye, end - rows["duration"], offset_s=end, **values))
    source.events = stack(parts)
    if untimed:
        source.remarks.append(f"{untimed} of the tracker's events have no time, and were left out.")


def _read_screen(path: Path, log: str, units: str | None, source: Source) -> None:
    said = _SCREEN_MESSAGE.search("\n".join(text for _, text in source.messages))
    if found := said or _WINDOW_LOG.search(log):
        # Gaze counts from the middle of the display, which a window need not fill.
        size = {"width_px": int(found[1]), "height_px": int(found[2])}
        (source.stated if said else source.implied).update(size)
        units = found[3] if said else units or found[3]
    if units is None:
        gaze = np.abs([source.samples[f"{eye}_x_px"] for eye in EYES])
        # No other unit of PsychoPy's reaches such numbers.
        units = "pix" if np.count_nonzero(gaze > 100) > 0.05 * np.isfinite(gaze).sum() else None
    if units not in _SCALES:
        problem = f"gaze is in {units!r}" if units else "it does not name the units of its gaze"
        raise GazerigError(
            f"{path}: {problem}. Give the PsychoPy window's with --gaze-units "
            f"({', '.join(_SCALES)})."
        )
    source.to_pixels = _from_centre(units)


def _from_centre(units: str) -> ToPixels:
    def to_pixels(x: np.ndarray, y: np.ndarray, screen: Screen) -> tuple[np.ndarray, np.ndarray]:
        across, up = _SCALES[units](screen)
        return screen.width_px / 2 + x * across, screen.height_px / 2 - y * up

    return to_pixels


def _condition_marks(tables: list[np.ndarray], session: int) -> list[Message]:
    """The table of trial conditions as trial marks, if it has each trial's start and end."""
    marks = []
    for row in (row for table in tables for row in table):
        values = {name.lower(): row[name].tolist() for name in row.dtype.names}
        start, end = values.pop("trial_start", None), values.pop("trial_end", None)
        if values.pop("session_id", None) == session and isinstance(start, float) and end:
            marks.append((start, "TRIALID"))
            for name, value in values.items():
                text = as_utf8(value).decode() if isinstance(value, bytes) else value
                marks.append((start, f"var {name} {text}"))
            marks.append((end, "TRIAL_RESULT"))
    return marks


def _validations(messages: list[Message]) -> list[Row]:
    """The reports of ioHub's validation procedure that are in degrees."""
    rows: list[Row] = []
    report: dict[str, list[str]] = {}
    for time_s, text in messages:
        name, _, value = text.partition(": ")
        if name in ("mean_error", "reporting_unit_type", "passed"):
            report.setdefault(name, []).append(value)
        elif text == "Validation Report Complete":
            *targets, mean = map(float, report.get("mean_error", ["nan"]))
            if targets and report.get("reporting_unit_type", [""])[0].startswith("deg"):
                rows.append(
                    {"validation": len(rows) + 1, "time_s": time_s, "eyes": "both"}
                    | {"mean_deg": mean, "worst_deg": max(targets)}
                    | {"passed": report.get("passed") == ["True"]}
                )
            report = {}
    return rows
