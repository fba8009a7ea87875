"""Take an answer that can only have come from the participant."""

import math
from collections.abc import Collection
from string import ascii_lowercase, digits

from gazerig.experiment.display.base import Press
from gazerig.experiment.loop import FrameLoop
from gazerig.experiment.scenes import Scene, Text
from gazerig.session.errors import GazerigError

QUIET_S = 1.5
ASKED = "_asked_s"
"""Ends the name of the variable that says when a question was put."""
_SIGNS = {",": "comma", ".": "period", "/": "slash", ";": "semicolon", "-": "minus", "=": "equal"}
_ALIASES = _SIGNS | {" ": "space", "enter": "return"}
_WORDS = "space return tab backspace left right up down lshift rshift lctrl rctrl"
_KEYS = {*ascii_lowercase, *digits, *_SIGNS.values(), *_WORDS.split()}
_KEYS |= {f"f{number}" for number in range(1, 13)}


def key_name(key: object) -> str:
    """The name under which a script's `key` is pressed. One that never would be is refused."""
    name = _ALIASES.get(str(key).lower(), str(key).lower())
    if name not in _KEYS:
        raise GazerigError(
            f"There is no key {key!r}. Use a-z, 0-9, f1-f12 or one of: {_WORDS} {' '.join(_SIGNS)}"
        )
    return name


def await_response(
    loop: FrameLoop, scene: Scene, keys: Collection[str], wait_text: str, *, timed: bool = True
) -> tuple[Press, float]:
    """The first press of one of `keys` after `scene` appeared, and its response time.

    One computer has one keyboard focus. If the window has lost it, the operator may be typing,
    so the prompt is held back until the focus has returned and the keyboard has gone quiet.
    After that, or without `timed`, the participant has had time to think, so the time is NaN.
    """
    while True:
        if _contested(loop):
            _wait_for_quiet(loop, Text(wait_text))
            timed = False
        onset_s = loop.frame(scene)
        while not _contested(loop):
            loop.frame(scene)
            for press in loop.presses:
                if press.key in keys and not _contested(loop):
                    return press, press.time_s - onset_s if timed else math.nan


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
