"""Presses the keys that the synthetic participant and an operator would."""

import math

from gazerig.experiment.display.base import Press
from gazerig.experiment.scenes import (
    Pictures,
    Positioning,
    Rating,
    Scene,
    Target,
    Text,
    ValidationPlot,
)
from gazerig.hardware_sim.participant import Participant

CALIBRATION_TRIES = 5
# How long a person takes, so that a pilot says how long a session will be.
_OPERATOR_S = 2.0
_SEATING_S = 3.0


class Autopilot:
    """Shows each scene to `participant`, and answers for the roles that nobody is playing.

    As operator it accepts what passes, gives up after five failures in a row, never overrides,
    and leaves a pause to whoever asked for it. With `hurry` it answers within a second.
    """

    def __init__(
        self, participant: Participant, *, responds: bool, operates: bool, hurry: bool = False
    ):
        self.participant = participant
        self.target: tuple[float, float] | None = None
        self._responds, self._operates = responds, operates
        self._longest_s = 1.0 if hurry else math.inf
        self._scene: Scene | None = None
        self._key, self._due_s = "", math.inf
        self._failures = 0

    def expect(self, pictures: Pictures) -> None:
        self.participant.prepare(pictures.stimulus)

    def see(self, scene: Scene, time_s: float) -> None:
        self.participant.see(scene, time_s)
        self.target = (scene.x_px, scene.y_px) if isinstance(scene, Target) else None
        moved_head = isinstance(scene, Positioning) and isinstance(self._scene, Positioning)
        self._scene = scene
        if not moved_head:
            self._key, delay_s = self._answer(scene)
            self._due_s = time_s + min(delay_s, self._longest_s) if self._key else math.inf

    def presses(self, time_s: float) -> list[Press]:
        # It keeps pressing until the scene changes, since a press in the first frame is ignored.
        if time_s < self._due_s:
            return []
        return [Press(self._due_s, key=self._key, device="simulated")]

    def _answer(self, scene: Scene) -> tuple[str, float]:
        person = self.participant
        if isinstance(scene, Rating) and self._responds and scene.chosen is None:
            rating, response_s = person.rate(scene.stimulus, scene.steps)
            return str(rating), response_s
        if isinstance(scene, Text) and not scene.for_operator:
            if not (self._responds and scene.choices):
                return "", 0.0
            choice = scene.choices[person.seed % len(scene.choices)]
            return choice.key, person.reading_time_s(scene.text)
        if not (self._operates and isinstance(scene, Text | Positioning | ValidationPlot)):
            return "", 0.0
        keys = {choice.name: choice.key for choice in scene.choices}
        for name in ("accept", "skip", "continue"):
            if name in keys:
                self._failures *= name == "continue"
                return keys[name], _SEATING_S if isinstance(scene, Positioning) else _OPERATOR_S
        if "retry" not in keys:
            return "", 0.0
        self._failures += 1
        return keys["retry" if self._failures < CALIBRATION_TRIES else "end"], _OPERATOR_S
