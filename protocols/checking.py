"""Give the preflight the tracker and the window that a session would get."""

from collections.abc import Callable
from pathlib import Path

from gazerig.experiment.clock import RealClock
from gazerig.experiment.display.window import WindowDisplay
from gazerig.experiment.preflight.results import Check, Report
from gazerig.experiment.preflight.rig_check import check_rig
from gazerig.protocols.rigs import choose_rig
from gazerig.protocols.wiring import make_tracker
from gazerig.session.rig import REAL_TRACKERS


def run_check(
    rig: Path | str | None = None,
    *,
    tracker: str | None = None,
    out: Path | str = ".",
    seconds: float = 5.0,
    window: bool = True,
    first_contact: bool | None = None,
    on_check: Callable[[Check], object] = lambda check: None,
) -> Report:
    """Check the tracker, the screen and the folder `out`. A simulated `tracker` needs no `rig`.

    `first_contact` adds the checks for a new device, by default if it is real. `on_check` gets
    each result as it comes.
    """
    the_rig = choose_rig(rig, tracker, "textures" if tracker == "sim-tobii" else "views3d")
    clock, simulated = RealClock(), the_rig.tracker.kind not in REAL_TRACKERS

    def open_window() -> WindowDisplay:
        return WindowDisplay(the_rig, clock, simulated=simulated, preview=rig is None)

    return check_rig(
        the_rig,
        clock,
        lambda: make_tracker(the_rig, clock),
        open_window if window else None,
        out=Path(out),
        seconds=seconds,
        first_contact=first_contact,
        on_check=on_check,
    )
