"""Which trials are done, and the record of every attempt."""

from collections.abc import Iterable
from typing import Any

from gazerig.experiment.loop import FrameLoop
from gazerig.experiment.study import Study, Trial

Row = dict[str, Any]
_SHOWN_ON_CONSOLE = ("trial", "stimulus", "practice", "status", "rating", "dropped_frames")


class Ledger:
    """An attempt is `interrupted` from its start until it is `complete`, so a kill needs no care.

    `earlier` are the `trials` rows of the runs before this one.
    """

    def __init__(
        self, loop: FrameLoop, study: Study, plan: list[Trial], earlier: Iterable[Row] = ()
    ):
        self._loop, self._study, self.plan = loop, study, plan
        self._attempts = [dict(row) for row in earlier]
        self._latest = {row["trial"]: row for row in self._attempts}
        self._passed_over: set[int] = set()
        self._first_onset_s, self._finished_here = 0.0, 0
        for row in self._attempts:
            if row["status"] == "interrupted":
                self.update(row, status="superseded")

    def waiting(self) -> list[Trial]:
        """The trials still to show, in the planned order."""
        return [
            trial
            for trial in self.plan
            if self._latest.get(trial.number, {}).get("status") != "complete"
            and trial.number not in self._passed_over
        ]

    def next_attempt(self, trial: Trial) -> int:
        return int(self._latest.get(trial.number, {}).get("attempt", 0)) + 1

    def begin(self, trial: Trial, **facts: Any) -> Row:
        previous = self._latest.get(trial.number)
        if previous and previous["status"] != "superseded":
            self.update(previous, status="superseded")
        row = {"trial": trial.number, "attempt": self.next_attempt(trial)}
        self._latest[trial.number] = row
        self._attempts.append(row)
        self._loop.current_trial = trial.number
        facts |= self._study.planned_row(trial) | self._study.placement_row(trial)
        self.update(row, **facts, status="interrupted", seen_before=previous is not None)
        return row

    def update(self, row: Row, **facts: Any) -> None:
        row.update(facts)
        # The whole row, so that a damaged record loses nothing that a later one repeats.
        self._loop.recorder.write("trials", row)

    def finish(self, row: Row, **facts: Any) -> None:
        self._first_onset_s = self._first_onset_s or row["onset_s"]
        self._finished_here += row["status"] != "complete"
        self.update(row, **facts, status="complete")

    def pass_over(self, trial: Trial) -> None:
        self._passed_over.add(trial.number)
        self._loop.recorder.message(f"The script did not show trial {trial.number}")

    def offer_again(self) -> None:
        self._passed_over.clear()

    def redo(self, number: int | None) -> None:
        """Queue a finished trial again."""
        row = self._latest.get(number)
        if row and row["status"] == "complete":
            self.update(row, status="superseded")

    def report(self, trial: Trial | None = None) -> None:
        """Tell the console where the session stands."""
        monitor, settings = self._loop.monitor, self._study.settings
        if not monitor.console:
            return
        left = len(self.waiting())
        each_s = settings.viewing_s + settings.blank_s + 1.0
        if self._first_onset_s and self._finished_here > 2:
            each_s = (self._loop.clock.now() - self._first_onset_s) / self._finished_here
        current = trial or self.plan[-1]
        monitor.tell(
            {
                "progress": {
                    "done": len(self.plan) - left,
                    "total": len(self.plan),
                    "trial": current.number,
                    "stimulus": current.stimulus.name,
                    "block": current.block,
                    "blocks": self.plan[-1].block,
                    "time_left_s": left * each_s,
                },
                "trials": [
                    {key: row.get(key) for key in _SHOWN_ON_CONSOLE} for row in self._attempts
                ],
                "dropped_frames": sum(row.get("dropped_frames", 0) for row in self._attempts),
            }
        )
