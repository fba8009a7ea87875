"""One trial's course: get the picture ready, check fixation, show it, and store the attempt."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gazerig.experiment.calibration import END, RETRY
from gazerig.experiment.dialogs import choose
from gazerig.experiment.fixation_check import wait_for_fixation
from gazerig.experiment.ledger import Ledger, Row
from gazerig.experiment.loop import BLANK, FrameLoop, Interrupted, SessionEnded, Shown
from gazerig.experiment.scenes import Choice, Text
from gazerig.experiment.study import Study, Trial
from gazerig.experiment.supervisor import Supervisor
from gazerig.session.errors import GazerigError

_SKIP = Choice("skip", "s", "show the picture anyway")
_STILL_FAILING = "The fixation check still fails after a new calibration."


class TrialRunner:
    def __init__(self, loop: FrameLoop, study: Study, ledger: Ledger, supervisor: Supervisor):
        self._loop, self._study, self._ledger, self._supervisor = loop, study, ledger, supervisor
        self._trial: Trial | None = None
        self._row: Row | None = None
        self._checked = False
        self._variables: list[Row] = []
        """Those recorded before the picture, which hold for every attempt."""

    def prepare(self, trial: Trial, following: Trial | None = None) -> None:
        """Hold a blank for `blank_s`, and for as long as the picture needs to be ready."""
        loop, display = self._loop, self._loop.display
        self._trial, self._row, self._checked, self._variables = trial, None, False, []

        def blank() -> None:
            end_s = loop.frame(BLANK) + self._study.settings.blank_s
            loop.announce(trial.pictures)
            while not display.prepare(trial.pictures):
                loop.frame(BLANK)
            if following:
                display.prefetch(following.pictures)
            loop.hold(BLANK, end_s - loop.clock.now())

        self._supervisor.repeat(blank)

    def check_fixation(self) -> None:
        settings, supervisor = self._study.settings.fixation_check, self._supervisor
        number, timeouts = self._trial.number if self._trial else 0, 0
        self._checked = settings.enabled
        while self._checked:
            supervisor.attend()
            with suppress(Interrupted):
                if wait_for_fixation(self._loop, self._study.rig.geometry, settings, number):
                    return
                timeouts += 1
                # Calibrating for ever would not help someone who cannot hold a fixation.
                if timeouts > 1 and self._operator_skips():
                    self._checked = False
                else:
                    supervisor.wanted = "calibration"

    def show(self, trial: Trial, seconds: float, each_frame: Callable[[float], Any] | None) -> None:
        if trial is not self._trial or self._row:
            raise GazerigError("Call `show` once for each trial, inside `for trial in trials()`.")
        while True:
            if self._supervisor.trouble and self._supervisor.attend() and self._checked:
                self.check_fixation()
            with suppress(Interrupted):
                self._attempt(trial, seconds, each_frame)
                return

    def shown(self, trial: Trial) -> Row:
        if trial is not self._trial or not self._row:
            raise GazerigError(f"Trial {trial.number} has not been shown. Call `show` first.")
        return self._row

    def record(self, name: str, value: str) -> None:
        variable, key = {"name": name, "value": value}, {"trial": 0, "attempt": 0}
        if self._row:
            key = {column: self._row[column] for column in key}
        elif self._trial:
            key = {"trial": self._trial.number, "attempt": self._ledger.next_attempt(self._trial)}
            self._variables.append(variable)
        self._loop.recorder.write("variables", key | variable)

    def close(self) -> None:
        """The script is done with the current trial."""
        trial, row, self._trial, self._row = self._trial, self._row, None, None
        if row:
            if row["status"] == "interrupted":
                self._ledger.finish(row)
            self._mark("end", self._loop.clock.now(), row)
            self._supervisor.commit()
        elif trial:
            self._ledger.pass_over(trial)

    def _attempt(
        self, trial: Trial, seconds: float, each_frame: Callable[[float], Any] | None
    ) -> None:
        loop, ledger, shown = self._loop, self._ledger, Shown()
        timing = "frames" if loop.display.refresh.vsync else "clock"
        repeated = self._variables if self._row else []
        row = self._row = ledger.begin(trial, timing=timing, fixation_check=self._checked)
        for variable in repeated:
            self.record(**variable)
        self._mark("start", loop.clock.now(), row)

        def on_onset() -> None:
            ledger.update(row, onset_s=shown.onset_s)
            self._mark("onset", shown.onset_s, row)

        try:
            loop.present(trial.pictures, seconds, shown, on_onset=on_onset, each_frame=each_frame)
        except Interrupted:
            ledger.update(row, status="superseded")
            raise
        finally:
            ledger.update(row, **vars(shown))
            if not math.isnan(shown.offset_s):
                self._mark("offset", shown.offset_s, row)
            if row["status"] == "superseded":
                self._mark("end", loop.clock.now(), row)
        dropped = f"Trial {trial.number} dropped {shown.dropped_frames} frames."
        loop.monitor.alert("frames", dropped if shown.dropped_frames else None)

    def _mark(self, event: str, time_s: float, row: Row) -> None:
        pictures = self._study.pictures[row["stimulus"]]
        paths = [panel.path for panel in reversed(pictures.panels)]
        self._loop.recorder.tracker.mark(event, time_s, row, paths)

    def _operator_skips(self) -> bool:
        choice, _ = choose(self._loop, Text(_STILL_FAILING, (RETRY, _SKIP, END), for_operator=True))
        if choice == END.name:
            raise SessionEnded("the fixation check failed")
        if choice == _SKIP.name:
            self._loop.recorder.message("The operator skipped a fixation check")
        return choice == _SKIP.name
