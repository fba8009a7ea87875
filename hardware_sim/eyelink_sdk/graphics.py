"""Calibration targets for the simulated EyeLink, where SR's graphics are not installed."""

from typing import Any

from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.eyelink.sdk import load_graphics


def best_graphics() -> type:
    try:
        return load_graphics()
    except TrackerError:
        return PlainGraphics


class PlainGraphics:
    """The part of `EyeLinkCoreGraphicsPsychoPy` that the adapter and the simulated Host call."""

    def __init__(self, tracker: Any, win: Any, disableAudio: bool = False):
        from psychopy import visual

        self._window, (self._w, self._h) = win, win.size
        self._discs = [
            visual.Circle(win, radius=self._w / part, lineColor=None, units="pix")
            for part in (128, 256)
        ]

    def fixMacRetinaDisplay(self) -> None:
        self._w, self._h = self._w // 2, self._h // 2

    def setCalibrationColors(self, foreground_color: Any, background_color: Any) -> None:
        self._discs[0].fillColor, self._discs[1].fillColor = foreground_color, background_color

    def draw_cal_target(self, x: float, y: float) -> None:
        for disc in self._discs:
            disc.pos = x - self._w / 2, self._h / 2 - y
            disc.draw()
        self._window.flip()

    def clear_cal_display(self) -> None:
        self._window.flip()

    setup_cal_display = erase_cal_target = exit_cal_display = clear_cal_display

    def play_beep(self, beepid: int) -> None:
        """Silent, as the adapter asks SR's graphics to be."""

    def get_input_key(self) -> list[Any]:
        """No key reaches the simulated Host, which needs none."""
        return []
