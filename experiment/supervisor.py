"""Everything that takes the screen from the protocol: faults, the operator, calibration."""

import logging
import math
from collections.abc import Callable
from typing import TypeVar

from gazerig.experiment.calibration import END, Calibrator
from gazerig.experiment.dialogs import choose, type_line
from gazerig.experiment.ledger import Ledger
from gazerig.experiment.loop import BLANK, FrameLoop, Interrupted, SessionEnded
from gazerig.experiment.scenes import Choice, Scene, Text
from gazerig.experiment.trackers.base import TrackerError

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_RECONNECT_EVERY_S = 2.0
_MENU = (
    Choice("resume", "space", "continue"),
    Choice("recalibrate", "c", "recalibrate"),
    Choice("redo", "r", "redo the last trial"),
    Choice("note", "t", "type a note"),
    Choice("end", "y", "end the session"),
)


class Supervisor:
    """`wanted` is "calibration" or "check" while the calibration cannot be trusted."""

    def __init__(self, loop: FrameLoop, calibrator: Calibrator, ledger: Ledger):
        self._loop, self._calibrator, self._ledger = loop, calibrator, ledger
        self._recorder, self._journal = loop.recorder, loop.recorder.journal
        self.wanted: str | None = "calibration"
        self._reseat = False

    @property
    def trouble(self) -> bool:
        """A picture must not be shown now. The operator's other requests can wait for its end."""
        faulty = self._recorder.fault or self._journal.error
        return bool(faulty or self.wanted or self._loop.requests.escape)

    def repeat(self, step: Callable[[], Result], *, needs_gaze: bool = False) -> Result:
        """Run `step` until it gets through undisturbed."""
        while True:
            try:
                return step()
            except Interrupted:
                self.attend(for_gaze=needs_gaze)

    def attend(self, *, for_gaze: bool = True) -> bool:
        """See to whatever is pending, and say whether anything was.

        Without `for_gaze` the tracker and the operator's requests wait, so a rating is not lost.
        """
        attended = False
        while step := self._next_step(for_gaze):
            attended = True
            try:
                step()
            except Interrupted:
                continue
        return attended

    def commit(self, scene: Scene = BLANK) -> None:
        """Return once everything so far is on the disk. The frames go on meanwhile."""
        ticket, virtual = self._journal.sync(), math.isinf(self._loop.clock.speed)
        while not self._journal.synced(ticket, timeout_s=0.5 if virtual else 0.0):
            if self._journal.error:
                self.attend(for_gaze=False)
            elif not virtual:
                self.repeat(lambda: self._loop.frame(scene))

    def measure_drift(self) -> None:
        if self.wanted != "calibration":
            self.repeat(self._calibrator.measure_drift, needs_gaze=True)

    def want_check(self, *, reseat: bool = False) -> None:
        self.wanted = self.wanted or "check"
        self._reseat |= reseat

    def queue_redos(self) -> None:
        for number in self._loop.requests.redo:
            self._ledger.redo(number)
        self._loop.requests.redo = ()

    def _next_step(self, for_gaze: bool) -> Callable[[], None] | None:
        requests = self._loop.requests
        if requests.escape or (requests.pause and for_gaze):
            return self._menu
        if self._journal.error:
            return self._wait_for_disk
        if not for_gaze:
            return None
        self._loop.monitor.alert("request", None)
        self.queue_redos()
        if requests.recalibrate:
            self.wanted, requests.recalibrate = "calibration", False
        if self._recorder.fault:
            return self._reconnect
        return self._calibrate if self.wanted else None

    def _calibrate(self) -> None:
        if self.wanted == "check":
            if self._reseat:
                self._calibrator.position_head()
            self.wanted = None if self._calibrator.check() else "calibration"
        else:
            self._calibrator.calibrate()
            self.wanted = None
        self._reseat = False

    def _menu(self) -> None:
        loop, requests = self._loop, self._loop.requests
        # While `escape` is set, Escape itself does nothing, so a second press cannot end anything.
        requests.escape = True
        self._recorder.message("Paused by the operator")
        loop.monitor.alert("request", None)
        total = len(self._ledger.plan)
        text = (
            f"Paused, with {total - len(self._ledger.waiting())} of {total} trials done.\n\n"
            "End the session? It can be resumed later."
        )
        while (choice := choose(loop, Text(text, _MENU, for_operator=True))[0]) == "note":
            if note := type_line(loop, "Note"):
                loop.note(note)
        if choice == "end":
            raise SessionEnded("ended by the operator")
        requests.recalibrate |= choice == "recalibrate"
        requests.redo += (loop.current_trial,) if choice == "redo" else ()
        requests.escape = requests.pause = False
        self._recorder.message("Continued")

    def _wait_for_disk(self) -> None:
        error = self._journal.error
        text = (
            f"The disk will not take more data: {error and error.strerror}.\n\nFree some space in "
            f"{self._journal.path.parent}, or restore the connection to it. Recent data is held "
            "in memory, and the session goes on by itself."
        )
        self._recorder.message(f"Disk fault: {error}")
        self.want_check(reseat=True)
        self._pause("disk", text, lambda: not self._journal.error)

    def _reconnect(self) -> None:
        recorder, clock = self._recorder, self._loop.clock
        text = (
            f"{recorder.fault}\n\nCheck the tracker's power and cable. The session reconnects by "
            "itself, and then checks the calibration."
        )
        due_s, connected_s = clock.now(), math.inf

        def streaming_again() -> bool:
            nonlocal due_s, connected_s
            if not recorder.fault and recorder.last_sample_s > connected_s:
                return True
            if recorder.fault and clock.now() >= due_s:
                try:
                    recorder.tracker.reconnect()
                    recorder.clear_fault()
                    connected_s = clock.now()
                except TrackerError as error:
                    log.debug("Not reconnected: %s", error)
                due_s = clock.now() + _RECONNECT_EVERY_S
            return False

        self.want_check(reseat=True)
        self._pause("tracker", text, streaming_again)
        recorder.message("Tracker reconnected")

    def _pause(self, kind: str, text: str, mended: Callable[[], bool]) -> None:
        log.warning("Paused. %s", " ".join(text.split()))
        self._loop.monitor.alert(kind, text.partition("\n")[0])
        if choose(self._loop, Text(text, (END,), for_operator=True), until=mended)[0] == END.name:
            raise SessionEnded(f"ended during a {kind} fault")
        self._loop.monitor.alert(kind, None)
