"""What a reader found in a file, before the screen and the names are settled."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gazerig.session.geometry import Screen

Columns = dict[str, np.ndarray]
Row = dict[str, Any]
Message = tuple[float, str]
ToPixels = Callable[[np.ndarray, np.ndarray, Screen], tuple[np.ndarray, np.ndarray]]

EYES = ("left", "right")


@dataclass
class Source:
    """One recording. Tables have the names and columns of `gazerig.session.schema`."""

    format: str
    samples: Columns = field(default_factory=dict)
    events: Columns = field(default_factory=dict)
    trials: list[Row] = field(default_factory=list)
    """In time order. A row may hold its trial's `variables`, as a dictionary."""
    messages: list[Message] = field(default_factory=list)
    calibrations: list[Row] = field(default_factory=list)
    validations: list[Row] = field(default_factory=list)
    validation_points: list[Row] = field(default_factory=list)
    blocks: list[tuple[float, float]] = field(default_factory=list)
    """From when to when the tracker was recording, where it was stopped in between."""

    stated: dict[str, float] = field(default_factory=dict)
    """Fields of `Screen` that the file states. They outrank the user's options."""
    implied: dict[str, float] = field(default_factory=dict)
    """Fields of `Screen` that follow from the file's data. The user's options outrank them."""
    to_pixels: ToPixels | None = None
    """From the file's gaze coordinates to top-left pixels, where they differ."""
    lost_as_corner: bool = False
    """The format may write lost gaze as (0, 0), (-1, -1) or minus the screen's size."""

    rate_hz: float | None = None
    pupil_units: str = "unknown"
    eye_stated: bool = True
    """If false, the one gaze signal is in the left eye's columns, whichever eye it came from."""
    tracker: str = "unknown"
    tracker_details: dict[str, str] = field(default_factory=dict)
    complete: bool = True
    simulated: bool = False

    started: str = ""
    """When and on which device the file was begun, in the tracker's own words."""
    label: str = ""
    """What the file calls the participant: a code, or a name."""
    person: int = 0
    """Which of several people in the file, from 1."""
    sitting: int = 0
    """Which of that person's several recordings in the file, from 1."""
    private: list[str] = field(default_factory=list)
    """Other names of people, which must not reach the session."""
    remarks: list[str] = field(default_factory=list)
    """What the user should know about this reading of the file."""


def stack(parts: Sequence[Columns]) -> Columns:
    """The parts' events in one table, NaN where a part lacks a column."""
    return {
        name: np.concatenate([part.get(name, part["onset_s"] * np.nan) for part in parts])
        for name in {name for part in parts for name in part}
    }


def take(columns: Mapping[str, np.ndarray], rows: Any) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def stretches(*keys: np.ndarray) -> list[tuple[int, int]]:
    """The start and the stop of each stretch of rows over which no key changes."""
    changes = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    edges = [0, *(np.flatnonzero(changes) + 1).tolist(), len(keys[0])]
    return list(itertools.pairwise(edges)) if len(keys[0]) else []


def event_rows(kind: str, eye: Any, onset_s: np.ndarray, **columns: np.ndarray) -> Columns:
    """Rows of the events table; `eye` is one name, or one for each row."""
    labels = {"kind": kind, "eye": eye}
    return {
        "onset_s": onset_s,
        **{name: np.full(len(onset_s), value, object) for name, value in labels.items()},
        **{name: np.asarray(column, np.float64) for name, column in columns.items()},
    }
