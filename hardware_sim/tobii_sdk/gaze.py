"""Samples as the dictionaries that Tobii's native library hands to a callback."""

import math
from typing import Any

from gazerig.experiment.scenes import HeadPosition
from gazerig.hardware_sim.device import Device
from gazerig.session.schema import Samples

_NOWHERE = (math.nan,) * 3
_HALF_EYE_SPAN_MM = 31.0
_COLUMNS = (
    *("time_s", "device_time_s", "left_x_px", "left_y_px", "right_x_px", "right_y_px"),
    *("left_pupil", "right_pupil", "distance_mm"),
)


def system_us(time_s: float) -> int:
    """The SDK's system clock, which does not share the session clock's origin."""
    return round((time_s + 86_400.123) * 1e6)


def gaze_rows(samples: Samples, device: Device, head: HeadPosition) -> list[dict[str, Any]]:
    screen, (box_x_mm, box_y_mm) = device.participant.screen, device.model.head_box_mm
    near_mm, far_mm = track_box_depth(device)
    rows = []
    columns = zip(*(samples[name].tolist() for name in _COLUMNS), strict=True)
    for time_s, device_s, *gaze, left_pupil, right_pupil, distance_mm in columns:
        row: dict[str, Any] = {
            "device_time_stamp": round(device_s * 1e6),
            "system_time_stamp": system_us(time_s),
        }
        for eye, (x_px, y_px), pupil, side in (
            ("left", gaze[:2], left_pupil, -1),
            ("right", gaze[2:], right_pupil, 1),
        ):
            x, y = x_px / screen.width_px, y_px / screen.height_px
            seen = not math.isnan(x)
            found = seen and not math.isnan(distance_mm)
            right_mm = (head.x - 0.5) * box_x_mm + side * _HALF_EYE_SPAN_MM
            up_mm = screen.height_mm / 2 - (head.y - 0.5) * box_y_mm
            in_box = 0.5 - right_mm / box_x_mm, head.y, (distance_mm - near_mm) / (far_mm - near_mm)
            on_screen = (x - 0.5) * screen.width_mm, (1 - y) * screen.height_mm, 0.0
            row |= {
                f"{eye}_gaze_point_on_display_area": (x, y),
                f"{eye}_gaze_point_in_user_coordinate_system": on_screen if seen else _NOWHERE,
                f"{eye}_gaze_point_validity": int(seen),
                f"{eye}_pupil_diameter": pupil,
                f"{eye}_pupil_validity": int(not math.isnan(pupil)),
                f"{eye}_gaze_origin_in_user_coordinate_system": (right_mm, up_mm, distance_mm)
                if found
                else _NOWHERE,
                f"{eye}_gaze_origin_in_trackbox_coordinate_system": in_box if found else _NOWHERE,
                f"{eye}_gaze_origin_validity": int(found),
            }
        rows.append(row)
    return rows


def track_box_depth(device: Device) -> tuple[float, float]:
    return device.model.distance_range_mm or (500, 800)
