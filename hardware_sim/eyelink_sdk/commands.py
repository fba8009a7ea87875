"""The commands that the simulated Host knows, and the values that each takes."""

import re

_NUMBER = r"-?\d+(\.\d+)?"
_SWITCH = "YES|NO|ON|OFF|1|0"
_SAMPLE_FIELDS = "LEFT|RIGHT|GAZE|GAZERES|HREF|RAW|PUPIL|AREA|HTARGET|BUTTON|STATUS|INPUT"
_EVENT_TYPES = "LEFT|RIGHT|FIXATION|FIXUPDATE|SACCADE|BLINK|MESSAGE|BUTTON|INPUT"
REMOTE_MOUNTS = ("RTABLER", "RBTABLER", "ARTABLER", "ABRTABLE")
MONOCULAR_MOUNTS = ("RTABLER", "ARTABLER", "MTABLER", "AMTABLER", "TOWER")
_MOUNTS = {*REMOTE_MOUNTS, *MONOCULAR_MOUNTS, "BTABLER", "ABTABLER", "BTOWER"}


def _several(pattern: str, more: str) -> str:
    return f"({pattern})([ ,]+({pattern})){more}"


# Name: (the form of its value, what the Host holds when it starts).
SETTINGS = {
    "elcl_select_configuration": ("|".join(sorted(_MOUNTS)), "RBTABLER"),
    "binocular_enabled": (_SWITCH, "0"),
    "active_eye": ("LEFT|RIGHT", "RIGHT"),
    "select_eye_after_validation": (_SWITCH, "1"),
    "sample_rate": ("250|500|1000|2000", "1000"),
    "screen_pixel_coords": (_several(_NUMBER, "{3}"), "0, 0, 1023, 767"),
    "screen_phys_coords": (_several(_NUMBER, "{3}"), "-200, 150, 200, -150"),
    "screen_distance": (_several(_NUMBER, "?"), "600"),
    "calibration_type": ("H3|HV3|HV5|HV9|HV13", "HV9"),
    "enable_automatic_calibration": (_SWITCH, "0"),
    "automatic_calibration_pacing": (r"\d+", "1000"),
    "saccade_velocity_threshold": (_NUMBER, "22"),
    "saccade_acceleration_threshold": (_NUMBER, "4000"),
    "saccade_motion_threshold": (_NUMBER, "0"),
    "saccade_pursuit_fixup": (_NUMBER, "60"),
    "saccade_onset_verify_time": (r"\d+", "4"),
    "saccade_offset_verify_time": (r"\d+", "20"),
    "blink_offset_verify_time": (r"\d+", "12"),
    "pupil_size_diameter": (_SWITCH, "0"),
    "aux_mouse_simulation": (_SWITCH, "0"),
    "file_sample_data": (_several(_SAMPLE_FIELDS, "*"), "LEFT,RIGHT,GAZE"),
    "link_sample_data": (_several(_SAMPLE_FIELDS, "*"), "LEFT,RIGHT,GAZE"),
    "file_event_filter": (_several(_EVENT_TYPES, "*"), "LEFT,RIGHT"),
    "link_event_filter": (_several(_EVENT_TYPES, "*"), "LEFT,RIGHT"),
}
# What pylink's constructor sends, whatever the lab had set. It means 0.15 by that 0.
ON_CONNECTING = (
    "saccade_velocity_threshold = 30",
    "saccade_acceleration_threshold = 8000",
    "saccade_motion_threshold = 0",
    "saccade_pursuit_fixup = 60",
    "link_event_filter = LEFT,RIGHT,FIXATION,FIXUPDATE,SACCADE,BLINK,BUTTON,INPUT",
)


def split(text: str) -> tuple[str, str]:
    """A command's name and value. The equals sign is optional."""
    name, *value = re.split(r"\s*=\s*|\s+", text.strip(), maxsplit=1)
    return name, "".join(value)


def as_held(name: str, value: str) -> str | None:
    """`value` as the Host reads it back, which is not as it was sent; None if it is no good."""
    form = SETTINGS[name][0]
    if not re.fullmatch(form, value):
        return None
    if form == _SWITCH:
        return "1" if value in ("YES", "ON", "1") else "0"
    if name.endswith("_coords"):
        return ", ".join(f"{float(word):f}" for word in re.split("[ ,]+", value))
    return value
