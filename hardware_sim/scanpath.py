"""The eye's movements as an unbroken run of segments, planned ahead and revised on a new scene."""

from array import array
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from gazerig.hardware_sim.chance import Dice, Floats, Points
from gazerig.hardware_sim.looking import Looks
from gazerig.hardware_sim.traits import Traits

KINDS = ("fixation", "saccade", "oscillation", "blink")
FIXATION, SACCADE, OSCILLATION, BLINK = range(4)
LID_CLOSED = (0.15, 0.75)
"""The part of a blink in which the pupil is hidden. Before and after, the lid drags gaze down."""

_SHORTEST_FIXATION_S = 0.06
_LONGEST_FIXATION_S = 60.0


def _profiles() -> tuple[Floats, Points, float]:
    """Each kind's course from 0 to 1, side by side: kind k lies between 2k and 2k + 1."""
    part = np.linspace(0, 1, 201)
    speed = part**1.5 * (1 - part) ** 1.9  # rises faster than it falls
    travelled = np.concatenate([[0], np.cumsum(speed[1:] + speed[:-1])])
    travelled /= travelled[-1]
    saccade = travelled + 0.03j * np.sin(np.pi * travelled)  # slightly curved
    oscillation = -np.sin(2 * np.pi * part) * (1 - part) ** 1.5 / 0.68
    closed, opened = LID_CLOSED
    blink = np.where(part < closed, part / closed, (1 - part) / (1 - opened)) ** 2
    blink[(part > closed) & (part < opened)] = np.nan
    courses = np.concatenate([0 * part, saccade, oscillation, blink])
    places = np.concatenate([part + 2 * kind for kind in range(len(KINDS))])
    return places, courses, float(np.abs(np.diff(saccade)).max() / part[1])


_PLACES, _COURSES, PEAK_TO_MEAN_VELOCITY = _profiles()


class Segment(NamedTuple):
    """`shift` is a saccade's displacement, or the farthest excursion of a wobble or a blink."""

    kind: int
    onset_s: float
    offset_s: float
    start: complex
    shift: complex

    @property
    def end(self) -> complex:
        return self.start + self.shift if self.kind == SACCADE else self.start


class Scanpath:
    """What has been planned depends on the scenes and their times, never on when it was asked for.

    The last segment is always a fixation. The past costs 48 bytes a segment, 2 MB an hour.
    """

    def __init__(self, traits: Traits, px_per_deg: float, time_s: float, gaze: complex):
        self._traits, self._degree = traits, px_per_deg
        self._edges_s = array("d", [time_s])
        self._rows = array("d")
        self._add(FIXATION, 0.3, gaze)

    def follow(self, looks: Looks, draw: Dice, blinks_per_s: float) -> None:
        """Take every further landing place from `looks`."""
        self._looks, self._draw, self._blinks_per_s = looks, draw, blinks_per_s

    def interrupt(self, committed_s: float, leave_s: float) -> complex:
        """Cancel movements not begun by `committed_s`, and rest until `leave_s`. Gives the gaze."""
        index = self.index_at(committed_s)
        while self._rows[5 * index] != FIXATION:
            index += 1
        del self._rows[5 * (index + 1) :], self._edges_s[index + 2 :]
        self._edges_s[-1] = max(leave_s, self._edges_s[-2] + _SHORTEST_FIXATION_S)
        return self[index].start

    def index_at(self, time_s: float) -> int:
        while self._edges_s[-1] <= time_s:
            self._plan_next()
        return max(bisect_right(self._edges_s, time_s) - 1, 0)

    def __getitem__(self, index: int) -> Segment:
        kind, x, y, dx, dy = self._rows[5 * index : 5 * index + 5]
        edges = self._edges_s
        return Segment(int(kind), edges[index], edges[index + 1], complex(x, y), complex(dx, dy))

    def gaze(self, time_s: Floats) -> Points:
        """Screen pixels at rising times; NaN while the lid is closed."""
        first, last = self.index_at(time_s[0]), self.index_at(time_s[-1])
        edges = np.frombuffer(self._edges_s[first : last + 2])
        rows = np.frombuffer(self._rows[5 * first : 5 * last + 5]).reshape(-1, 5)
        index = np.searchsorted(edges[1:-1], time_s, "right")
        gaze = (rows[:, 1] + 1j * rows[:, 2])[index]
        moving = np.flatnonzero((rows[:, 0] != FIXATION)[index])
        index = index[moving]
        part = (time_s[moving] - edges[index]) / (edges[index + 1] - edges[index])
        course = np.interp(part + 2 * rows[index, 0], _PLACES, _COURSES)
        gaze[moving] += (rows[:, 3] + 1j * rows[:, 4])[index] * course
        return gaze

    def _add(self, kind: int, seconds: float, start: complex, shift: complex = 0j) -> None:
        self._rows.extend((kind, start.real, start.imag, shift.real, shift.imag))
        self._edges_s.append(self._edges_s[-1] + seconds)

    def _plan_next(self) -> None:
        draw, traits = self._draw, self._traits
        gaze = complex(self._rows[-4], self._rows[-3])
        if draw.random() < self._blinks_per_s * (self._edges_s[-1] - self._edges_s[-2]):
            seconds = draw.skewed(traits.blink_s, 0.35) / (LID_CLOSED[1] - LID_CLOSED[0])
            self._add(BLINK, seconds, gaze, (3j + draw.scatter(0.5)) * self._degree)
            self._add(FIXATION, _SHORTEST_FIXATION_S + draw.skewed(0.08, 0.5), gaze)
        goal, rest_s = next(self._looks)
        rest_s = min(max(rest_s, _SHORTEST_FIXATION_S), _LONGEST_FIXATION_S)
        way = goal - gaze
        amplitude_deg = abs(way) / self._degree
        if amplitude_deg < 0.05:
            self._edges_s[-1] += rest_s
            return
        # The main sequence: duration, and so peak velocity, follows from amplitude.
        typical_s = 0.0145 + 0.003 * amplitude_deg
        self._add(SACCADE, draw.skewed(typical_s * traits.saccade_duration_ratio, 0.1), gaze, way)
        if amplitude_deg > 0.7 and draw.random() < 0.88:
            wobble_deg = draw.skewed(0.19 * traits.oscillation_ratio * amplitude_deg**0.4, 0.4)
            self._add(OSCILLATION, draw.skewed(0.023, 0.25), goal, way / amplitude_deg * wobble_deg)
        self._add(FIXATION, rest_s, goal)
