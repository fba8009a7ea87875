"""Tell the Host about the rig, and read back what it accepted."""

import math
import re
from dataclasses import dataclass, field

from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.eyelink.host import Host
from gazerig.session.rig import Rig

RATES_HZ = (250, 500, 1000, 2000)
DEFAULT_RATE_HZ = 500
MOUNT = "elcl_select_configuration"
# Name: (remote, binocular). Desktop, arm, tower, primate and long-range mounts.
MOUNTS = {
    **dict.fromkeys(("RBTABLER", "ABRTABLE"), (True, True)),
    **dict.fromkeys(("RTABLER", "ARTABLER"), (True, False)),
    **dict.fromkeys(("BTABLER", "ABTABLER", "BTOWER", "BPRIM", "BLRR"), (False, True)),
    **dict.fromkeys(("MTABLER", "AMTABLER", "TOWER", "MPRIM", "MLRR"), (False, False)),
}
# With another value of one of these, positions or times would be wrong.
ESSENTIAL = ("sample_rate", "binocular_enabled", "screen_pixel_coords", "screen_phys_coords")
_STREAMS = {
    "file_sample_data": "LEFT,RIGHT,GAZE,HREF,RAW,AREA,HTARGET,GAZERES,BUTTON,STATUS,INPUT",
    "link_sample_data": "LEFT,RIGHT,GAZE,GAZERES,AREA,HTARGET,STATUS,INPUT",
    "file_event_filter": "LEFT,RIGHT,FIXATION,SACCADE,BLINK,MESSAGE,BUTTON,INPUT",
    "link_event_filter": "LEFT,RIGHT,FIXATION,SACCADE,BLINK,MESSAGE",
}
_SWITCHES = {"YES": "1", "ON": "1", "TRUE": "1", "NO": "0", "OFF": "0", "FALSE": "0"}


@dataclass
class ReadBack:
    """The Host's replies, and the settings that it changed or did not tell."""

    values: dict[str, str] = field(default_factory=dict)
    differing: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)


def wanted_rate_hz(rig: Rig) -> int:
    rate_hz = rig.tracker.rate_hz or DEFAULT_RATE_HZ
    if rate_hz not in RATES_HZ:
        raise TrackerError(
            f"An EyeLink has no rate of {rate_hz:g} Hz. Set tracker.rate_hz in the rig file to "
            "250, 500, 1000 or 2000."
        )
    return int(rate_hz)


def calibration_points(rig: Rig, points: int) -> int:
    """The nearest layout that the Host has. Its nine points do not suit remote mode."""
    layouts = (3, 5, 13) if rig.tracker.mode == "remote" else (3, 5, 9, 13)
    return next((layout for layout in layouts if layout >= points), 13)


def configure(host: Host, rig: Rig) -> ReadBack:
    """Send every setting to an offline Host. Raises if one that matters did not take."""
    found = ReadBack()
    _check_mount(host, rig, found)
    wanted = _wanted(rig)
    for name, value in (wanted | _STREAMS).items():
        host.command(f"{name} = {value}")
    for name, value in wanted.items():
        reply = found.values[name] = host.read(name)
        same = _agree(value, reply)
        if same is None:
            found.unconfirmed.append(name)
        elif not same and name in ESSENTIAL:
            raise TrackerError(
                f"The EyeLink Host was sent `{name} = {value}` but holds {reply}. Its mount or "
                "its camera's licence may not allow that: change the rig file's tracker "
                "settings, or the Host's Set Options screen."
            )
        elif not same:
            found.differing.append(f"{name} is {reply}, not {value}")
    for name in ("pupil_size_diameter", "remote_distance_warn_range"):
        found.values[name] = host.read(name)
    return found


def numbers(text: str) -> list[float]:
    """The numbers in a reply, with a switch as 0 or 1; none if it holds anything else."""
    words = [_SWITCHES.get(word, word) for word in text.upper().replace(",", " ").split()]
    if all(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", word) for word in words):
        return [float(word) for word in words]
    return []


def _wanted(rig: Rig) -> dict[str, str]:
    screen, tracker = rig.screen, rig.tracker
    right, top = round(screen.width_mm / 2, 1), round(screen.height_mm / 2, 1)
    return {
        "binocular_enabled": "YES" if tracker.eyes == "both" else "NO",
        **({} if tracker.eyes == "both" else {"active_eye": tracker.eyes.upper()}),
        # Otherwise a validation on the Host may switch to the better eye.
        "select_eye_after_validation": "NO",
        "sample_rate": str(wanted_rate_hz(rig)),
        "screen_pixel_coords": f"0 0 {screen.width_px - 1} {screen.height_px - 1}",
        "screen_phys_coords": f"{-right:g} {top:g} {right:g} {-top:g}",
        "screen_distance": f"{screen.distance_mm:.0f}",
        # After the pixel coordinates, because it places the targets in them.
        "calibration_type": "HV13",
        "enable_automatic_calibration": "YES",
        "automatic_calibration_pacing": "1000",
        # As text: pylink's own setter sends 0.15 as 0, and its constructor has just done so.
        "saccade_velocity_threshold": f"{tracker.saccade_velocity_deg_s:g}",
        "saccade_acceleration_threshold": f"{tracker.saccade_acceleration_deg_s2:g}",
        "saccade_motion_threshold": f"{tracker.saccade_motion_deg:g}",
        "saccade_pursuit_fixup": "60",
    }


def _agree(sent: str, reply: str) -> bool | None:
    """None where the reply is absent, or in a form that cannot be compared."""
    if reply.upper() == sent:
        return True
    ours, theirs = numbers(sent), numbers(reply)
    if not ours or len(ours) != len(theirs):
        return None
    # The Host may keep whole millimetres.
    margin = 0.51 if len(ours) > 1 else 0.0
    return all(
        math.isclose(a, b, rel_tol=1e-4, abs_tol=margin) for a, b in zip(ours, theirs, strict=True)
    )


def _check_mount(host: Host, rig: Rig, found: ReadBack) -> None:
    """The mount and its lens are facts of the lab, so it is changed only if the rig names one."""
    tracker = rig.tracker
    named = (tracker.mount or "").upper()
    if named:
        host.command(f"{MOUNT} = {named}")
    mount = found.values[MOUNT] = host.read(MOUNT).upper()
    if mount not in MOUNTS:
        found.unconfirmed.append(MOUNT)
        return
    remote, both = tracker.mode == "remote", tracker.eyes == "both"
    fitting = [name for name, it in MOUNTS.items() if it[0] == remote and (it[1] or not both)]
    if mount not in fitting or named not in ("", mount):
        raise TrackerError(
            f"The EyeLink Host is set up as {mount}, but the rig file asks for "
            f"{named or tracker.mode} tracking of {'both eyes' if both else 'one eye'}. On the "
            f"Host's Set Options screen choose one of {', '.join(fitting)} and fit its lens, or "
            "change tracker.mode and tracker.eyes."
        )
