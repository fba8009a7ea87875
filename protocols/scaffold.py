"""A new study folder for a lab to edit."""

import re
from pathlib import Path

from gazerig.protocols.loading import BUILT_IN, HERE, protocol_name
from gazerig.protocols.rigs import PAPER_RIGS
from gazerig.session.atomic import staged_folder
from gazerig.session.errors import GazerigError

_RIG = """\
# What belongs to the lab. These numbers are an example: replace them with your own.
screen:
  measured: false           # true once they are yours; until then no real tracker will run
  index: 0                  # which monitor, counted from 0
  width_px: {width_px}
  height_px: {height_px}
  width_mm: {width_mm:.0f}             # the lit area, without the bezel
  height_mm: {height_mm:.0f}
  distance_mm: {distance_mm:.0f}         # from the eyes to the centre of the screen
  refresh_hz: 60

tracker:
  kind: {kind}             # eyelink, tobii, sim, sim-eyelink, sim-tobii or mouse
{device}"""
_DEVICES = {
    "eyelink": """\
  address: 100.1.1.1        # the Host PC
  rate_hz: 500
  mode: remote              # or head-fixed
  eyes: both                # or left, right
""",
    "tobii": """\
  # address: tet-tcp://192.0.2.10      # without an address or a serial, the one T120 found is used
  rate_hz: 120
""",
}
_EXAMPLE = """

# To draw over the picture and follow live gaze, give `show` a function:
#
#     ring = session.visual("Circle", radius=20, lineColor="red", fillColor=None)
#
#     def follow(seconds_since_onset):
#         if gaze := session.gaze():
#             ring.pos = session.to_window(*gaze)
#             ring.draw()
#
#     session.show(trial, each_frame=follow)
"""


def init_study(folder: Path | str, *, based_on: str = "views3d") -> list[Path]:
    """Write `study.py`, `study.yaml` and `rig.yaml`, copied from a built-in study, in `folder`."""
    if based_on not in BUILT_IN:
        raise GazerigError(f"There is no built-in study {based_on}. Use {' or '.join(BUILT_IN)}.")
    folder, rig = Path(folder), PAPER_RIGS[based_on]
    name, kind = protocol_name(folder.resolve().name), str(rig.tracker.kind)
    settings = (HERE / f"{based_on}.yaml").read_text("utf-8")
    files = {
        "study.py": (HERE / f"{based_on}.py").read_text("utf-8") + _EXAMPLE,
        "study.yaml": re.sub(r"(?m)^name: .*", f'name: "{name}"', settings),
        "rig.yaml": _RIG.format(**rig.screen.model_dump(), kind=kind, device=_DEVICES[kind]),
    }
    if taken := [name for name in files if (folder / name).exists()]:
        raise GazerigError(f"{folder / taken[0]} exists. Choose a new folder.")
    with staged_folder(folder) as stage:
        for name, text in files.items():
            (stage / name).write_text(text, "utf-8")
    return [folder / name for name in files]
