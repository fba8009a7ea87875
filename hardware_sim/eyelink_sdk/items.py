"""What `getFloatData` returns: samples and events with pylink's methods and missing values."""

from typing import Any

import numpy as np

from gazerig.experiment.scenes import HeadPosition
from gazerig.hardware_sim.eyelink_sdk import constants as c
from gazerig.session.schema import Samples

Pair = tuple[float, float]
Item = tuple[int, Any]
_HALF_MS_FLAG = 0x0002
_CODES = {
    "fixation": (c.STARTFIX, c.ENDFIX),
    "saccade": (c.STARTSACC, c.ENDSACC),
    "blink": (c.STARTBLINK, c.ENDBLINK),
}


class SampleData(tuple):
    """Tuples, because an hour at 2000 Hz makes 22 million of these two classes."""

    __slots__ = ()

    def getGaze(self) -> Pair:
        return self[:2]

    def getPupilSize(self) -> float:
        return self[2]


class Sample(tuple):
    __slots__ = ()

    def getTime(self) -> float:
        return self[0]

    def getFlags(self) -> int:
        return self[1]

    def getLeftEye(self) -> SampleData | None:
        return self[2]

    def getRightEye(self) -> SampleData | None:
        return self[3]

    def getTargetDistance(self) -> int:
        return self[4]

    def getTargetX(self) -> int:
        return self[5]

    def getTargetY(self) -> int:
        return self[6]


class EyeEvent:
    """Events are stamped in whole milliseconds, even at 2000 Hz."""

    def __init__(self, row: dict[str, Any], px_per_deg: float):
        self._row, self._resolution = row, (px_per_deg, px_per_deg)

    def getEye(self) -> int:
        return ("left", "right").index(self._row["eye"])

    def getStartTime(self) -> float:
        return float(int(self._row["onset_s"] * 1000 + 1e-3))

    def getEndTime(self) -> float:
        return float(int(self._row["offset_s"] * 1000 + 1e-3))

    def getAverageGaze(self) -> Pair:
        return self._gaze("")

    def getStartGaze(self) -> Pair:
        return self._gaze("start_")

    def getEndGaze(self) -> Pair:
        return self._gaze("end_")

    def getStartPPD(self) -> Pair:
        return self._resolution

    def getEndPPD(self) -> Pair:
        return self._resolution

    def getPeakVelocity(self) -> float:
        return self._row["peak_velocity_deg_s"]

    def getAmplitude(self) -> Pair:
        (x1, y1), (x2, y2) = self.getStartGaze(), self.getEndGaze()
        return (x2 - x1) / self._resolution[0], (y2 - y1) / self._resolution[1]

    def _gaze(self, prefix: str) -> Pair:
        x, y = (self._row.get(f"{prefix}{axis}_px", c.MISSING_DATA) for axis in "xy")
        return float(x), float(y)


class MessageEvent:
    def __init__(self, text: str):
        self._text = text

    def getText(self) -> str:
        return self._text


def event_items(row: dict[str, Any], px_per_deg: float) -> list[Item]:
    return [(code, EyeEvent(row, px_per_deg)) for code in _CODES[row["kind"]]]


def sample_items(
    samples: Samples, eyes: str, sticker: HeadPosition | None, *, adds_half_ms: bool
) -> list[Item]:
    """`adds_half_ms`: whether pylink or its caller applies the flag for half a millisecond."""
    count = len(samples)
    halves = np.rint(samples["device_time_s"] * 2000).astype(np.int64)
    time_ms = halves / 2 if adds_half_ms else np.floor(halves / 2)
    flags = halves % 2 * _HALF_MS_FLAG
    sides: list[Any] = []
    for eye, flag in (("left", c.SAMPLE_LEFT), ("right", c.SAMPLE_RIGHT)):
        if eyes not in (eye, "both"):
            sides.append([None] * count)
            continue
        flags |= flag
        table = np.array([samples[f"{eye}_{name}"] for name in ("x_px", "y_px", "pupil")]).T
        # A lost eye's pupil is not always 0.
        table[np.isnan(table[:, 0])] = c.MISSING_DATA, c.MISSING_DATA, 37
        sides.append(map(SampleData, table.tolist()))
    target = [[c.MISSING_DATA] * count] * 3
    if sticker:
        tenths = np.rint(samples["sticker_distance_mm"] * 10)
        target = [
            np.where(tenths > 0, tenths, c.MISSING_DATA).astype(int).tolist(),
            [round((1 - sticker.x) * 10_000)] * count,
            [round(sticker.y * 10_000)] * count,
        ]
    rows = zip(time_ms.tolist(), flags.tolist(), *sides, *target, strict=True)
    return [(c.SAMPLE_TYPE, Sample(row)) for row in rows]
