"""The columns of each generation of Tobii's exports, under one set of names.

Pro Lab has written units in square brackets, in round ones and not at all. Names match without
their punctuation, but never without their unit: `[DACS px]` stands beside `[DACS mm]`.
"""

from typing import NamedTuple

from gazerig.session.tables import column_key

TEXT_COLUMNS = frozenset(
    {"participant", "recording", "resolution", "stimulus", "media", "sensor", "movement"}
    | {"event", "event_value", "key", "left_validity", "right_validity", "scene_gaze"}
)
TIME_COLUMNS = ("time_ms", "time_us", "time")


class Layout(NamedTuple):
    name: str
    signature: tuple[str, ...]
    """A header that holds one of these is of this layout."""
    aliases: dict[str, str]
    """Heading: our name."""


def _layout(name: str, signature: tuple[str, ...], columns: dict[str, str]) -> Layout:
    """In `columns`, `|` separates spellings, and the braces stand for each eye and axis."""
    aliases = {}
    for ours, headings in columns.items():
        for eye in ("left", "right"):
            for axis in "xy":
                parts = {"eye": eye, "Eye": eye.title(), "E": eye[0].upper(), "X": axis.upper()}
                for heading in headings.split("|"):
                    aliases[heading.format(**parts)] = ours.format(eye=eye, X=axis)
    return Layout(name, signature, aliases)


_MEDIA = {"media_width": "MediaWidth", "media_height": "MediaHeight"}

STUDIO_2 = _layout(
    "Tobii Studio 1-2",
    ("GazePointXLeft", "GazePointXRight", "GazepointX (L)", "MappedFixationPointX"),
    {
        "time_ms": "Timestamp",
        "fine_us": "MicroSecondTimestamp",
        "device_us": "AbsoluteMicroSecondTimestamp",
        "{eye}_{X}": "GazePoint{X}{Eye}|Gazepoint{X} ({E})",
        "{eye}_pupil": "Pupil{Eye}|Pupil ({E})",
        "{eye}_distance": "Distance{Eye}|Distance ({E})",
        "{eye}_validity": "Validity{Eye}|Validity ({E})",
        "mean_{X}": "GazePoint{X}",
        "movement_index": "FixationIndex",
        "fixation_media_{X}": "MappedFixationPoint{X}",
        "fixation_ms": "FixationDuration",
        "stimulus": "StimuliName",
        "media_at_{X}": "MediaPos{X}",
        **_MEDIA,
        "event": "Event",
        "event_value": "Descriptor",
    },
)
STUDIO_3 = _layout(
    "Tobii Studio 3",
    (
        "GazePointIndex",
        "MediaName",
        "GazeEventType",
        "StudioEvent",
        "GazePointX (ADCSpx)",
        "GazePointLeftX (ADCSpx)",
        "GazePointRightX (ADCSpx)",
        "GazePointLeftX (ADCSmm)",
    ),
    {
        "participant": "ParticipantName",
        "recording": "RecordingName",
        "resolution": "RecordingResolution",
        "time_ms": "RecordingTimestamp",
        "device_us": "EyeTrackerTimestamp",
        "sample_index": "GazePointIndex",
        "{eye}_{X}": "GazePoint{Eye}{X} (ADCSpx)",
        "{eye}_{X}_on_screen": "GazePoint{Eye}{X} (ADCSmm)",
        "{eye}_pupil": "Pupil{Eye}",
        "{eye}_distance": "Distance{Eye}",
        "{eye}_validity": "Validity{Eye}",
        "mean_{X}": "GazePoint{X} (ADCSpx)",
        "mean_media_{X}": "GazePoint{X} (MCSpx)",
        "movement": "GazeEventType",
        "movement_index": "FixationIndex",
        "fixation_media_{X}": "FixationPoint{X} (MCSpx)",
        "stimulus": "MediaName",
        "media_at_{X}": "MediaPos{X} (ADCSpx)",
        **_MEDIA,
        "event": "StudioEvent",
        "event_value": "StudioEventData",
        "key": "KeyPressEvent",
    },
)
PRO_LAB = _layout(
    "Tobii Pro Lab",
    (
        "Recording timestamp [ms]",
        "Recording timestamp [μs]",
        "Recording timestamp [us]",
        "Presented Stimulus name",
        "Eye movement type",
        "Gaze point left X",
        "Gaze point right X",
        "Gaze point left X [DACS px]",
        "Gaze point right X [DACS px]",
        "Gaze point X [DACS px]",
    ),
    {
        "participant": "Participant name",
        "recording": "Recording name",
        "width_px": "Recording resolution width [px]|Recording resolution width",
        "height_px": "Recording resolution height [px]|Recording resolution height",
        "time_ms": "Recording timestamp [ms]",
        "time_us": "Recording timestamp [μs]|Recording timestamp [us]",
        "time": "Recording timestamp|Recording timestamp [?s]",
        "device_us": "Eyetracker timestamp [μs]|Eyetracker timestamp [us]|Eyetracker timestamp",
        "sensor": "Sensor",
        "{eye}_{X}": "Gaze point {eye} {X} [DACS px]|Gaze point {eye} {X}",
        "{eye}_{X}_on_screen": "Gaze point {eye} {X} [DACS mm]",
        "{eye}_pupil": "Pupil diameter {eye} [mm]|Pupil diameter {eye}",
        "{eye}_distance": "Eye position {eye} Z [DACS mm]",
        "{eye}_validity": "Validity {eye}",
        "mean_{X}": "Gaze point {X} [DACS px]|Gaze point {X}",
        "scene_gaze": "Gaze point 3D X|Gaze point 3D X [HUCS mm]",
        "movement": "Eye movement type",
        "movement_index": "Eye movement type index",
        "fixation_{X}": "Fixation point {X} [DACS px]|Fixation point {X}",
        "stimulus": "Presented Stimulus name",
        "media": "Presented Media name",
        "media_at_{X}": "Presented Media position {X} [DACS px]",
        "media_width": "Presented Media width [px]|Presented Media width",
        "media_height": "Presented Media height [px]|Presented Media height",
        "picture_width": "Original Media width [px]|Original Media width",
        "picture_height": "Original Media height [px]|Original Media height",
        "accuracy_deg": "Average validation accuracy [degrees]",
        "event": "Event",
        "event_value": "Event value",
    },
)
SDK = _layout(
    "Tobii SDK",
    ("LGazePos2dx", "RGazePos2dx"),
    {
        "time_us": "Time",
        "time_ms": "RelTimestamp",
        "{eye}_{X}": "{E}GazePos2d{X}",
        "{eye}_pupil": "{E}PupilDm",
        "{eye}_distance": "{E}EyePos3dz",
        "{eye}_validity": "{E}Validity",
    },
)


def recognise(keys: set[str]) -> Layout | None:
    """The layout of a header, given as the `column_key` of each cell."""
    for layout in (STUDIO_2, STUDIO_3, PRO_LAB, SDK):
        if len(keys) > 2 and any(column_key(heading) in keys for heading in layout.signature):
            return layout
    return None
