"""Run the Host's camera set-up and calibration in the session's window, and give it back."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gazerig.experiment.trackers.base import Calibration

_RESULTS = {0: "good", 1: "poor", -1: "failed", 27: "aborted", 1000: "not reported"}
_HINT = (
    "EyeLink camera set-up\n\nENTER shows the camera. C calibrates.\n"
    "After the last target: ENTER accepts, and then ESCAPE goes on."
)


def run_setup(
    sdk: Any, link: Any, graphics_class: type, window: Any, size_px: tuple[int, int]
) -> int:
    """Block until the operator leaves set-up. Returns how many targets were drawn."""
    from psychopy import visual
    from psychopy.colors import Color

    from gazerig.experiment.trackers.eyelink.setup_keys import SetupKeys

    # The background stays as bright as in the trials, and so the pupils stay the same size.
    paper = Color(window.color, window.colorSpace)
    ink = "black" if paper.rgb1.mean() > 0.4 else "white"
    width, height = window.size
    hint = visual.TextStim(
        window, _HINT, color=ink, units="pix", height=height / 32, wrapWidth=width, autoLog=False
    )

    class Graphics(graphics_class):
        targets = 0

        def setup_cal_display(self) -> None:
            super().setup_cal_display()
            # SR's class draws nothing until a key is pressed, so the last screen would stay.
            self.clear_cal_display()

        def clear_cal_display(self) -> None:
            if not self.targets:
                hint.draw()
            super().clear_cal_display()

        def draw_cal_target(self, x: float, y: float) -> None:
            self.targets += 1
            # A window that is not full screen shows the rig's screen scaled and centred.
            width, height = self._w, self._h
            scale = min(width / size_px[0], height / size_px[1])
            super().draw_cal_target(
                width / 2 + (x - size_px[0] / 2) * scale, height / 2 + (y - size_px[1] / 2) * scale
            )

    keys = SetupKeys(window.winHandle)
    with _lent(window, keys):
        # Beeps would block for up to 1.2 s, and need a sound card.
        graphics = Graphics(link, window, disableAudio=True)
        graphics._kb = keys
        if window.useRetina:
            graphics.fixMacRetinaDisplay()
        # In hex, as SR's class would read numbers in two different colour spaces.
        graphics.setCalibrationColors(ink, paper.hex)
        sdk.openGraphicsEx(graphics)
        try:
            link.doTrackerSetup()
        finally:
            sdk.closeGraphics()
    return graphics.targets


def outcome(link: Any, points: int, targets_drawn: int | None) -> Calibration:
    """What the Host says of its last operation. The session's own validation has the last word.

    The result code can be 1000, "no reply", after a good calibration, so it is only noted.
    """
    message = (link.getCalibrationMessage() or "").strip()
    code = link.getCalibrationResult()
    if targets_drawn == 0:
        return Calibration(False, 0, "Camera set-up was left without calibrating. Press C in it.")
    failed = re.match(r"calibration_result:\s*(-1|27)\b", message)
    detail = f"{message or 'No message from the Host'} (result: {_RESULTS.get(code, code)})"
    return Calibration(not failed, points, detail)


@contextmanager
def _lent(window: Any, keys: object) -> Iterator[None]:
    """Give `keys` the keyboard, and afterwards undo what SR's graphics did to the window."""
    before = {name: getattr(window, name) for name in ("units", "color", "mouseVisible", "autoLog")}
    drawn = list(window._toDraw)
    window.winHandle.dispatch_events()  # A key pressed earlier was not meant for the Host.
    window.winHandle.push_handlers(keys)
    try:
        yield
    finally:
        window.winHandle.remove_handlers(keys)
        for stimulus in [it for it in window._toDraw if it not in drawn]:
            stimulus.autoDraw = False
        for name, value in before.items():
            setattr(window, name, value)
        window.flip()
