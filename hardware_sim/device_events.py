"""The fixations, saccades and blinks that a tracker's own parser would report."""

from collections.abc import Callable
from typing import Any

from gazerig.hardware_sim.scanpath import (
    BLINK,
    FIXATION,
    LID_CLOSED,
    OSCILLATION,
    PEAK_TO_MEAN_VELOCITY,
    Scanpath,
    Segment,
)

Row = dict[str, Any]


def next_event(scanpath: Scanpath, index: int) -> tuple[Segment, float, int]:
    """The segment at `index`, when its event ends, and the index after it.

    As on an EyeLink, a saccade takes in the oscillation that follows it.
    """
    segment = scanpath[index]
    if segment.kind != FIXATION and (following := scanpath[index + 1]).kind == OSCILLATION:
        return segment, following.offset_s, index + 2
    return segment, segment.offset_s, index + 1


def event_rows(
    segment: Segment,
    offset_s: float,
    span: Callable[[float, float], Row],
    eyes: dict[str, tuple[complex, complex]],
    px_per_deg: float,
) -> list[Row]:
    """Rows of /events. `eyes` has each eye's reported start and end; `span` stamps an interval.

    As on an EyeLink, a blink lies inside a saccade.
    """
    rows, stamps = [], span(segment.onset_s, offset_s)
    seconds = segment.offset_s - segment.onset_s
    for eye, (start, end) in eyes.items():
        if segment.kind == FIXATION:
            place = {"x_px": round(start.real, 1), "y_px": round(start.imag, 1)}
            rows.append({"kind": "fixation", "eye": eye, **stamps, **place})
            continue
        peak_deg_s = PEAK_TO_MEAN_VELOCITY * abs(segment.shift) / px_per_deg / seconds
        if segment.kind == BLINK:
            closed = span(*(segment.onset_s + part * seconds for part in LID_CLOSED))
            rows.append({"kind": "blink", "eye": eye, **closed})
            peak_deg_s /= LID_CLOSED[0]
        rows.append(
            {
                "kind": "saccade",
                "eye": eye,
                **stamps,
                "start_x_px": round(start.real, 1),
                "start_y_px": round(start.imag, 1),
                "end_x_px": round(end.real, 1),
                "end_y_px": round(end.imag, 1),
                "amplitude_deg": round(abs(end - start) / px_per_deg, 2),
                "peak_velocity_deg_s": float(round(peak_deg_s)),
            }
        )
    return rows
