"""One gaze signal from a session's one or two eyes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gazerig.analysis.events.labels import is_lost, runs, sample_interval
from gazerig.session.recording import Recording

EYE_NAMES = np.array(["", "left", "right", "both"], dtype=object)
"""Names of the codes in `GazeStream.eye`."""
_CODES = {"left": 1, "right": 2}
_OTHER = {"left": "right", "right": "left"}
_OFFSET_WINDOW_S = 0.1
_POINT_COLUMNS = "validation", "eye", "accuracy_deg"
_CHECK_COLUMNS = "time_s", "validation", "eyes"


@dataclass(frozen=True)
class GazeStream:
    """One value per sample of the session, NaN where no usable eye was tracked."""

    time_s: np.ndarray
    x_px: np.ndarray
    y_px: np.ndarray
    distance_mm: np.ndarray
    eye: np.ndarray
    """The eyes behind each sample: 0 none, 1 left, 2 right, 3 both."""
    interval_s: float
    """The usual time between samples, from their stamps."""

    def __repr__(self) -> str:
        return f"<GazeStream: {self.time_s.size} samples, {np.count_nonzero(self.eye)} valid>"


class Period(NamedTuple):
    """The time from `start_s` until the next period, and its usable eyes, the better one first."""

    start_s: float
    eyes: tuple[str, ...]


def eye_periods(recording: Recording, recorded: dict[str, float]) -> list[Period]:
    """Which eyes to use when. `recorded` says how much valid data each eye has, in any unit.

    Each validation decides until the next. Of two eyes the better has clearly less data loss, or
    else the smaller validation error; failing both, it is the left.
    """
    present = [eye for eye in _CODES if recorded[eye] > 0] or ["left"]
    most = max(recorded.values())

    def ranked(eyes: list[str], errors: dict[str, float]) -> tuple[str, ...]:
        return tuple(
            sorted(eyes, key=lambda eye: (recorded[eye] < 0.95 * most, errors.get(eye, np.inf)))
        )

    periods = [Period(-np.inf, ranked(present, {}))]
    if len(present) == 1:
        return periods
    points = recording.validation_points
    errors: dict[int, dict[str, list[float]]] = {}
    for number, eye, error in zip(*(points[it] for it in _POINT_COLUMNS), strict=True):
        if not np.isnan(error):
            errors.setdefault(number, {}).setdefault(eye, []).append(error)
    checks = recording.validations
    for time, number, eyes in zip(*(checks[it] for it in _CHECK_COLUMNS), strict=True):
        if eyes and not np.isnan(time):
            means = {eye: sum(own) / len(own) for eye, own in errors.get(number, {}).items()}
            periods.append(Period(time, ranked([eyes] if eyes in _CODES else present, means)))
    return sorted(periods, key=lambda period: period.start_s)


def gaze_stream(recording: Recording, *, average: bool = True) -> GazeStream:
    """The gaze of the eyes that passed the validation in force (all, where there is none).

    Two eyes are averaged, or with `average=False` the better one is followed. While one is lost
    the other stands in, moved by the offset between them just before and after, so that the
    signal does not jump.
    """
    samples = recording.samples
    time = samples["time_s"].to_numpy()
    interval = sample_interval(time)
    signals = {
        eye: [samples[f"{eye}_{name}"].to_numpy() for name in ("x_px", "y_px")] for eye in _CODES
    }
    valid = {eye: ~is_lost(x, y) for eye, (x, y) in signals.items()}
    periods = eye_periods(recording, {eye: np.count_nonzero(valid[eye]) for eye in _CODES})
    edges = [*np.searchsorted(time, [period.start_s for period in periods]), time.size]
    window = max(3, round(_OFFSET_WINDOW_S / interval)) if interval else 1

    merged = [np.empty(time.size, np.float32) for _ in range(2)]
    codes = np.zeros(time.size, np.int8)
    for period, start, stop in zip(periods, edges, edges[1:], strict=False):
        part, lead = slice(start, stop), period.eyes[0]
        has_lead = valid[lead][part]
        codes[part][has_lead] = _CODES[lead]
        for out, values in zip(merged, signals[lead], strict=True):
            out[part] = values[part]
        if len(period.eyes) == 2:
            has_other = valid[_OTHER[lead]][part]
            codes[part][has_other if average else has_other & ~has_lead] += _CODES[_OTHER[lead]]
            for out, values in zip(merged, signals[_OTHER[lead]], strict=True):
                _blend(out[part], values[part], has_lead, has_other, 0.5 * average, window)
    for out in merged:
        out[codes == 0] = np.nan
    x, y = merged
    distance_mm = samples["distance_mm"].to_numpy()
    by_hand_mm = (recording.attrs.get("intake") or {}).get("distance_mm")
    if by_hand_mm and np.isnan(distance_mm).all():
        distance_mm = np.broadcast_to(np.float32(by_hand_mm), time.shape)
    return GazeStream(time, x, y, distance_mm, codes, interval)


@np.errstate(invalid="ignore")  # An infinite position is a lost one.
def _blend(
    lead: np.ndarray,
    other: np.ndarray,
    has_lead: np.ndarray,
    has_other: np.ndarray,
    share: float,
    window: int,
) -> None:
    """Move `lead`, in place, by `share` of the way to `other`, estimating whichever is lost."""
    both = has_lead & has_other
    alone = np.flatnonzero(has_lead ^ has_other)
    apart = other - lead
    estimate = np.zeros(alone.size)
    if alone.size and (offsets := apart[both]).size:
        starts, stops = runs(~both)
        # Where each dropout falls among the binocular samples.
        place = stops - np.cumsum(stops - starts)
        steps = np.unique(np.linspace(0, window - 1, 15).astype(int))
        before = offsets[np.clip(place[:, None] - 1 - steps, 0, None)]
        after = offsets[np.clip(place[:, None] + steps, None, offsets.size - 1)]
        before, after = np.median(before, axis=1), np.median(after, axis=1)
        before, after = (
            np.where(place, before, after),
            np.where(place < offsets.size, after, before),
        )
        knots = np.column_stack([starts - 0.5, stops - 0.5]).ravel()
        estimate = np.interp(alone, knots, np.column_stack([before, after]).ravel())
    if share:
        np.add(lead, share * apart, out=lead, where=both)
    lead[alone] = np.where(has_lead[alone], lead[alone], other[alone] - estimate) + share * estimate
