"""What a session needs from a display."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gazerig.experiment.scenes import Pictures, Scene


@dataclass(frozen=True)
class Press:
    """A key by its PsychoPy name (digits by their digit), or a character typed, or a click."""

    time_s: float
    key: str = ""
    text: str = ""
    device: str = "keyboard"


@dataclass(frozen=True)
class Refresh:
    """`rate_hz` is measured where there is vsync, and the rig's where there is none."""

    rate_hz: float
    vsync: bool
    jitter_s: float = 0.0


class Display(ABC):
    refresh: Refresh
    step_s: float
    """Session time between two flips of an unchanged scene."""
    window: Any | None = None
    """The PsychoPy window, if there is one."""
    focused: bool = True
    closed: bool = False
    pointer_px: tuple[float, float] | None = None

    @abstractmethod
    def flip(
        self, scene: Scene, *, at_s: float | None = None, draw: Callable[[], Any] | None = None
    ) -> float:
        """Show `scene`, with whatever `draw` adds, and return the time of the flip.

        Without vsync the flip waits until `at_s`, if given; with it, for the next refresh.
        """

    def presses(self) -> list[Press]:
        """Input since the last call."""
        return []

    def prepare(self, pictures: Pictures) -> bool:
        """Go on getting `pictures` ready, without waiting for a file. True once they are."""
        return True

    def prefetch(self, pictures: Pictures) -> None:  # noqa: B027
        """Start decoding `pictures` in the background."""

    def take_focus(self) -> None:  # noqa: B027
        """Ask the system for the keyboard."""

    def close(self) -> None:  # noqa: B027
        """Close the window."""
