"""What the JSON files of a BIDS dataset say."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from gazerig.session.recording import Recording
from gazerig.session.schema import TABLES

GAZE_COLUMNS = ["timestamp", "x_coordinate", "y_coordinate", "pupil_size"]
_TRIAL_COLUMNS = [
    "trial",
    "attempt",
    "block",
    "status",
    "stimulus",
    "input",
    "object",
    "view",
    "method",
    "left_px",
    "top_px",
    "width_px",
    "height_px",
    "rating",
    "dropped_frames",
]
EVENT_COLUMNS: dict[str, dict[str, str]] = {
    "trial_type": {"Description": "`main` or `practice`"},
    "response_time": {"Description": "From the rating prompt to the response", "Units": "s"},
    "stim_file": {"Description": "The picture shown"},
    **{name: {"Description": TABLES["trials"][name].meaning} for name in _TRIAL_COLUMNS},
}
_PUPIL = {
    "mm": ("Pupil diameter", "mm"),
    "area": ("Pupil area in the camera's image", "arbitrary"),
    "diameter": ("Pupil diameter in the camera's image", "arbitrary"),
}
_DEVICE = {
    "Manufacturer": "maker",
    "ManufacturersModelName": "model",
    "DeviceSerialNumber": "serial",
    "SoftwareVersions": "firmware",
    "EyeTrackingMethod": "method",
}


def dataset(recording: Recording) -> dict[str, Any]:
    return {
        "Name": f"{recording.protocol} (simulated)" if recording.simulated else recording.protocol,
        "BIDSVersion": "1.11.0",
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "gazerig", "Version": version("gazerig")}],
        "Simulated": recording.simulated,
    }


def readme(recording: Recording) -> str:
    return "SIMULATED DATA: no person produced it.\n\n" * recording.simulated + (
        "Eye tracking exported by gazerig. Gaze is in pixels from the top left of the screen, with "
        "y down.\nEach row of an events file is one showing of a picture. Those whose status is "
        "not `complete`,\nand practice trials, are normally left out of results. Time that the "
        "tracker did not record is\nfilled with n/a, so that sampling is regular.\n"
    )


def events(recording: Recording, columns: Iterable[str]) -> dict[str, Any]:
    screen = recording.screen
    presentation = {
        "ScreenDistance": screen.distance_mm / 1000,
        "ScreenSize": [screen.width_mm / 1000, screen.height_mm / 1000],
        "ScreenResolution": [int(screen.width_px), int(screen.height_px)],
        "ScreenOrigin": ["top", "left"],
    }
    described = {name: EVENT_COLUMNS[name] for name in columns if name in EVENT_COLUMNS}
    return _task(recording) | {"StimulusPresentation": presentation} | described


def physio(recording: Recording, eye: str, rate_hz: float) -> dict[str, Any]:
    attrs = recording.attrs
    stated = attrs.get("source", {}).get("eye_stated", True)
    pupil, pupil_units = _PUPIL.get(
        attrs["pupil_units"], ("Pupil size; the source does not say area or diameter", "arbitrary")
    )
    details = attrs.get("tracker_details") or {}
    device = {key: attrs.get(f"tracker_{it}") or details.get(it) for key, it in _DEVICE.items()}
    return {
        **_task(recording),
        "SamplingFrequency": rate_hz,
        "StartTime": 0,
        "Columns": GAZE_COLUMNS,
        "PhysioType": "eyetrack",
        "RecordedEye": eye if stated else "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen",
        "timestamp": {"Description": "Time on the session's clock", "Units": "s"},
        "x_coordinate": {"Description": "Gaze, from the screen's left edge", "Units": "pixel"},
        "y_coordinate": {"Description": "Gaze, from the screen's top edge", "Units": "pixel"},
        "pupil_size": {"Description": pupil, "Units": pupil_units},
        **{key: str(value) for key, value in device.items() if value},
        **_calibration(recording, eye),
        "SessionID": attrs["session_id"],
        "ParticipantCode": recording.participant,
    }


def physio_events(recording: Recording) -> dict[str, Any]:
    return _task(recording) | {
        "Columns": ["onset", "duration", "trial_type", "message"],
        "OnsetSource": "timestamp",
        "Description": "The tracker's own events, and the session's messages",
        "trial_type": {"Description": "`fixation`, `saccade` or `blink`"},
    }


def _task(recording: Recording) -> dict[str, Any]:
    return {"TaskName": recording.protocol, "Simulated": recording.simulated}


def _calibration(recording: Recording, eye: str) -> dict[str, Any]:
    """This eye's errors, over the validations that were in force during some trial."""
    found: dict[str, Any] = {}
    if len(recording.calibrations):
        found["CalibrationCount"] = len(recording.calibrations)
    validations = recording.validations.sort_values("time_s", kind="stable")
    before = validations["time_s"].searchsorted(recording.trials["onset_s"].dropna(), "right")
    used = validations["validation"].to_numpy()[before[before > 0] - 1]
    points = recording.validation_points
    points = points[points["validation"].isin(used) & (points["eye"] == eye)]
    if len(errors := points["accuracy_deg"].dropna()):
        found["AverageCalibrationError"] = round(float(errors.mean()), 3)
        found["MaximalCalibrationError"] = round(float(errors.max()), 3)
    return found
