"""Take an answer that can only have come from the participant."""

from collections.abc import Collection

from gazerig.experiment.display.base import Press
from gazerig.experiment.loop import FrameLoop
from gazerig.experiment.scenes import Scene, Text

QUIET_S = 1.5


def await_response(
    loop: FrameLoop, scene: Scene, keys: Collection[str], wait_text: str
) -> tuple[Press, float]:
    """The first press of one of `keys` after `scene` appeared, and its response time.

    One computer has one keyboard focus. If the window has lost it, the operator may be typing,
    so the prompt is held back until the focus has returned and the keyboard has gone quiet.
    """
    while True:
        if _contested(loop):
            _wait_for_quiet(loop, Text(wait_text))
        onset_s = loop.frame(scene)
        while not _contested(loop):
            loop.frame(scene)
            for press in loop.presses:
                if press.key in keys and not _contested(loop):
                    return press, press.time_s - onset_s


def _contested(loop: FrameLoop) -> bool:
    if loop.display.window is None:
        return False
    return loop.clock.now() < loop.unfocused_s + QUIET_S * loop.clock.speed


def _wait_for_quiet(loop: FrameLoop, scene: Text) -> None:
    loop.recorder.message("The prompt was held: the window did not have the keyboard")
    while _contested(loop):
        loop.frame(scene)
        loop.keep_focus()
        if any(press.device != "simulated" for press in loop.presses):
            loop.unfocused_s = loop.clock.now()
