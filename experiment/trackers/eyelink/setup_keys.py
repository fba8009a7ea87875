"""The window's keys, in the form that SR's graphics ask of a PsychoPy keyboard."""

from types import SimpleNamespace
from typing import Any

from pyglet.window import key

_NAMES = dict.fromkeys((key.ENTER, key.NUM_ENTER), "return")


class SetupKeys:
    """Hears only this window, and only while its handlers are pushed.

    PsychoPy's own keyboard will not do. With Psychtoolbox it drops a key that is released before
    it is read, and hears what is typed in other programs. Without, it reports no release, so
    each key would work once.
    """

    def __init__(self, handle: Any):
        self._handle = handle
        self._pressed: list[SimpleNamespace] = []
        self._released: list[SimpleNamespace] = []

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._pressed.append(_named(symbol))
        return True  # Handled: Escape leaves set-up, and must not also pause the session.

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._released.append(_named(symbol))

    def getKeys(self, *, waitRelease: bool, **_: Any) -> list[SimpleNamespace]:
        """The keys that went down, or with `waitRelease` up, since the last such call."""
        if waitRelease:
            keys, self._released = self._released, []
        else:
            # This also keeps the system from marking the window as not responding.
            self._handle.dispatch_events()
            keys, self._pressed = self._pressed, []
        return keys


def _named(symbol: int) -> SimpleNamespace:
    return SimpleNamespace(name=_NAMES.get(symbol) or key.symbol_string(symbol).lower())
