"""The papers' rigs, which simulated trackers use when no rig file is given."""

from pathlib import Path
from typing import get_args

from gazerig.session.errors import GazerigError
from gazerig.session.rig import REAL_TRACKERS, Monitor, Rig, TrackerKind, TrackerSettings, load_rig

PAPER_RIGS = {
    # The width that gives the paper's 64 px/deg at 110 cm.
    "views3d": Rig(
        screen=Monitor(
            width_px=1920, height_px=1080, width_mm=575.973, height_mm=323.985, distance_mm=1100
        ),
        tracker=TrackerSettings(kind="eyelink"),
    ),
    "textures": Rig(
        screen=Monitor(width_px=1280, height_px=1024, width_mm=338, height_mm=270, distance_mm=650),
        tracker=TrackerSettings(kind="tobii"),
    ),
}


def device_of(kind: str | None) -> str | None:
    """ "eyelink" or "tobii" for that device or its stand-in, else None."""
    return next((device for device in REAL_TRACKERS if kind in (device, f"sim-{device}")), None)


def choose_rig(file: Path | str | None, tracker: str | None, paper: str = "views3d") -> Rig:
    """The rig of `file`, or else the `paper`'s, with the tracker that `tracker` or `file` names."""
    rig = load_rig(file) if file else PAPER_RIGS[paper]
    kind = tracker or (rig.tracker.kind if file else None)
    if kind is None or kind not in get_args(TrackerKind):
        raise GazerigError(
            f"Name the tracker, with --tracker or as `tracker.kind` in the rig file: "
            f"{', '.join(get_args(TrackerKind))}."
        )
    if kind in REAL_TRACKERS and not file:
        raise GazerigError(
            "A real tracker never runs on assumed geometry. Measure the screen, and give --rig; "
            "`gazerig init` writes a rig file to fill in."
        )
    if kind in REAL_TRACKERS and not rig.screen.measured:
        raise GazerigError(
            f"{file} still holds example numbers. Measure the screen and the viewing distance, "
            "enter them, and set `measured: true`."
        )
    return with_tracker(rig, kind)


def with_tracker(rig: Rig, kind: str) -> Rig:
    """`rig` with another kind of tracker. One device's settings don't carry to the other."""
    was, will_be = device_of(rig.tracker.kind), device_of(kind)
    kept = TrackerSettings() if was and will_be and was != will_be else rig.tracker
    return rig.model_copy(update={"tracker": kept.model_copy(update={"kind": kind})})
