"""A display with no window, which only keeps time."""

import math
from collections.abc import Callable
from typing import Any

from gazerig.experiment.clock import Clock
from gazerig.experiment.display.base import Display, Refresh
from gazerig.experiment.scenes import Scene

_VIRTUAL_STEP_S = 0.1
_SHORTEST_REAL_STEP_S = 0.002


class HeadlessDisplay(Display):
    """When time runs fast, an unchanged scene is held for several refreshes in one flip."""

    def __init__(self, clock: Clock, refresh_hz: float):
        self._clock = clock
        self._period_s = 1 / refresh_hz
        step_s = min(_VIRTUAL_STEP_S, _SHORTEST_REAL_STEP_S * clock.speed)
        self.step_s = self._period_s * math.ceil(step_s * refresh_hz)
        self.refresh = Refresh(refresh_hz, vsync=False)
        self._scene: Scene | None = None
        self._flipped_s = clock.now()

    def flip(
        self, scene: Scene, *, at_s: float | None = None, draw: Callable[[], Any] | None = None
    ) -> float:
        if draw:
            draw()
        if at_s is None:
            held = scene is self._scene and not draw
            at_s = self._flipped_s + (self.step_s if held else self._period_s)
        self._clock.sleep(at_s - self._clock.now())
        self._scene, self._flipped_s = scene, self._clock.now()
        return self._flipped_s
