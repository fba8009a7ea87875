"""What the session and the console say to each other."""

from dataclasses import dataclass
from typing import Any, Protocol, TypedDict

from gazerig.experiment.scenes import Choice, HeadPosition, Pictures, Scene


@dataclass(frozen=True)
class Question:
    """One field of the operator's form. With `options`, the answer must be one of them."""

    name: str
    label: str
    options: tuple[str, ...] = ()
    default: str = ""
    required: bool = False


@dataclass(frozen=True)
class Prompt:
    """What the session is waiting for. An answer names `id`, so a late click cannot hit the next.

    The choice "override" needs a reason in `text`. With `form`, the choice "submit" takes
    `values`, and `errors` says what was wrong with the last ones.
    """

    id: int
    text: str
    choices: tuple[Choice, ...] = ()
    form: tuple[Question, ...] = ()
    errors: dict[str, str] | None = None


class Progress(TypedDict):
    done: int
    total: int
    trial: int
    stimulus: str
    block: int
    blocks: int
    time_left_s: float


class State(TypedDict, total=False):
    """The session sends each key when its value changes. Floats may be NaN."""

    session: dict[str, Any]
    """participant, protocol, tracker, simulated, rate_hz, width_px, height_px, px_per_deg,
    background, rating_steps, distance_range_mm, vsync, and the calibration's limits."""
    time_s: float
    scene: Scene
    upcoming: Pictures
    """So that the page has them by the onset."""
    gaze: tuple[float, float] | None
    head: HeadPosition | None
    data_loss: float
    """Over the last two seconds."""
    dropped_frames: int
    alerts: dict[str, str]
    """Text by kind: tracking, frames, focus, tracker, disk or request."""
    prompt: Prompt | None
    progress: Progress
    trials: list[dict[str, Any]]
    """Every attempt so far: trial, stimulus, practice, status, rating, dropped_frames."""
    validation: dict[str, Any]
    """The latest row of `validations`, with its rows of `validation_points` under "points"."""
    notes: list[dict[str, Any]]
    """Rows of `notes`."""
    verdict: list[str]
    """Lines for the operator once the session has ended."""


class Command(TypedDict, total=False):
    """`command` is "answer" (with prompt, choice, and perhaps text or values), "pause",
    "recalibrate", "redo" (perhaps with trial), "note" (with text), "stop", or "typing", which
    asks the session not to take the keyboard for a moment.
    """

    command: str
    prompt: int
    choice: str
    text: str
    values: dict[str, str]
    trial: int


class Console(Protocol):
    """Neither method may block or raise, whatever has become of the console."""

    def update(self, state: State) -> None: ...

    def commands(self) -> list[Command]:
        """Well-formed commands received since the last call."""
