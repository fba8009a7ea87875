"""Turn the SDK's gaze dictionaries into samples."""

import math
from typing import Any

import numpy as np

from gazerig.experiment.scenes import HeadPosition
from gazerig.session.schema import Samples, blank_samples

Gaze = dict[str, Any]
_EYES = ("left", "right")


def to_samples(rows: list[Gaze], size_px: tuple[int, int], eyes: str) -> Samples:
    """Samples with `device_time_s`. Each signal of each eye has a validity of its own.

    Gaze beyond the screen's edge is valid, and is kept.
    """
    samples = blank_samples(len(rows))
    samples["device_time_s"] = [row["device_time_stamp"] / 1e6 for row in rows]
    for eye in _EYES if eyes == "both" else (eyes,):
        keys = [
            f"{eye}_{name}"
            for name in (
                "gaze_point_on_display_area",
                "gaze_point_validity",
                "pupil_diameter",
                "pupil_validity",
            )
        ]
        x, y, gaze_valid, pupil, pupil_valid = np.array(
            [(*row[keys[0]], row[keys[1]], row[keys[2]], row[keys[3]]) for row in rows], np.float64
        ).T
        seen = (gaze_valid == 1) & np.isfinite(x) & np.isfinite(y)
        samples[f"{eye}_x_px"] = np.where(seen, x * size_px[0], np.nan)
        samples[f"{eye}_y_px"] = np.where(seen, y * size_px[1], np.nan)
        samples[f"{eye}_pupil"] = np.where((pupil_valid == 1) & (pupil > 0), pupil, np.nan)
    samples["distance_mm"] = [_origin(row, "user")[2] for row in rows]
    return samples


def head_position(row: Gaze) -> HeadPosition:
    """From the gaze stream, since an old model may lack the position guide."""
    x, y, _ = _origin(row, "trackbox")
    left, right = (row[f"{eye}_gaze_origin_validity"] == 1 for eye in _EYES)
    # The track box's x grows to the participant's left.
    return HeadPosition(1 - x, y, _origin(row, "user")[2], left, right)


def _origin(row: Gaze, system: str) -> list[float]:
    """The mean of the eyes that are seen."""
    points = [
        point
        for eye in _EYES
        if row[f"{eye}_gaze_origin_validity"] == 1
        and math.isfinite(sum(point := row[f"{eye}_gaze_origin_in_{system}_coordinate_system"]))
    ]
    return [sum(axis) / len(points) for axis in zip(*points, strict=True)] or [math.nan] * 3
