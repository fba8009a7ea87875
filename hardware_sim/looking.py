"""Where a person means to look next, and for how long, in each kind of scene."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from gazerig.experiment.scenes import Panel, Pictures, Rating, Scene, Target, Text
from gazerig.hardware_sim.chance import Dice
from gazerig.hardware_sim.interest import defects_of, interest_of
from gazerig.hardware_sim.traits import Traits
from gazerig.session.geometry import Screen

Looks = Iterator[tuple[complex, float]]
"""Endless pairs of a landing place (screen pixels, x + iy) and the seconds spent there."""

_REFIXATION_SHARE = 0.24
_REACH_DEG = 7.0


@dataclass(frozen=True)
class _Area:
    """A panel's places of interest in screen pixels, each with the scatter of looks around it."""

    panel: Panel
    spots: list[complex]
    weights: list[float]
    scatter_px: list[float]
    occupied: list[complex]
    on_object: bool


class Viewer:
    """One person's looks at one scene, starting from `gaze`."""

    def __init__(self, screen: Screen, traits: Traits, draw: Dice, gaze: complex):
        self._screen, self._traits, self._draw, self._gaze = screen, traits, draw, gaze
        self._degree = screen.px_per_deg

    def looks(self, scene: Scene) -> Looks:
        if isinstance(scene, Target):
            return self.hold(complex(scene.x_px, scene.y_px))
        if isinstance(scene, Pictures):
            # Read now, so that a bad file is reported by `see` and never from inside a poll.
            areas = [self._area(scene.panel, scene)]
            if scene.input_panel:
                areas.append(self._area(scene.input_panel))
            return self._explore(areas)
        if isinstance(scene, Text):
            return self._read(len(scene.text))
        return self._idle(0.15 if isinstance(scene, Rating) else 0.04)

    def hold(self, target: complex) -> Looks:
        """Fall a little short, correct, and then stay, with a microsaccade now and then."""
        draw, way = self._draw, target - self._gaze
        landing = target - way * (0.05 + draw.scatter(0.03))
        if abs(landing - target) > 0.4 * self._degree:
            yield landing, draw.skewed(0.13, 0.2)
        while True:
            yield target + draw.scatter(0.1 * self._degree), 0.2 + draw.skewed(0.6, 0.6)

    def _fixation_s(self, ratio: float = 1.0) -> float:
        return 0.03 + self._draw.skewed(ratio * (self._traits.fixation_s - 0.03), 0.6)

    def _idle(self, width: float) -> Looks:
        centre = complex(*self._screen.centre_px)
        while True:
            across = self._draw.gauss(0, width * self._screen.width_px)
            yield centre + across + self._draw.scatter(0.6 * self._degree), self._fixation_s(1.8)

    def _read(self, letters: int) -> Looks:
        width, height = self._screen.size_px
        lines = min(1 + letters // 60, 12)
        while True:
            for line in range(lines):
                x, y = 0.22 * width, height * (0.5 + 0.045 * (line - lines / 2))
                while x < 0.78 * width:
                    yield complex(x, y) + self._draw.scatter(0.1 * self._degree), self._fixation_s()
                    regression = self._draw.random() < 0.12
                    x += self._draw.skewed(0.06 * width, 0.3) * (-0.6 if regression else 1)

    def _area(self, panel: Panel, scene: Pictures | None = None) -> _Area:
        mask = scene.stimulus.mask if scene else None
        interest = interest_of(panel.path, mask)
        spots = [_on_screen(panel, spot) for spot in interest.spots]
        # Everyone shares the places; how much each matters is partly personal.
        weights = [weight * self._draw.skewed(1, 0.4) for weight in interest.weights]
        scatter_px = [(0.35 if mask else 0.55) * self._degree] * len(spots)
        for defect in defects_of(scene.stimulus) if scene else ():
            spots.append(complex(panel.left_px, panel.top_px) + defect.place_px * panel.scale)
            weights.append(2.5 * defect.strength)
            scatter_px.append(0.4 * defect.radius_px * panel.scale + 0.15 * self._degree)
        occupied = interest.occupied.tolist()
        return _Area(panel, spots, weights, scatter_px, occupied, mask is not None)

    def _explore(self, areas: list[_Area]) -> Looks:
        draw, gaze, side, last, count = self._draw, self._gaze, 0, -1, 0
        reach = _REACH_DEG * self._degree
        while True:
            # A pair is compared: glances at the input between longer looks at the synthesis.
            crossed = len(areas) > 1 and draw.random() < (0.42 if side else 0.17 if count else 0.5)
            if crossed:
                side, last = 1 - side, -1
            area, chance = areas[side], draw.random()
            if count and not crossed and chance < _REFIXATION_SHARE:
                step_deg = draw.skewed(0.7 if area.on_object else 1.15, 0.55)
                gaze += step_deg * self._degree * 1j ** draw.uniform(0, 4)
            elif chance > 1 - self._traits.exploring:
                gaze = _on_screen(area.panel, draw.choice(area.occupied))
            else:
                pull = [
                    weight * math.exp(-abs(spot - gaze) / reach) * (0.15 if index == last else 1)
                    for index, (spot, weight) in enumerate(
                        zip(area.spots, area.weights, strict=True)
                    )
                ]
                (last,) = draw.choices(range(len(pull)), pull)
                gaze = area.spots[last] + draw.scatter(area.scatter_px[last])
            gaze = _within(area.panel, gaze)
            count += 1
            # The first fixations on a picture are the shortest.
            yield gaze, self._fixation_s(1.05 - 0.25 / count)


def _on_screen(panel: Panel, place: complex) -> complex:
    return complex(
        panel.left_px + place.real * panel.width_px, panel.top_px + place.imag * panel.height_px
    )


def _within(panel: Panel, place: complex) -> complex:
    return complex(
        min(max(place.real, panel.left_px + 1), panel.left_px + panel.width_px - 1),
        min(max(place.imag, panel.top_px + 1), panel.top_px + panel.height_px - 1),
    )
