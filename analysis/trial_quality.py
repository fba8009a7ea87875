"""Data quality of each trial of a session, and of the session as a whole."""

from typing import Any

import numpy as np
import pandas as pd

from gazerig.analysis.events.labels import sample_interval
from gazerig.analysis.events.stream import EYE_NAMES, GazeStream
from gazerig.session.quality import gaze_quality
from gazerig.session.recording import Recording

WINDOW_S = 0.1
"""Short enough that most windows of free viewing hold no saccade, so their median is noise."""
PRECISION = ["rms_s2s_deg", "std_deg", "bcea_deg2"]
MEASURES = [*PRECISION, "data_loss", "effective_rate_hz"]
_BLOCK_SAMPLES = 1 << 18


def measure_trials(recording: Recording, stream: GazeStream) -> pd.DataFrame:
    """The session's trials with `duration_s`, `eye`, `accuracy_deg` and `MEASURES`.

    Accuracy is the mean error of the last validation before the trial. Precision is the median
    over windows of `WINDOW_S`. What a session cannot tell, for want of samples or of validations,
    is NaN.
    """
    trials = recording.trials
    onsets, offsets = trials["onset_s"].to_numpy(), trials["offset_s"].to_numpy()
    values = np.full((len(trials), len(MEASURES)), np.nan)
    eyes = np.zeros(len(trials), int)
    # A session of our own always has samples to deliver. An import may hold fixations alone.
    if stream.time_s.size or recording.events.empty:
        for row in np.flatnonzero(offsets > onsets):
            start = np.searchsorted(stream.time_s, onsets[row])
            stop = np.searchsorted(stream.time_s, offsets[row])
            values[row] = _measure(recording, stream, start, stop, offsets[row] - onsets[row])
            used = [np.count_nonzero(stream.eye[start:stop] == code) for code in (1, 2, 3)]
            eyes[row] = np.argmax([0, *used])
    validations = recording.validations.dropna(subset="time_s").sort_values("time_s", kind="stable")
    before = np.searchsorted(validations["time_s"], onsets, "right")
    accuracy = np.append(np.nan, validations["mean_deg"])[before]
    added = {
        "duration_s": offsets - onsets,
        "eye": EYE_NAMES[eyes],
        "accuracy_deg": np.where(np.isnan(onsets), np.nan, accuracy),
        **dict(zip(MEASURES, values.T, strict=True)),
    }
    return pd.concat([trials, pd.DataFrame(added)], axis=1)


def summarize_session(recording: Recording, trials: pd.DataFrame) -> dict[str, Any]:
    """One session's quality, over the complete main trials among those from `measure_trials`."""
    main = trials[(trials["status"] == "complete") & ~trials["practice"]]
    validations = recording.validations
    final = validations.loc[validations["purpose"] == "final", "mean_deg"]
    points = recording.validation_points
    kept = validations.loc[~validations["outcome"].isin(["retried", "ended"]), "validation"]
    points = points[points["validation"].isin(kept)]
    eyes = main["eye"][main["eye"] != ""]
    return {
        "eye": eyes.mode().iloc[0] if len(eyes) else "",
        "ending": recording.runs["ending"].iloc[-1] if len(recording.runs) else "",
        "samples": len(recording.samples),
        "sample_rate_hz": recording.sample_rate_hz,
        "accuracy_deg": float(main["accuracy_deg"].mean()),
        "final_accuracy_deg": float(final.max()),
        "distance_mm": median(recording.samples["distance_mm"].to_numpy()[::16]),
        **{name: median(main[name]) for name in PRECISION},
        **{f"validation_{name}": median(points[name]) for name in ("rms_s2s_deg", "std_deg")},
        **{name: time_average(main, name) for name in ("data_loss", "effective_rate_hz")},
        "calibrations": len(recording.calibrations),
        "validations": len(validations),
        "overrides": int((validations["outcome"] == "overridden").sum()),
        "dropped_frames": int(main["dropped_frames"].sum()),
    }


def time_average(trials: pd.DataFrame, column: str) -> float:
    """The mean of a column with each trial weighted by its duration; NaN if none has a value."""
    known = trials[column].notna().to_numpy()
    values, weights = (trials[name].to_numpy()[known] for name in (column, "duration_s"))
    return float(np.average(values, weights=weights)) if known.any() else np.nan


def median(values: Any) -> float:
    """The median of the values that are not NaN, or NaN if there is none."""
    known = np.asarray(values, float)
    known = known[np.isfinite(known)]
    return float(np.median(known)) if known.size else np.nan


def _measure(
    recording: Recording, stream: GazeStream, start: int, stop: int, duration_s: float
) -> list[float]:
    rate_hz = recording.sample_rate_hz
    if not rate_hz > 0:
        rate_hz = 1 / stream.interval_s if stream.interval_s else 1.0
    if "source" in recording.attrs and stop > start:
        # Other software often marks a trial before it starts to record, which is not data loss.
        # Nor is a pause in the recording, or a block at a lower rate.
        time_s, gaps = stream.time_s[start:stop], recording.gaps
        if stop - start > 10 and (interval_s := sample_interval(time_s[:1000])) * rate_hz > 1.9:
            rate_hz = 1 / interval_s
        begins, ends = gaps["start_s"].to_numpy(), gaps["end_s"].to_numpy()
        paused = (
            (gaps["cause"].to_numpy() == "paused") & (begins >= time_s[0]) & (ends <= time_s[-1])
        )
        paused_s = (ends[paused] - begins[paused] - 1 / rate_hz).sum()
        duration_s = time_s[-1] - time_s[0] + 1 / rate_hz - paused_s
    # A trial may last for hours, so it is measured in blocks of equal size.
    parts = (stop - start) // _BLOCK_SAMPLES + 1
    edges = [start + (stop - start) * part // parts for part in range(parts + 1)]
    blocks = [
        vars(
            gaze_quality(
                recording.screen,
                stream.time_s[part],
                stream.x_px[part],
                stream.y_px[part],
                rate_hz=rate_hz,
                distance_mm=stream.distance_mm[part],
                duration_s=duration_s / parts,
                window_s=WINDOW_S,
            )
        )
        for part in map(slice, edges, edges[1:])
    ]
    if len(blocks) == 1:
        return [blocks[0][name] for name in MEASURES]
    table = pd.DataFrame(blocks)
    return [median(table[name]) if name in PRECISION else table[name].mean() for name in MEASURES]
