"""Head positioning, calibration and validation, repeated until the operator can accept them."""

import base64
import math
from typing import Any

from gazerig.experiment.dialogs import choose, type_line
from gazerig.experiment.loop import BLANK, FrameLoop, Interrupted, SessionEnded
from gazerig.experiment.order import shuffled
from gazerig.experiment.scenes import Choice, Positioning, Target, Text, ValidationPlot
from gazerig.experiment.settings import ProtocolSettings
from gazerig.experiment.trackers.base import Batch, Point, Row, TrackerError
from gazerig.experiment.validation import WINDOW_S, Validation, measure_target, target_positions
from gazerig.session.geometry import Screen

READY = Choice("continue", "space", "continue")
ACCEPT = Choice("accept", "space", "accept")
RETRY = Choice("retry", "r", "calibrate again")
OVERRIDE = Choice("override", "o", "override")
END = Choice("end", "e", "end the session")
_VALIDATE = Choice("validate", "v", "validate anyway")
_STICKER = "Put the target sticker on the participant's forehead, above the eyebrows."
_OUTCOMES = {"accept": "accepted", "retry": "retried", "override": "overridden", "end": "ended"}
# The end of a target's samples is still on its way from the tracker.
_LATENCY_S = 0.05
_MOST_LOSS_UNCHALLENGED = 0.2


class Calibrator:
    """Also the `Stage` that a tracker calibrates on. The counts carry on from earlier runs."""

    def __init__(
        self,
        loop: FrameLoop,
        screen: Screen,
        settings: ProtocolSettings,
        key: str,
        *,
        calibrations: int = 0,
        validations: int = 0,
    ):
        self._loop, self._screen, self._settings, self._key = loop, screen, settings, key
        self._recorder, self._tracker = loop.recorder, loop.recorder.tracker
        self._calibrations, self._validations = calibrations, validations
        self._sticker_on = not self._tracker.info.needs_sticker

    def calibrate(self) -> None:
        """Return once a validation has been accepted or overridden."""
        if not self._sticker_on:
            choose(self._loop, Text(_STICKER, (READY,), for_operator=True))
            self._sticker_on = True
        while True:
            self.position_head()
            if self._calibrate_tracker() and self._decide(*self._validate("calibration")):
                return

    def check(self) -> bool:
        """Validate the calibration in force. True if it still holds."""
        validation, row = self._validate("check")
        self._settle(validation, row, "accepted" if validation.passed else "retried")
        return validation.passed

    def measure_drift(self) -> None:
        self._settle(*self._validate("final"), "recorded")

    def position_head(self) -> None:
        text, tracker = self._settings.texts.positioning, self._tracker
        nearest, farthest = tracker.info.distance_range_mm or (0.0, math.inf)

        def live() -> Positioning:
            head = tracker.head()
            in_range = bool(
                head
                and (head.left_seen or head.right_seen)
                and max(abs(head.x - 0.5), abs(head.y - 0.5)) < 0.3
                and not (head.distance_mm < nearest or head.distance_mm > farthest)
            )
            return Positioning(text, head, in_range, (READY,))

        choose(self._loop, live(), live=live, needs_gaze=True)

    @property
    def window(self) -> Any | None:
        return self._loop.display.window

    def targets(self, count: int) -> list[Point]:
        centre, *others = target_positions(self._screen, count)
        return [centre, *shuffled(others, f"{self._key}\n{self._calibrations}.{self._validations}")]

    def show_target(self, x_px: float, y_px: float, seconds: float) -> None:
        self._loop.hold(Target(x_px, y_px), seconds, needs_gaze=True)

    def keep(self, batch: Batch) -> None:
        self._recorder.keep(batch)

    def _calibrate_tracker(self) -> bool:
        loop, recorder, points = self._loop, self._recorder, self._settings.calibration.points
        loop.hold(Text(self._settings.texts.calibration), 2.0, needs_gaze=True)
        self._calibrations += 1
        row: Row = {"calibration": self._calibrations, "time_s": loop.clock.now(), "points": points}
        row |= {"succeeded": False, "detail": "interrupted"}
        recorder.gap_cause = "calibration"
        try:
            result = self._tracker.calibrate(self, points)
            row |= {"succeeded": result.succeeded, "points": result.points, "detail": result.detail}
            row["data"] = base64.b64encode(result.data).decode()
        except TrackerError as error:
            row["detail"] = str(error)
            recorder.keep(Batch(fault=str(error)))
            raise Interrupted from error
        finally:
            recorder.write("calibrations", row)
            # Escape is how an EyeLink's own set-up is left; it was not meant for us.
            loop.display.flip(BLANK)
            loop.display.presses()
        if result.succeeded:
            return True
        text = f"The tracker could not compute a calibration.\n\n{result.detail}"
        choice, _ = choose(loop, Text(text, (RETRY, _VALIDATE, END), for_operator=True))
        if choice == END.name:
            raise SessionEnded("calibration failed")
        return choice == _VALIDATE.name

    def _validate(self, purpose: str) -> tuple[Validation, dict[str, Any]]:
        loop, limits = self._loop, self._settings.calibration
        loop.hold(Text(self._settings.texts.calibration), 1.5, needs_gaze=True)
        started_s = loop.clock.now()
        points = [
            point
            for target in self.targets(limits.validation_points)
            for point in self._measure(target)
        ]
        self._recorder.gap_cause = "stream"
        self._validations += 1
        validation = Validation(points, limits)
        row: Row = {"validation": self._validations, "calibration": self._calibrations}
        row |= {"time_s": started_s, "purpose": purpose, "outcome": "ended", "reason": ""}
        # Drift is measured on the eyes that the results use.
        row |= validation.row(loop.monitor.eyes if purpose == "final" else validation.eyes)
        for point in points:
            self._recorder.write("validation_points", {"validation": self._validations, **point})
        self._settle(validation, row, "ended")
        return validation, row

    def _measure(self, target: Point) -> list[dict[str, Any]]:
        loop, info, scene = self._loop, self._tracker.info, Target(*target)
        # A blink at the wrong moment gets one more window, so that it cannot fail an eye.
        for seconds in (self._settings.calibration.target_s, WINDOW_S + 0.2):
            loop.hold(scene, seconds, needs_gaze=True)
            start_s = loop.clock.now() - _LATENCY_S - WINDOW_S
            samples = self._recorder.recent(start_s)
            samples = samples[samples["time_s"] < start_s + WINDOW_S]
            rows = measure_target(self._screen, samples, target, info.eyes, info.rate_hz)
            if min(row["data_loss"] for row in rows) <= _MOST_LOSS_UNCHALLENGED:
                break
        return rows

    def _decide(self, validation: Validation, row: dict[str, Any]) -> bool:
        choices = (ACCEPT, RETRY, END) if validation.passed else (RETRY, OVERRIDE, END)
        plot = ValidationPlot(str(validation), tuple(validation.points), validation.passed, choices)
        while True:
            choice, reason = choose(self._loop, plot)
            if choice == OVERRIDE.name and not reason:
                reason = type_line(self._loop, "Why go on with a failed validation?") or ""
            if choice != OVERRIDE.name or reason:
                break
        self._settle(validation, row | {"reason": reason}, _OUTCOMES[choice])
        if choice == END.name:
            raise SessionEnded("ended at validation" if validation.passed else "validation failed")
        return choice != RETRY.name

    def _settle(self, validation: Validation, row: dict[str, Any], outcome: str) -> None:
        row = row | {"outcome": outcome}
        self._recorder.write("validations", row)
        self._recorder.journal.sync()
        self._loop.monitor.tell({"validation": row | {"points": validation.points}})
        if outcome in ("accepted", "overridden"):
            self._loop.monitor.eyes = validation.eyes
