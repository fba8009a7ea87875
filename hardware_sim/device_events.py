"""The fixations, saccades and blinks that a tracker's own parser would report."""

from collections.abc import Callable
from typing import Any

from gazerig.hardware_sim.miscalibration import EYES, Miscalibration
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


def next_event(scanpath: Scanpath, index: int) -> tuple[Segment, int]:
    """The event at `index`, and the index after it. A fixation takes in the wobble before it."""
    segment = scanpath[index]
    if segment.kind == OSCILLATION:
        return scanpath[index + 1]._replace(onset_s=segment.onset_s), index + 2
    return segment, index + 1


def event_rows(
    segment: Segment,
    calibration: Miscalibration,
    eyes: str,
    span: Callable[[float, float], Row],
    px_per_deg: float,
) -> list[Row]:
    """Rows of /events for `eyes`. `span` gives the stamps of an interval's first and last samples.

    As on an EyeLink, a blink lies inside a saccade.
    """
    rows, stamps = [], span(segment.onset_s, segment.offset_s)
    seconds = segment.offset_s - segment.onset_s
    slipped = calibration.slipped(segment.offset_s)
    for eye, error in zip(EYES, calibration.eyes, strict=True):
        if eyes not in (eye, "both"):
            continue
        start = error.reported(segment.start, slipped)
        if segment.kind == FIXATION:
            rows.append(
                {"kind": "fixation", "eye": eye, **stamps, "x_px": start.real, "y_px": start.imag}
            )
            continue
        end = error.reported(segment.end, slipped)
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
                "start_x_px": start.real,
                "start_y_px": start.imag,
                "end_x_px": end.real,
                "end_y_px": end.imag,
                "amplitude_deg": abs(end - start) / px_per_deg,
                "peak_velocity_deg_s": peak_deg_s,
            }
        )
    return rows
