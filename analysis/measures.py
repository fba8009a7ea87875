"""The steps that read a session's file, and the little that is kept of it afterwards."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazerig.analysis.events.detect import detect_events
from gazerig.analysis.events.stream import GazeStream, gaze_stream
from gazerig.analysis.pipeline.cache import Cache, Record, digest
from gazerig.analysis.pipeline.parallel import Workers
from gazerig.analysis.settings import AnalysisSettings, detector_thresholds
from gazerig.analysis.trial_events import sort_events
from gazerig.analysis.trial_quality import measure_trials, summarize_session
from gazerig.session.checksums import file_hash
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen
from gazerig.session.hdf5 import read_session, sample_count
from gazerig.session.recording import Recording
from gazerig.session.recovery import recover

MAX_VARIABLES = 200
TRACE_HZ = 30
TRACE_LOST = -32768
_TABLES = (
    "samples",
    "trials",
    "variables",
    "calibrations",
    "validations",
    "validation_points",
    "gaps",
    "notes",
    "runs",
)
_UNUSED = ("device_time_s", "left_pupil", "right_pupil", "sticker_distance_mm", "sdk_delay_s")
# Gaze with fewer different positions than this is too plain to identify a recording.
_DISTINCTIVE = 50


@dataclass(frozen=True, eq=False, repr=False)
class Session:
    """One session without its samples."""

    path: Path
    sha256: str
    attrs: dict[str, Any]
    participant: str
    protocol: str
    simulated: bool
    screen: Screen
    trials: pd.DataFrame
    summary: dict[str, Any]
    log: pd.DataFrame
    """The operator's notes, reasons for overrides and remarks on import: `time_s`, `text`."""
    trace: np.ndarray
    """Gaze during the trials at `TRACE_HZ`, `trace_points` rows of (x, y) for each."""
    trace_points: np.ndarray
    gaze_hash: str
    detector: str
    thresholds: dict[str, float]
    events: dict[str, pd.DataFrame]

    def __repr__(self) -> str:
        return f"<Session {self.path}>"


def measure_sessions(
    paths: Sequence[Path], settings: AnalysisSettings, cache: Cache, workers: Workers
) -> tuple[list[Session], dict[Path, str]]:
    """The sessions that could be read, and for each other file the reason."""
    with ThreadPoolExecutor(4) as threads:
        hashes = dict(zip(paths, threads.map(_identify, paths), strict=True))
    failed = {path: str(it) for path, it in hashes.items() if isinstance(it, GazerigError)}
    jobs = [
        SessionJob(path, sha256, settings.detector, settings.thresholds)
        for path, sha256 in hashes.items()
        if isinstance(sha256, str)
    ]
    sessions = []
    for job, records in zip(jobs, cache.run(jobs, workers, "Sessions"), strict=True):
        if isinstance(records, GazerigError):
            failed[job.path] = str(records)
            continue
        header, events = Recording(records["quality"]["attrs"]), records["events"]
        sessions.append(
            Session(
                job.path,
                job.sha256,
                participant=header.participant,
                protocol=header.protocol,
                simulated=header.simulated,
                screen=header.screen,
                detector=events.pop("detector"),
                thresholds=events.pop("thresholds"),
                events=events,
                **records["quality"],
            )
        )
    return sessions, failed


@dataclass
class SessionJob:
    path: Path
    sha256: str
    detector: str | None
    thresholds: dict[str, float]

    def keys(self) -> dict[str, str]:
        events = digest(self.sha256, self.detector, self.thresholds)
        return {"quality": digest(self.sha256), "events": events}

    def cost(self) -> tuple[int, float]:
        # The file's size says little: a long recording of one steady eye packs very well.
        try:
            samples = sample_count(self.path)
        except GazerigError:
            samples = 0  # The steps will report it.
        return 10_000_000 + 60 * samples, 0.05 + 3e-7 * samples

    def quality(self) -> Record:
        with self._named_faults():
            recording = self._recording
            # Reading these proves that they are there, while a fault can still name this file.
            _ = recording.participant, recording.protocol, recording.simulated, recording.screen
            stream = gaze_stream(recording)
            trials = measure_trials(recording, stream)
            trace, points = _trace(stream, trials)
            return {
                "attrs": json.loads(json.dumps(recording.attrs, default=str)),
                "trials": _with_variables(trials, recording.variables),
                "summary": summarize_session(recording, trials),
                "log": _operator_log(recording),
                "trace": trace,
                "trace_points": points,
                "gaze_hash": _gaze_hash(recording, stream),
            }

    def events(self) -> Record:
        with self._named_faults():
            recording = self._recording
            own = recording.attrs.get("detector")
            detector = self.detector or own or "adaptive"
            found = detect_events(recording, detector, **self.thresholds)
            if recording.samples.empty:
                detector = "tracker"
            return {
                "detector": detector,
                "thresholds": {
                    name: self.thresholds.get(name, default)
                    for name, default in detector_thresholds(detector).items()
                },
                **sort_events(found, recording.trials, recording.screen),
            }

    @cached_property
    def _recording(self) -> Recording:
        recording = read_session(self.path, tables=_TABLES, skip=_UNUSED)
        if recording.samples.empty or "tracker" in (self.detector, recording.attrs.get("detector")):
            recording.events = read_session(self.path, tables=["events"]).events
        return recording

    @contextmanager
    def _named_faults(self) -> Iterator[None]:
        """Whatever is wrong inside one file must not stop the others."""
        try:
            yield
        except GazerigError as error:
            if str(self.path) in str(error):
                raise
            raise GazerigError(f"{self.path}: {error}") from error
        except (LookupError, ValueError, TypeError, AttributeError, MemoryError) as error:
            raise GazerigError(
                f"{self.path} cannot be analysed ({error!r}). Check it with `gazerig verify`."
            ) from error


def _identify(path: Path) -> str | GazerigError:
    try:
        recover(path)
        return file_hash(path)
    except GazerigError as error:
        return error
    except OSError as error:
        return GazerigError(f"Cannot read {path}: {error.strerror}. Check its permissions.")


def _with_variables(trials: pd.DataFrame, variables: pd.DataFrame) -> pd.DataFrame:
    """A column `var_<name>` for each of the commonest trial variables, such as a condition."""
    if variables.empty:
        return trials
    keys = ["trial", "attempt"]
    common = variables["name"].value_counts().index[:MAX_VARIABLES]
    latest = variables[variables["name"].isin(common)].drop_duplicates([*keys, "name"], keep="last")
    wide = latest.pivot(index=keys, columns="name", values="value").add_prefix("var_")
    return trials.join(wide, on=keys).fillna(dict.fromkeys(wide, ""))


def _trace(stream: GazeStream, trials: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    time = stream.time_s
    if not time.size:
        return np.empty((0, 2), np.int16), np.zeros(len(trials), int)
    onsets = trials["onset_s"].to_numpy()
    # Stopping at the last sample bounds the trace even if a trial's offset is wild.
    seconds = np.minimum(trials["offset_s"].to_numpy(), time[-1]) - onsets
    points = np.clip(np.ceil(np.nan_to_num(seconds) * TRACE_HZ), 0, time.size).astype(int)
    step = np.arange(points.sum()) - (np.cumsum(points) - points).repeat(points)
    wanted = onsets.repeat(points) + step / TRACE_HZ
    at = np.minimum(np.searchsorted(time, wanted), time.size - 1)
    gaze = np.column_stack([stream.x_px[at], stream.y_px[at]])
    gaze[np.abs(time[at] - wanted) > max(1 / TRACE_HZ, stream.interval_s)] = np.nan
    trace = np.nan_to_num(np.clip(gaze, -30_000, 30_000).round(), nan=TRACE_LOST)
    return trace.astype(np.int16), points


def _operator_log(recording: Recording) -> pd.DataFrame:
    checks = recording.validations
    remarks = recording.attrs.get("source", {}).get("remarks", [])
    rows = [
        *((np.nan, f"On import: {remark}") for remark in remarks),
        *zip(recording.notes["time_s"], recording.notes["text"], strict=True),
        *(
            (checks["time_s"][row], f"Failed validation overridden: {checks['reason'][row]}")
            for row in np.flatnonzero(checks["outcome"] == "overridden")
        ),
    ]
    times, texts = np.array(rows, object).reshape(-1, 2).T
    return pd.DataFrame({"time_s": times.astype(float), "text": texts})


def _gaze_hash(recording: Recording, stream: GazeStream) -> str:
    x = stream.x_px if stream.x_px.size else recording.events["x_px"].to_numpy()
    if len(np.unique(x[:: max(1, x.size // 5000)])) < _DISTINCTIVE:
        return ""
    return hashlib.sha256(np.ascontiguousarray(x).data).hexdigest()
