"""Tobii's screen-based calibration, with another try for each point that went badly."""

import math
from contextlib import suppress
from statistics import median
from typing import Any

from gazerig.experiment.trackers.base import Calibration, Point, Stage, TrackerError
from gazerig.experiment.trackers.tobii.sdk import call
from gazerig.session.geometry import Screen

SETTLE_S = 0.8
REDO_ROUNDS = 2
REDO_ABOVE_DEG = 1.5
_SAME_POINT = 1e-3


def calibrate(
    sdk: Any, device: Any, stage: Stage, screen: Screen, points: int, eyes: str
) -> Calibration:
    """Show each target, collect it, and collect again those that are missing or far off."""
    procedure = call(sdk, "preparing to calibrate", sdk.ScreenBasedCalibration, device)
    targets = stage.targets(points)
    _enter(sdk, procedure)
    try:
        pending, redone = targets, 0
        for round_ in range(1 + REDO_ROUNDS):
            for target in pending:
                place = _normalised(target, screen)
                if round_:
                    call(sdk, "discarding a point", procedure.discard_data, *place)
                    redone += 1
                stage.show_target(*target, SETTLE_S)
                # A time-out is reported as success, so each point is judged by the result.
                call(sdk, "collecting a point", procedure.collect_data, *place)
            found = call(sdk, "computing the calibration", _compute, sdk, procedure)
            errors = [_error_deg(sdk, found, target, screen, eyes) for target in targets]
            pending = [
                it for it, error in zip(targets, errors, strict=True) if error > REDO_ABOVE_DEG
            ]
            # With nothing to go on, the participant needs the operator rather than more targets.
            if not pending or not found:
                break
    except BaseException:
        # A dead link must not hide what interrupted. The next calibration leaves the mode then.
        with suppress(TrackerError):
            _leave(sdk, procedure)
        raise
    _leave(sdk, procedure)

    used = sum(map(math.isfinite, errors))
    if not used:
        return Calibration(False, len(targets), "The Tobii could not compute a calibration.")
    listing = ", ".join(
        f"({x:.0f}, {y:.0f}) " + (f"{error:.2f} deg" if math.isfinite(error) else "no data")
        for (x, y), error in zip(targets, errors, strict=True)
    )
    return Calibration(
        True,
        len(targets),
        f"{used} of {len(targets)} points used, {redone} collected again: {listing}",
        call(sdk, "handing over the calibration", device.retrieve_calibration_data) or b"",
    )


def _enter(sdk: Any, procedure: Any) -> None:
    try:
        call(sdk, "entering calibration", procedure.enter_calibration_mode)
    except TrackerError as error:
        if not isinstance(error.__cause__, sdk.EyeTrackerInvalidOperationError):
            raise
        # A link that broke in mid-calibration left the mode open.
        _leave(sdk, procedure)
        call(sdk, "entering calibration", procedure.enter_calibration_mode)


def _leave(sdk: Any, procedure: Any) -> None:
    call(sdk, "leaving calibration", procedure.leave_calibration_mode)


def _compute(sdk: Any, procedure: Any) -> tuple[Any, ...]:
    try:
        result = procedure.compute_and_apply()
    except ValueError:
        return ()  # The SDK trips over a success that has no points.
    # Both statuses are non-empty strings, and so both are true.
    return result.calibration_points if result.status == sdk.CALIBRATION_STATUS_SUCCESS else ()


def _normalised(target: Point, screen: Screen) -> Point:
    return target[0] / screen.width_px, target[1] / screen.height_px


def _error_deg(sdk: Any, found: tuple[Any, ...], target: Point, screen: Screen, eyes: str) -> float:
    """Median error of the samples used for a target; infinite if there are none.

    Points are matched by position, as an old model may add one at (0, 0).
    """
    place = _normalised(target, screen)
    positions = [
        eye.position_on_display_area
        for point in found
        if math.dist(point.position_on_display_area, place) < _SAME_POINT
        for sample in point.calibration_samples
        for name, eye in (("left", sample.left_eye), ("right", sample.right_eye))
        if eyes in (name, "both") and eye.validity == sdk.VALIDITY_VALID_AND_USED
    ]
    errors = [
        float(screen.angle_deg(x * screen.width_px, y * screen.height_px, *target))
        for x, y in positions
        if math.isfinite(x + y)
    ]
    return median(errors) if errors else math.inf
