"""What every tracker offers a session, and what it may ask of the session while calibrating."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from gazerig.experiment.scenes import HeadPosition
from gazerig.session.errors import GazerigError
from gazerig.session.schema import Samples, blank_samples

Point = tuple[float, float]
Row = dict[str, Any]


class TrackerError(GazerigError):
    """The tracker cannot be reached or has refused something. Adapters raise nothing else."""


@dataclass(frozen=True)
class TrackerInfo:
    """What the device reports of itself once connected. Stored as the session's attributes."""

    kind: str
    maker: str
    model: str
    rate_hz: float
    eyes: str = "both"
    simulated: bool = False
    serial: str = ""
    firmware: str = ""
    sdk_version: str = ""
    method: str = ""
    head_restraint: str = ""
    pupil_units: str = "unknown"
    needs_sticker: bool = False
    distance_range_mm: tuple[float, float] | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Batch:
    """Everything that arrived since the last poll, with times on the session clock.

    `events` and `clock` are rows of those tables. `fault` is a message for the operator, when
    the link was lost or the device's clock restarted; the session then pauses and reconnects.
    """

    samples: Samples = field(default_factory=lambda: blank_samples(0))
    events: list[Row] = field(default_factory=list)
    clock: list[Row] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    fault: str | None = None


@dataclass(frozen=True)
class Calibration:
    succeeded: bool
    points: int
    detail: str = ""
    data: bytes = b""


class Stage(Protocol):
    """The screen and the recorder, lent to a tracker for its calibration."""

    @property
    def window(self) -> Any | None:
        """The session's one PsychoPy window, or None where there is none."""

    def targets(self, count: int) -> list[Point]:
        """Screen positions for 3, 5, 9 or 13 targets, in a random order after the centre."""

    def show_target(self, x_px: float, y_px: float, seconds: float) -> None:
        """Show a target for that long. The tracker is polled and recorded meanwhile."""

    def keep(self, batch: Batch) -> None:
        """Record a batch that the adapter drained itself, before it blocks or stops streaming."""


class Tracker(ABC):
    """One thread makes every call. Between `connect` and `close` it streams without a break,
    except that it may stop inside `calibrate`.
    """

    info: TrackerInfo

    @abstractmethod
    def connect(self, session_file: Path | None = None) -> None:
        """Open, configure, read back, set `info` and start streaming.

        `session_file` is the HDF5 file beside which a device's own file belongs.
        """

    @abstractmethod
    def poll(self) -> Batch:
        """Drain without blocking or raising. `time_s` rises strictly, across reconnections too."""

    @abstractmethod
    def calibrate(self, stage: Stage, points: int) -> Calibration:
        """Run the device's calibration. Validation is the session's job."""

    @abstractmethod
    def head(self) -> HeadPosition | None:
        """The head as of the last poll; None if this tracker or mode cannot tell."""

    @abstractmethod
    def reconnect(self) -> None:
        """One attempt to stream again after a fault. The session retries, and then validates."""

    @abstractmethod
    def close(self) -> Batch:
        """Stop, fetch the device's own file if it has one, and return the last of the data.

        It never raises: what went wrong is in the batch's `fault`. A second call does nothing.
        """

    def mark(self, event: str, time_s: float, trial: Row, paths: Sequence[Path] = ()) -> None:  # noqa: B027
        """Tell a device that keeps its own file about a trial; it never raises.

        `event` is "start", "onset", "offset" or "end", `trial` the `trials` row so far, and
        `paths` the picture and then its input texture.
        """
