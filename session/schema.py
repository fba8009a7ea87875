"""Every table and column of a session file. docs/file-format.md is checked against it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 1


class Column(NamedTuple):
    dtype: str
    units: str
    meaning: str

    @property
    def missing(self) -> Any:
        """What stands in a row that does not give this column."""
        return {"str": "", "bool": False, "int64": 0}.get(self.dtype, np.nan)


def _text(meaning: str) -> Column:
    return Column("str", "text", meaning)


def _flag(meaning: str) -> Column:
    return Column("bool", "boolean", meaning)


def _count(meaning: str) -> Column:
    return Column("int64", "count", meaning)


def _real(units: str, meaning: str) -> Column:
    return Column("float64", units, meaning)


def _signal(units: str, meaning: str) -> Column:
    # Both vendors deliver 32-bit floats, so a wider type would store nothing more.
    return Column("float32", units, meaning)


_TIME = _real("s", "Session clock")
_TRIAL = _count("Place in the planned order, from 1")
_ATTEMPT = _count("Which showing of that trial, from 1")
_VALIDATION = _count("Number of the validation, from 1")
_PLANNED = {
    "stimulus": _text("File name within the stimulus set"),
    "stimulus_sha256": _text("Hash of that file"),
    "mask_sha256": _text("Hash of its mask; empty if it has none"),
    "input": _text("File name of the input texture shown on the left; empty if none"),
    "input_sha256": _text("Hash of that file"),
    "object": _text("Object, from stimuli.csv"),
    "view": _text("View, from stimuli.csv"),
    "method": _text("Synthesis method, from stimuli.csv"),
    "block": _count("Block, from 1; 0 for practice"),
    "practice": _flag("A practice trial"),
}

TABLES: dict[str, dict[str, Column]] = {
    "samples": {
        "time_s": _real("s", "Time of capture on the session clock; strictly rising"),
        "device_time_s": _real("s", "The tracker's own stamp; may restart after a reconnection"),
        "left_x_px": _signal("px", "Left eye's gaze, from the screen's left edge"),
        "left_y_px": _signal("px", "Left eye's gaze, from the screen's top edge"),
        "right_x_px": _signal("px", "Right eye's gaze, from the screen's left edge"),
        "right_y_px": _signal("px", "Right eye's gaze, from the screen's top edge"),
        "left_pupil": _signal("pupil_units", "Left pupil size, in the file's `pupil_units`"),
        "right_pupil": _signal("pupil_units", "Right pupil size"),
        "distance_mm": _signal("mm", "Measured distance from the eyes to the screen (Tobii)"),
        # Kept apart: the camera stands well in front of the screen, so this gives no degrees.
        "sticker_distance_mm": _signal("mm", "From the camera to the forehead sticker (EyeLink)"),
        "sdk_delay_s": _signal("s", "The SDK's own stamp on the session clock, minus `time_s`"),
    },
    "plan": {"trial": _TRIAL, **_PLANNED},
    "trials": {
        "trial": _TRIAL,
        "attempt": _ATTEMPT,
        **_PLANNED,
        "status": _text("`complete`, `superseded`, or `interrupted` and not yet shown again"),
        "seen_before": _flag("An earlier attempt had already shown the picture"),
        "onset_s": _real("s", "The flip that showed the picture"),
        "offset_s": _real("s", "The flip that removed it"),
        "left_px": _real("px", "Left edge of the picture on the screen"),
        "top_px": _real("px", "Its top edge"),
        "width_px": _real("px", "Its width on the screen"),
        "height_px": _real("px", "Its height on the screen"),
        "picture_width_px": _real("px", "The file's own width, after EXIF rotation"),
        "picture_height_px": _real("px", "The file's own height"),
        "scale": _real("ratio", "Screen pixels per picture pixel; 1 unless `fit` scaled it"),
        "input_left_px": _real("px", "Left edge of the input texture on the screen"),
        "input_top_px": _real("px", "Its top edge"),
        "input_width_px": _real("px", "Its width on the screen"),
        "input_height_px": _real("px", "Its height on the screen"),
        "timing": _text("`frames`, or `clock` where the display has no vsync"),
        "frames": _count("Refreshes for which the picture was meant to stay"),
        "dropped_frames": _count("Refreshes missed while it was shown"),
        "fixation_check": _flag("A fixation target stood at the centre until the onset"),
        "rating": _real("score", "The participant's rating"),
        "response_time_s": _real(
            "s", "From the prompt's flip to the response; NaN if it was held up"
        ),
        "response_device": _text("`keyboard`, `mouse` or `simulated`"),
    },
    "variables": {
        "trial": _TRIAL,
        "attempt": _ATTEMPT,
        "name": _text("Name that the script or the imported file gave"),
        "value": _text("Its value"),
    },
    "events": {
        "kind": _text("The tracker's own `fixation`, `saccade` or `blink`"),
        "eye": _text("`left`, `right` or `both`"),
        "onset_s": _real("s", "First sample, on the session clock"),
        "offset_s": _real("s", "Last sample"),
        "x_px": _real("px", "Mean position of a fixation"),
        "y_px": _real("px", "Mean position of a fixation"),
        "start_x_px": _real("px", "Start of a saccade"),
        "start_y_px": _real("px", "Start of a saccade"),
        "end_x_px": _real("px", "End of a saccade"),
        "end_y_px": _real("px", "End of a saccade"),
        "amplitude_deg": _real("deg", "Size of a saccade"),
        "peak_velocity_deg_s": _real("deg/s", "Peak velocity of a saccade"),
    },
    "calibrations": {
        "calibration": _count("Number of the calibration, from 1"),
        "time_s": _TIME,
        "points": _count("Targets shown"),
        "succeeded": _flag("The tracker computed a calibration"),
        "detail": _text("The tracker's own account of it"),
        "data": _text("The tracker's calibration in base64, where it gives one"),
    },
    "validations": {
        "validation": _VALIDATION,
        "calibration": _count("The calibration in force"),
        "time_s": _TIME,
        "purpose": _text("`calibration`, `check`, `final` or `imported`"),
        "mean_deg": _real("deg", "Mean error over the targets, for the eyes in `eyes`"),
        "worst_deg": _real("deg", "Largest error, for those eyes"),
        "passed": _flag("Within the protocol's limits"),
        "eyes": _text("Eyes to use from here on: `left`, `right` or `both`"),
        "outcome": _text("`accepted`, `retried`, `overridden`, `ended` or `recorded`"),
        "reason": _text("The operator's reason for an override"),
    },
    "validation_points": {
        "validation": _VALIDATION,
        "eye": _text("`left` or `right`"),
        "target_x_px": _real("px", "Target"),
        "target_y_px": _real("px", "Target"),
        "gaze_x_px": _real("px", "Mean gaze"),
        "gaze_y_px": _real("px", "Mean gaze"),
        "accuracy_deg": _real("deg", "Angle between the target and the mean gaze"),
        "rms_s2s_deg": _real("deg", "Root mean square of the steps between samples"),
        "std_deg": _real("deg", "Standard deviation of the samples"),
        "data_loss": _real("ratio", "Share of the expected samples that were missing"),
    },
    "fixation_checks": {
        "trial": _TRIAL,
        "onset_s": _real("s", "The flip that showed the target"),
        "offset_s": _real("s", "When the check passed or timed out"),
        "passed": _flag("Gaze rested on the target in time"),
        "error_deg": _real("deg", "Distance from the target to the last gaze"),
    },
    "clock": {
        "time_s": _real("s", "Session clock, midway between question and reply"),
        "device_time_s": _real("s", "The tracker's reply"),
        "round_trip_s": _real("s", "Time between question and reply"),
        "residual_s": _real("s", "`time_s` minus the mapped reply"),
    },
    "gaps": {
        "start_s": _real("s", "Last sample before the gap"),
        "end_s": _real("s", "First sample after it"),
        "missing_samples": _count("At the nominal rate"),
        "cause": _text("`stream`, or what had stopped the recording"),
    },
    "messages": {"time_s": _TIME, "text": _text("What happened, from gazerig or the script")},
    "notes": {"time_s": _TIME, "text": _text("What the operator wrote")},
    "runs": {
        "run_id": _text("One row for the first run and one for each resume"),
        "time_s": _TIME,
        "started_utc": _text("ISO 8601"),
        "software": _text("Versions in use, as JSON"),
        "tracker": _text("What the tracker reported of itself, as JSON"),
        "script": _text("The protocol script's source"),
        "refresh_hz": _real("Hz", "Measured refresh rate; the rig's where there is no vsync"),
        "ending": _text("`finished`, or what cut it short; empty if the process died"),
    },
}

# A later journal row with the same key updates the earlier one.
KEYS = {
    "plan": ("trial",),
    "trials": ("trial", "attempt"),
    "validations": ("validation",),
    "runs": ("run_id",),
}

# Root attributes that hold JSON text in the file, and dictionaries or lists in a Recording.
JSON_ATTRS = frozenset({"settings", "rig", "intake", "software", "tracker_details", "source"})

SAMPLE_DTYPE = np.dtype(
    [(name, np.dtype(column.dtype).newbyteorder("<")) for name, column in TABLES["samples"].items()]
)
Samples = NDArray[np.void]


def blank_samples(count: int) -> Samples:
    """`count` samples with every column missing."""
    return np.full(count, np.nan, SAMPLE_DTYPE)
