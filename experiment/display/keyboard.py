"""Turn pyglet's key events into presses."""

from dataclasses import replace

from pyglet.window import key

from gazerig.experiment.clock import Clock
from gazerig.experiment.display.base import Press

# X11 names keypad keys by what they do with Num Lock off, whatever its state.
_KEYPAD = ["end", "down", "page_down", "left", "begin", "right", "home", "up", "page_up"]
_NAMES = {
    **{f"num_{name}": str(digit) for digit, name in enumerate(_KEYPAD, 1)},
    **{f"{prefix}{digit}": str(digit) for digit in range(10) for prefix in ("_", "num_")},
    "num_next": "3",
    "num_prior": "9",
    "enter": "return",
    "linefeed": "return",
    "num_enter": "return",
}


class Keyboard:
    def __init__(self, clock: Clock):
        self.clock = clock
        self.presses: list[Press] = []

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        name = key.symbol_string(symbol).lower()
        self.presses.append(Press(self.clock.now(), key=_NAMES.get(name, name)))

    def on_text(self, text: str) -> None:
        # On French and Czech keyboards only the character says that a key was a digit.
        if text in set("0123456789") and self.presses and self.presses[-1].key:
            self.presses[-1] = replace(self.presses[-1], key=text)
        if text.isprintable():
            self.presses.append(Press(self.clock.now(), text=text))
