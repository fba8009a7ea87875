"""How far a calibrated tracker's gaze lies from the true gaze."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from gazerig.hardware_sim.chance import Dice, Floats, Points
from gazerig.hardware_sim.models import DeviceModel
from gazerig.hardware_sim.traits import Traits
from gazerig.session.geometry import Screen

EYES = ("left", "right")
Place = TypeVar("Place", complex, Points)
Time = TypeVar("Time", float, Floats)
_GRID = np.add.outer([-0.7, 0, 0.7], [-0.4j, 0, 0.4j]).ravel()


@dataclass(frozen=True)
class EyeError:
    """An offset, a stretch and a bend over the screen, and a slip that grows with time."""

    centre_px: complex
    half_diagonal_px: float
    terms_px: tuple[complex, complex, complex, complex]
    slip_px: complex

    def reported(self, gaze_px: Place, slipped: Any) -> Place:
        """Where the tracker puts `gaze_px`. `slipped` is 1 ten minutes after the calibration."""
        place = (gaze_px - self.centre_px) * (1 / self.half_diagonal_px)
        return gaze_px + _field(self.terms_px, place) + self.slip_px * slipped


@dataclass(frozen=True)
class Miscalibration:
    time_s: float
    succeeded: bool
    eyes: tuple[EyeError, EyeError]

    def slipped(self, time_s: Time) -> Time:
        """Grows as a random walk's distance does."""
        return (abs(time_s - self.time_s) / 600) ** 0.5


def draw_calibration(
    model: DeviceModel, traits: Traits, screen: Screen, draw: Dice, time_s: float
) -> Miscalibration:
    """Most calibrations are good, some poor for one eye or both, and a few fail outright."""
    luck = draw.random()
    failed = luck < (model.failed_calibrations if traits.trackable else 0.5)
    ratios = [traits.error_ratio * draw.skewed(1, 0.25)] * 2
    if luck > 1 - model.poor_calibrations:
        for eye in draw.choice([(0,), (1,), (0, 1), (0, 1)]):
            ratios[eye] *= draw.uniform(2.5, 5)
    errors_deg = [model.accuracy_deg * ratio * draw.skewed(1, 0.12) for ratio in ratios]
    if failed or not traits.trackable:
        errors_deg = [draw.uniform(3, 6), draw.uniform(3, 6)]
    centre, degree = complex(*screen.centre_px), screen.px_per_deg
    # Much of the error comes from the head and the person's aim, which the eyes have in common.
    sizes = (0.8, 0.8, 0.8, 0.9)
    common = [draw.scatter(size) for size in sizes]
    slip_px = draw.scatter(model.slip_deg / 1.18) * degree

    def eye_error(error_deg: float) -> EyeError:
        terms = [term + draw.scatter(0.8 * size) for term, size in zip(common, sizes, strict=True)]
        scale = error_deg * degree / float(np.abs(_field(terms, _GRID)).mean())
        a, b, c, d = (term * scale for term in terms)
        return EyeError(centre, abs(centre), (a, b, c, d), slip_px * (1 + draw.scatter(0.2)))

    return Miscalibration(time_s, not failed, (eye_error(errors_deg[0]), eye_error(errors_deg[1])))


def _field(terms: Sequence[complex], place: Place) -> Place:
    offset, turn, shear, bend = terms
    return offset + place * (turn + bend * place) + shear * place.conjugate()
