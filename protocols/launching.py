"""Put a protocol, a display, a tracker, a clock and a console together for one run."""

import logging
import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gazerig.experiment.clock import Clock, RealClock, VirtualClock
from gazerig.experiment.display.base import Display
from gazerig.experiment.display.headless import HeadlessDisplay
from gazerig.experiment.display.window import WindowDisplay, find_monitor
from gazerig.experiment.intake import Form
from gazerig.experiment.runner import Outcome, Run, record_session
from gazerig.experiment.status import session_status
from gazerig.experiment.storage import Earlier
from gazerig.experiment.study import Study
from gazerig.hardware_sim.autopilot import Autopilot
from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.participant import Participant
from gazerig.protocols import wiring
from gazerig.protocols.loading import Protocol
from gazerig.protocols.rigs import PAPER_RIGS, device_of
from gazerig.session.errors import GazerigError
from gazerig.session.rig import REAL_TRACKERS, load_rig

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Options:
    """How a session is run. `run_session` and `resume_session` take these as keywords."""

    auto: bool = False
    """The simulator answers for both participant and operator."""
    window: bool = True
    speed: float = 1.0
    """Times real time; `math.inf` is virtual time, which needs `auto` and no window."""
    console: str | None = "127.0.0.1"
    """Where the operator console listens, as HOST or HOST:PORT; None for no console."""
    form: Mapping[str, Any] = field(default_factory=dict)
    """Answers to the operator's form, which are then not asked."""
    person: Participant | None = None
    """Who sits before a simulated tracker; by default the seed and the code decide."""
    on_device: Callable[[Device], None] | None = None
    """Called with a simulated tracker's device before the run, to inject faults."""
    hurry: bool = False
    """With `auto`, every screen is answered within a second."""

    def check(self, kind: str | None) -> None:
        if kind in REAL_TRACKERS and (self.auto or not self.window or self.speed != 1):
            raise GazerigError("--auto, --no-window and --speed are for simulated trackers only.")
        if not self.speed > 0:
            raise GazerigError(f"--speed is {self.speed}. Give a number above 0.")
        if math.isinf(self.speed) and (self.window or not self.auto):
            raise GazerigError("Virtual time needs --auto and --no-window. Add them.")
        if not self.window and kind == "mouse":
            raise GazerigError("The mouse needs a window. Drop --no-window, or use --tracker sim.")
        if not (self.window or self.auto or self.console):
            raise GazerigError("With no window and no console nobody can answer. Add --auto.")


@dataclass(frozen=True)
class Setup:
    """A study that has passed every check. `rig_file` is None on a paper's imagined rig."""

    protocol: Protocol
    study: Study
    rig_file: Path | None = None

    @property
    def imitating(self) -> str:
        """The device that the plain simulator models: the lab's own, or else the paper's."""
        named = load_rig(self.rig_file).tracker.kind if self.rig_file else None
        paper = PAPER_RIGS[self.protocol.settings.based_on].tracker.kind
        return str(device_of(named) or paper)


def launch(
    setup: Setup,
    path: Path,
    participant: str,
    options: Options,
    *,
    earlier: Earlier | None = None,
    redo: tuple[int, ...] = (),
    verdict: bool = True,
) -> Outcome:
    """Record one run into `path`, whose lock the caller holds."""
    settings, rig = setup.study.settings, setup.study.rig
    virtual = math.isinf(options.speed)
    start_s = earlier.resume_at_s if earlier else 0.0
    clock: Clock = VirtualClock(start_s) if virtual else RealClock(start_s, options.speed)
    pilot = device = None
    answers = dict(options.form)
    if rig.tracker.kind not in REAL_TRACKERS:
        person = options.person or wiring.synthetic_participant(rig, settings.seed, participant)
        responds = options.auto or not options.window
        pilot = Autopilot(person, responds=responds, operates=options.auto, hurry=options.hurry)
        if options.auto:
            answers = {"operator": "autopilot", "consent": "yes", **person.intake(), **answers}
    tobii = (device_of(rig.tracker.kind) or setup.imitating) == "tobii"
    form = Form(
        settings, rig.screen.distance_mm, answers, ask=not options.auto, measures_distance=tobii
    )
    if form.refused:
        raise GazerigError("Nothing was recorded: consent was not given.")
    if options.window:
        find_monitor(rig.screen.index)  # Before a console's link is printed in vain.
    with ExitStack() as stack:
        console = None
        if options.console and not virtual:
            from gazerig.experiment.console.link import open_console

            console = stack.enter_context(open_console(options.console))
        if rig.tracker.kind in REAL_TRACKERS:
            tracker = wiring.make_tracker(rig, clock)
        with closing(_display(setup, clock, options)) as display:
            if pilot:
                if rig.tracker.kind != "mouse":
                    device = wiring.simulated_device(rig, clock, person, setup.imitating)
                    if options.on_device:
                        options.on_device(device)
                # With nobody at the mouse, it still has to follow the targets.
                tracker = wiring.make_tracker(
                    rig,
                    clock,
                    device=device,
                    pointer=lambda: (options.auto and pilot.target) or display.pointer_px,
                )
            attrs = {
                "protocol_source": setup.protocol.source,
                "rig_file": str(setup.rig_file or ""),
            }
            parts = setup.study, setup.protocol.script, clock, tracker, display, form, attrs
            outcome = record_session(Run(path, participant, *parts, console, pilot, earlier, redo))
        if verdict:
            outcome = replace(outcome, status=session_status(outcome.path))
            if console and outcome.status:
                console.update({"verdict": list(outcome.status.lines)})
    return outcome


def _display(setup: Setup, clock: Clock, options: Options) -> Display:
    study, kind = setup.study, setup.study.rig.tracker.kind
    if not options.window:
        if not options.auto:
            log.info("There is no window: play the operator on the console.")
        return HeadlessDisplay(clock, study.rig.screen.refresh_hz)
    own = {name: text for name, text in study.settings.extra.items() if isinstance(text, str)}
    return WindowDisplay(
        study.rig,
        clock,
        background=study.settings.background,
        simulated=kind not in REAL_TRACKERS,
        preview=setup.rig_file is None,
        pointer=kind == "mouse",
        texts=study.settings.texts.model_dump() | own,
        hashes=study.hashes,
    )
