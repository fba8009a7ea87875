"""One run of a session, from the first record to the finished file, however it ends."""

import json
import logging
import math
import platform
import signal
import threading
import traceback
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gazerig.experiment.calibration import Calibrator
from gazerig.experiment.clock import Clock
from gazerig.experiment.console.state import Console
from gazerig.experiment.display.base import Display
from gazerig.experiment.intake import Form
from gazerig.experiment.ledger import Ledger
from gazerig.experiment.loop import FrameLoop, Requests, SessionEnded, StandIn
from gazerig.experiment.recorder import Recorder
from gazerig.experiment.script import Script
from gazerig.experiment.session import Session
from gazerig.experiment.storage import Earlier, store
from gazerig.experiment.study import Study
from gazerig.experiment.supervisor import Supervisor
from gazerig.experiment.trackers.base import Tracker
from gazerig.session import edf_files
from gazerig.session.errors import GazerigError
from gazerig.session.journal_writer import JournalWriter
from gazerig.session.paths import journal_path
from gazerig.session.recording import screen_attrs

if TYPE_CHECKING:
    from gazerig.experiment.status import Status

log = logging.getLogger(__name__)
FINISHED = "finished"


@dataclass
class Run:
    """The parts of one run. The caller holds the session's lock, and closes the display."""

    path: Path
    participant: str
    study: Study
    script: Script
    clock: Clock
    tracker: Tracker
    display: Display
    form: Form
    attrs: dict[str, Any] = field(default_factory=dict)
    console: Console | None = None
    stand_in: StandIn | None = None
    earlier: Earlier | None = None
    redo: tuple[int, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """`ending` is "finished" or what cut the run short, and `error` is set if that was a fault."""

    path: Path
    ending: str
    duration_s: float
    error: str | None = None
    status: "Status | None" = None
    """The verdict on the whole session. A pilot leaves it out."""

    @property
    def complete(self) -> bool:
        return self.ending == FINISHED


def record_session(run: Run) -> Outcome:
    """Connect, run the script, and leave a valid file. With no consent it leaves nothing."""
    requests, started_s = Requests(), run.clock.now()
    durable = not math.isinf(run.clock.speed)
    with _stop_on_signals(requests), ExitStack() as cleanup:
        older_files = edf_files.present(run.path)
        cleanup.callback(run.tracker.close)
        run.tracker.connect(run.path)
        if run.earlier:
            run.earlier.check_tracker(run.tracker.info)
        journal = JournalWriter(journal_path(run.path), durable=durable)
        recorder = Recorder(
            run.tracker, journal, run.clock, (run.earlier or Earlier()).last_sample_s
        )
        loop = FrameLoop(
            run.display, recorder, console=run.console, stand_in=run.stand_in, requests=requests
        )
        run_id, ending, error = uuid.uuid4().hex, FINISHED, None
        try:
            _conduct(run, loop, run_id)
        except SessionEnded as stop:
            ending = str(stop)
        except (KeyboardInterrupt, SystemExit) as stop:
            ending = "Ctrl-C" if isinstance(stop, KeyboardInterrupt) else "the script quit"
        except Exception as fault:  # noqa: BLE001  Whatever it was, the data comes first.
            ending = error = run.script.explain(fault)
            recorder.message(traceback.format_exc())
        recorder.write("runs", {"run_id": run_id, "ending": ending})
        recorder.write("attrs", {"complete": ending == FINISHED})
        journal.sync()
        duration_s = run.clock.now() - started_s
        try:
            last = run.tracker.close()
            if last.fault:
                log.warning("%s", last.fault)
            recorder.keep(last)
        finally:
            if not recorder.storing_gaze and not run.earlier:
                journal.close()
                # An EyeLink was already recording while the form was open.
                for file in {journal.path} | edf_files.present(run.path) - older_files:
                    file.unlink()
                raise GazerigError(f"Nothing was recorded: {ending}.")
            path = store(run.path, journal, durable=durable)
    return Outcome(path, ending, duration_s, error)


def _conduct(run: Run, loop: FrameLoop, run_id: str) -> None:
    study, recorder, earlier = run.study, loop.recorder, run.earlier or Earlier()
    recorder.storing_gaze = False
    plan = earlier.plan(study) if run.earlier else study.plan(run.participant)
    if run.earlier:
        opening = [("attrs", {"session_id": earlier.attrs["session_id"], "complete": False})]
    else:
        opening = [("attrs", _attrs(run)), *(("plan", study.planned_row(it)) for it in plan)]
    opening.append(("runs", _run_row(run) | {"run_id": run_id}))
    # Twice, so that one damaged record cannot make the rest meaningless.
    for table, row in opening * 2:
        recorder.write(table, row)
    loop.monitor.tell({"session": _for_console(run)})
    ledger = Ledger(loop, study, plan, earlier.trials)
    for number in run.redo:
        ledger.redo(number)
    calibrator = Calibrator(
        loop,
        study.rig.geometry,
        study.settings,
        f"{study.settings.seed}\n{run.participant}",
        calibrations=earlier.calibrations,
        validations=earlier.validations,
    )
    supervisor = Supervisor(loop, calibrator, ledger)
    ledger.report(next(iter(ledger.waiting()), None))
    if "intake" not in earlier.attrs:
        supervisor.repeat(lambda: run.form.fill_in(loop))
        if run.form.refused:
            raise SessionEnded("consent was not given")
        recorder.write("attrs", {"intake": run.form.answers})
    elif run.form.answers:
        recorder.message(f"The form, on resuming: {json.dumps(run.form.answers)}")
    recorder.storing_gaze = True
    supervisor.commit()
    session = Session(loop, study, run.participant, ledger, supervisor)
    run.script.function()(session)
    # A trial that is queued after the script's end gets what a resume would give it.
    while not session.finish():
        run.script.function()(session)


def _attrs(run: Run) -> dict[str, Any]:
    study, info = run.study, run.tracker.info
    described = ("kind", "maker", "model", "serial", "firmware", "sdk_version", "method", "details")
    return {
        "session_id": uuid.uuid4().hex,
        "participant": run.participant,
        "protocol": study.settings.name,
        "simulated": info.simulated,
        "complete": False,
        "seed": study.settings.seed,
        "started_utc": _utc_now(),
        "sample_rate_hz": float(info.rate_hz),
        "eyes": info.eyes,
        "pupil_units": info.pupil_units,
        "head_restraint": info.head_restraint,
        **{f"tracker_{name}": getattr(info, name) for name in described},
        **screen_attrs(study.rig.geometry),
        "refresh_hz": run.display.refresh.rate_hz,
        "vsync": run.display.refresh.vsync,
        "detector": study.settings.detector,
        "stimuli_dir": str(study.folder.resolve()),
        "full_length": study.full_length,
        "settings": study.settings.model_dump(mode="json"),
        "rig": study.rig.model_dump(mode="json"),
        "software": _software(),
        **run.attrs,
    }


def _run_row(run: Run) -> dict[str, Any]:
    return {
        "time_s": run.clock.now(),
        "started_utc": _utc_now(),
        "software": json.dumps(_software()),
        "tracker": json.dumps(asdict(run.tracker.info)),
        "script": run.script.source,
        "refresh_hz": run.display.refresh.rate_hz,
    }


def _for_console(run: Run) -> dict[str, Any]:
    settings, info, screen = run.study.settings, run.tracker.info, run.study.rig.geometry
    return {
        "participant": run.participant,
        "protocol": settings.name,
        "tracker": info.model,
        "simulated": info.simulated,
        "rate_hz": info.rate_hz,
        "width_px": screen.width_px,
        "height_px": screen.height_px,
        "px_per_deg": screen.px_per_deg,
        "background": settings.background,
        "rating_steps": settings.rating_steps,
        "distance_range_mm": info.distance_range_mm,
        "vsync": run.display.refresh.vsync,
        "mean_deg": settings.calibration.mean_deg,
        "worst_deg": settings.calibration.worst_deg,
    }


@cache
def _software() -> dict[str, str]:
    packages = {name: version(name) for name in ("gazerig", "psychopy", "numpy", "h5py")}
    return packages | {"python": platform.python_version(), "system": platform.platform()}


def _utc_now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


@contextmanager
def _stop_on_signals(requests: Requests) -> Iterator[None]:
    """Let Ctrl-C end the session between frames. A second one breaks into a script that hangs."""

    def handle(number: int, frame: Any) -> None:
        if requests.stop:
            raise KeyboardInterrupt
        requests.stop = "Ctrl-C" if number == signal.SIGINT else "the system ended the program"

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
