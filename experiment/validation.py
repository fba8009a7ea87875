"""Validation by numbers: how far each eye's gaze lies from known targets."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gazerig.experiment.gaze import EYES
from gazerig.experiment.settings import CalibrationSettings
from gazerig.session.geometry import Screen
from gazerig.session.quality import gaze_quality
from gazerig.session.schema import Samples

WINDOW_S = 0.5
# With less of a window left than this, its mean says more about a blink than about accuracy.
_MOST_LOSS_AT_A_TARGET = 0.7
# The EyeLink's own area, as a share of the screen.
_SPAN = 0.88, 0.83
_CORNERS = [(x, y) for x in (-1, 1) for y in (-1, 1)]
_EDGES = [(0, -1), (0, 1), (-1, 0), (1, 0)]
_LAYOUTS: dict[int, list[Any]] = {
    3: [(-1, 1), (1, -1)],
    5: _CORNERS,
    9: _CORNERS + _EDGES,
    13: _CORNERS + _EDGES + [(x / 2, y / 2) for x, y in _CORNERS],
}


def target_positions(screen: Screen, count: int) -> list[tuple[float, float]]:
    """`count` targets in screen pixels, the centre first."""
    x0, y0 = screen.centre_px
    others = [(x0 * (1 + x * _SPAN[0]), y0 * (1 + y * _SPAN[1])) for x, y in _LAYOUTS[count]]
    return [(float(round(x)), float(round(y))) for x, y in [(x0, y0), *others]]


def measure_target(
    screen: Screen, samples: Samples, target: tuple[float, float], eyes: str, rate_hz: float
) -> list[dict[str, Any]]:
    """A row of `validation_points` for each eye, from `WINDOW_S` of samples."""
    rows = []
    for eye in EYES[eyes]:
        x, y = samples[f"{eye}_x_px"], samples[f"{eye}_y_px"]
        quality = gaze_quality(
            screen,
            samples["time_s"],
            x,
            y,
            rate_hz=rate_hz,
            target_px=target,
            distance_mm=samples["distance_mm"],
            duration_s=WINDOW_S,
        )
        usable = quality.data_loss <= _MOST_LOSS_AT_A_TARGET
        rows.append(
            {
                "eye": eye,
                "target_x_px": target[0],
                "target_y_px": target[1],
                "gaze_x_px": float(np.nanmean(x)) if usable else math.nan,
                "gaze_y_px": float(np.nanmean(y)) if usable else math.nan,
                "accuracy_deg": quality.accuracy_deg if usable else math.nan,
                "rms_s2s_deg": quality.rms_s2s_deg,
                "std_deg": quality.std_deg,
                "data_loss": quality.data_loss,
            }
        )
    return rows


@dataclass(frozen=True)
class EyeResult:
    eye: str
    mean_deg: float
    worst_deg: float
    rms_s2s_deg: float
    std_deg: float
    data_loss: float
    lost_targets: int
    passed: bool

    def __str__(self) -> str:
        if math.isnan(self.mean_deg):
            return f"{self.eye.title()} eye: not found"
        lost = f", no gaze at {self.lost_targets} of the targets" if self.lost_targets else ""
        return (
            f"{self.eye.title()} eye: mean {self.mean_deg:.2f}°, worst {self.worst_deg:.2f}°, "
            f"RMS-S2S {self.rms_s2s_deg:.2f}°, STD {self.std_deg:.2f}°, "
            f"loss {self.data_loss:.0%}{lost}"
        )


class Validation:
    """The verdict on a set of points.

    It passes if one eye is within the limits, or with `both_eyes` if all recorded eyes are.
    `eyes` are those that passed; if none did, the best there is.
    """

    def __init__(self, points: list[dict[str, Any]], limits: CalibrationSettings):
        self.points, self._limits = points, limits
        recorded = dict.fromkeys(point["eye"] for point in points)
        self.results = [self._judge(eye) for eye in recorded]
        good = [result for result in self.results if result.passed]
        self.passed = len(good) == len(recorded) if limits.both_eyes else bool(good)
        if not good:
            best = min(self.results, key=lambda it: (it.lost_targets, it.mean_deg))
            # A second eye still helps if it is about as good.
            good = [
                it
                for it in self.results
                if it is best
                or (it.lost_targets == best.lost_targets and not it.mean_deg > 1.5 * best.mean_deg)
            ]
        self.eyes = "both" if len(good) == 2 else good[0].eye

    def row(self, eyes: str) -> dict[str, Any]:
        """The figures of the `validations` row, for `eyes`."""
        used = [result for result in self.results if result.eye in EYES[eyes]]
        return {
            "mean_deg": float(np.mean([result.mean_deg for result in used])),
            "worst_deg": float(np.max([result.worst_deg for result in used])),
            "passed": self.passed,
            "eyes": eyes,
        }

    def __str__(self) -> str:
        limits, alone = self._limits, self.eyes != "both" and len(self.results) == 2
        verdict = "Validation failed"
        if self.passed:
            verdict = (
                f"Validation passed for the {self.eyes} eye only" if alone else "Validation passed"
            )
        return "\n".join(
            [
                verdict,
                *map(str, self.results),
                f"Limits: mean {limits.mean_deg:g}°, worst {limits.worst_deg:g}°, "
                f"loss {limits.data_loss:.0%}. Left eye in blue, right eye in orange.",
            ]
        )

    def _judge(self, eye: str) -> EyeResult:
        points, limits = [point for point in self.points if point["eye"] == eye], self._limits
        found = [point for point in points if math.isfinite(point["accuracy_deg"])]

        def over_found(column: str, summary: Any = np.mean) -> float:
            return float(summary([point[column] for point in found])) if found else math.nan

        mean, worst = over_found("accuracy_deg"), over_found("accuracy_deg", max)
        loss = float(np.mean([point["data_loss"] for point in points]))
        lost = len(points) - len(found)
        within = mean <= limits.mean_deg and worst <= limits.worst_deg and loss <= limits.data_loss
        precision = over_found("rms_s2s_deg"), over_found("std_deg")
        return EyeResult(eye, mean, worst, *precision, loss, lost, within and not lost)
