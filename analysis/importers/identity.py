"""Hashes that know one recording in every file, conversion and part copy of it."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from gazerig.analysis.importers.source import EYES, Source

_GAZE = [f"{eye}_{axis}_px" for eye in EYES for axis in "xy"]
_OPENING_VALUES = 50
_SEARCHED_SAMPLES = 10_000


def whole_hash(source: Source) -> str:
    """The same for one recording, whatever its file is called and whether it is ASC or EDF."""
    table = source.samples or source.events
    names = ("time_s", "onset_s", "x_px", "y_px", *_GAZE)
    return _digest(table[name] for name in names if name in table)


def openings(source: Source) -> list[str]:
    """Hashes of how it begins, which a copy has too if it is cut short or lacks the samples."""
    found = []
    if gaze := [source.samples[name] for name in _GAZE if name in source.samples]:
        # Many different values: two recordings may begin with the same lost or steady gaze.
        x = np.nansum([column[:_SEARCHED_SAMPLES] for column in gaze[::2]], axis=0)
        rows = np.sort(np.unique(x, return_index=True)[1])[:_OPENING_VALUES]
        if len(rows) == _OPENING_VALUES:
            found.append(_digest(column[rows] for column in (source.samples["time_s"], *gaze)))
    if source.started and len(first := np.flatnonzero(source.events["kind"] == "fixation")[:1]):
        names = ("onset_s", "offset_s", "x_px", "y_px")
        found.append(_digest((source.events[name][first] for name in names), source.started))
    return found


def identities(attrs: Mapping[str, Any]) -> set[str]:
    """Sessions that share one of these hold the same recording, or parts of it."""
    return {str(attrs.get("session_id", "")), *attrs.get("source", {}).get("openings", ())} - {""}


def _digest(columns: Iterable[np.ndarray], text: str = "") -> str:
    digest = hashlib.sha256(text.encode())
    for column in columns:
        digest.update(np.ascontiguousarray(np.where(np.isnan(column), 0, column)).data)
    return digest.hexdigest()[:32]
