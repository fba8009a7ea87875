"""Empty pylink's queue, and turn its items into samples and events."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gazerig.experiment.scenes import HeadPosition
from gazerig.experiment.trackers.base import Row
from gazerig.session.schema import Samples, blank_samples

# Missing gaze is -32768 on the link and 1e8 in files; no screen reaches either.
_MISSING_BEYOND = 32_000
_NO_EYE = (math.nan, math.nan)
_ADD_HALF_MS = 0x0002
_STICKER_UNITS_PER_MM = 10
_CAMERA_UNITS = 10_000
_HOST_REPORTS = ("!CAL", "VALIDATE", "DRIFTCORRECT")


@dataclass
class Drained:
    """Times are still the Host's, in seconds."""

    samples: Samples
    events: list[Row] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    error: RuntimeError | None = None


class LinkReader:
    def __init__(self, sdk: Any):
        self._sdk = sdk
        self._kinds = {sdk.ENDFIX: "fixation", sdk.ENDSACC: "saccade", sdk.ENDBLINK: "blink"}
        self._blinked_s: dict[str, float] = {}
        self.newest: Any = None
        """The last `pylink.Sample`."""

    def drain(self, link: Any) -> Drained:
        """Everything in the queue. If the link fails midway, what came before is kept."""
        items, others, error = [], [], None
        next_code, fetch, sample_code = link.getNextData, link.getFloatData, self._sdk.SAMPLE_TYPE
        try:
            while code := next_code():
                item = fetch()
                if code != sample_code:
                    others.append((code, item))
                elif item is not None:
                    items.append(item)
        except RuntimeError as failure:
            error = failure
        drained = Drained(_samples(items), error=error)
        if items:
            self.newest = items[-1]
        for code, item in others:
            if code == self._sdk.LOSTDATAEVENT:
                drained.messages.append("The EyeLink's link lost data. Its EDF file still has it.")
            elif item is None:
                continue
            elif code in self._kinds:
                drained.events += self._event(self._kinds[code], item)
            elif code == self._sdk.MESSAGEEVENT and item.getText().startswith(_HOST_REPORTS):
                drained.messages.append(f"EyeLink Host: {item.getText().strip()}")
        return drained

    def head(self) -> HeadPosition | None:
        """The forehead sticker in the camera's picture, and its distance from the camera."""
        if (it := self.newest) is None:
            return None
        left, right = (
            eye is not None and not math.isnan(_point(eye.getGaze())[0])
            for eye in (it.getLeftEye(), it.getRightEye())
        )
        if it.getTargetDistance() <= 0:
            return HeadPosition(math.nan, math.nan, math.nan, left, right)
        x, y = it.getTargetX() / _CAMERA_UNITS, it.getTargetY() / _CAMERA_UNITS
        # The camera faces the participant, who expects a mirror.
        return HeadPosition(1 - x, y, it.getTargetDistance() / _STICKER_UNITS_PER_MM, left, right)

    def _event(self, kind: str, item: Any) -> list[Row]:
        eye = ("left", "right", "both")[item.getEye()]
        onset_s, offset_s = item.getStartTime() / 1000, item.getEndTime() / 1000
        row: Row = {"kind": kind, "eye": eye, "onset_s": onset_s, "offset_s": offset_s}
        if kind == "blink":
            self._blinked_s[eye] = onset_s
        elif kind == "fixation":
            row["x_px"], row["y_px"] = _point(item.getAverageGaze())
        elif onset_s <= self._blinked_s.get(eye, -1) <= offset_s:
            return []  # The Host wraps each blink in a saccade, which is only the lid moving.
        else:
            start, end = _point(item.getStartGaze()), _point(item.getEndGaze())
            row["start_x_px"], row["start_y_px"], row["end_x_px"], row["end_y_px"] = *start, *end
            row["peak_velocity_deg_s"] = item.getPeakVelocity()
            # pylink divides by the resolution, whether or not the Host knew it.
            known = (
                not math.isnan(start[0] + end[0])
                and min(*item.getStartPPD(), *item.getEndPPD()) > 0
            )
            row["amplitude_deg"] = math.hypot(*item.getAmplitude()) if known else math.nan
        return [row]


def _point(gaze: tuple[float, float]) -> tuple[float, float]:
    return gaze if abs(gaze[0]) < _MISSING_BEYOND > abs(gaze[1]) else _NO_EYE


def _samples(items: list[Any]) -> Samples:
    samples = blank_samples(len(items))
    if not items:
        return samples
    values: list[float] = []
    for item in items:
        left, right = item.getLeftEye(), item.getRightEye()
        values += (item.getTime(), item.getFlags(), item.getTargetDistance())
        values += _NO_EYE if left is None else left.getGaze()
        values.append(0.0 if left is None else left.getPupilSize())
        values += _NO_EYE if right is None else right.getGaze()
        values.append(0.0 if right is None else right.getPupilSize())
    table = np.array(values, np.float64).reshape(len(items), -1).T
    time_ms, flags, distance = table[:3]
    # At 2000 Hz a flag marks the second sample of a millisecond; pylink may have added it already.
    time_ms = np.where(flags.astype(int) & _ADD_HALF_MS, np.floor(time_ms) + 0.5, time_ms)
    samples["device_time_s"] = time_ms / 1000
    samples["sticker_distance_mm"] = np.where(
        distance > 0, distance / _STICKER_UNITS_PER_MM, np.nan
    )
    for eye, signals in (("left", table[3:6]), ("right", table[6:])):
        # The pupil's size is not always 0 when the eye is lost, so it is judged by the gaze.
        seen = np.abs(signals[:2]).max(axis=0) < _MISSING_BEYOND
        x, y, pupil = np.where(seen, signals, np.nan)
        samples[f"{eye}_x_px"], samples[f"{eye}_y_px"] = x, y
        samples[f"{eye}_pupil"] = np.where(pupil > 0, pupil, np.nan)
    return samples
