"""What the screen shows, as plain data.

A display draws a scene, the synthetic participant looks at it, and the console mirrors it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gazerig.stimuli.sets import Stimulus


@dataclass(frozen=True)
class Blank:
    pass


@dataclass(frozen=True)
class Target:
    """A point to fixate: for calibration, validation or the check before a trial."""

    x_px: float
    y_px: float


@dataclass(frozen=True)
class Panel:
    """Where a picture lies on the screen. `scale` is screen pixels per picture pixel."""

    path: Path
    left_px: int
    top_px: int
    width_px: int
    height_px: int
    scale: float = 1.0


@dataclass(frozen=True)
class Pictures:
    """A trial's picture, and the input texture to its left if it has one."""

    stimulus: Stimulus
    panel: Panel
    input_panel: Panel | None = None

    @property
    def panels(self) -> tuple[Panel, ...]:
        return (self.input_panel, self.panel) if self.input_panel else (self.panel,)


@dataclass(frozen=True)
class Choice:
    """One answer to a prompt, given by its key or from the console."""

    name: str
    key: str
    label: str


@dataclass(frozen=True)
class Text:
    """Instructions or a message. With `typed`, a line that the operator is typing."""

    text: str
    choices: tuple[Choice, ...] = ()
    typed: str | None = None
    for_operator: bool = False


@dataclass(frozen=True)
class Rating:
    """The rating prompt. `chosen` marks the answer once it is safely stored."""

    stimulus: Stimulus
    question: str
    low_label: str
    high_label: str
    steps: int
    chosen: int | None = None


@dataclass(frozen=True)
class HeadPosition:
    """Where the head is. `x` and `y` run from 0 to 1 across the tracker's range, as in a mirror."""

    x: float
    y: float
    distance_mm: float
    left_seen: bool
    right_seen: bool


@dataclass(frozen=True)
class Positioning:
    text: str
    head: HeadPosition | None
    in_range: bool
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class ValidationPlot:
    """`points` are rows of the session's `validation_points` table."""

    text: str
    points: tuple[dict[str, Any], ...]
    passed: bool
    choices: tuple[Choice, ...]


Scene = Blank | Target | Pictures | Text | Rating | Positioning | ValidationPlot
