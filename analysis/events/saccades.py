"""The size and speed of saccades."""

import numpy as np

from gazerig.analysis.events.stream import GazeStream
from gazerig.session.geometry import Screen

# As the EyeLink Host reports it; over one interval where that is longer.
_VELOCITY_SPAN_S = 0.008


def measure_saccades(
    stream: GazeStream,
    screen: Screen,
    first: np.ndarray,
    last: np.ndarray,
    gaps: np.ndarray,
    margin_s: float,
) -> dict[str, np.ndarray]:
    """Columns for the saccades from sample `first` to `last`, never looking across `gaps`.

    Each is measured from `margin_s` before it to as long after, and one sample more: at a low
    rate most of the move lies between the saccade's samples and their neighbours.
    """
    time, x, y = stream.time_s, stream.x_px, stream.y_px
    interval = stream.interval_s or 1.0
    bounds = np.r_[0, gaps, time.size]
    stretch = np.searchsorted(bounds, first, "right")
    reach = 1 + int(margin_s / interval)
    start = np.maximum(first - reach, bounds[stretch - 1])
    end = np.minimum(last + reach, bounds[stretch] - 1)
    start, end = np.where(stream.eye[start], start, first), np.where(stream.eye[end], end, last)

    length = end - start + 1
    heads = np.cumsum(length) - length
    a = np.repeat(start - heads, length) + np.arange(length.sum())
    span = max(1, round(_VELOCITY_SPAN_S / interval))
    b = np.minimum(a + span, np.repeat(end, length))
    angle = screen.angle_deg(x[a], y[a], x[b], y[b], stream.distance_mm[a])
    # Stamps that arrive in a burst must not pass for speed.
    speed = angle / np.maximum(time[b] - time[a], span * interval / 2)
    ends = x[start], y[start], x[end], y[end]
    return {
        **dict(zip(("start_x_px", "start_y_px", "end_x_px", "end_y_px"), ends, strict=True)),
        "amplitude_deg": screen.angle_deg(*ends, stream.distance_mm[start]),
        "peak_velocity_deg_s": np.fmax.reduceat(speed, heads),
    }
