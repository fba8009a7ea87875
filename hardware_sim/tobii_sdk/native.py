"""A T120 behind the one function of Tobii's native library.

Tobii's real Python layer runs over this as well as the stand-in in research.py does.
"""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.tobii_sdk import streams
from gazerig.hardware_sim.tobii_sdk.gaze import system_us, track_box_depth

ADDRESS, SERIAL = "tet-tcp://simulated.invalid", "TT120-SIMULATED"
OK, INVALID_PARAMETER, OUT_OF_BOUNDS, NOT_SUPPORTED, CONNECTION_FAILED = 0, 10, 13, 202, 204
TIMED_OUT, CALIBRATION_STARTED, CALIBRATION_NOT_STARTED = 205, 210, 211
ALREADY_SUBSCRIBED, OPERATION_FAILED = 212, 214
_NEEDS_NO_LINK = ("find_all_eyetrackers", "get_system_time_stamp", "unsubscribe_from")
_COLLECTING_S, _LOOKS, _ON_TARGET_DEG = 0.3, 4, 3.0
Reply = tuple[Any, ...]


class NativeT120:
    """Tests may change the public attributes, to make another device or a bad day."""

    def __init__(self, device: Device):
        self.device, self.streams = device, streams.Streams(device)
        self.address, self.serial = ADDRESS, SERIAL
        self.rates_hz = (60.0, 120.0)
        self.unsupported_streams = {streams.POSITION_GUIDE}
        self.searches_missed = 1
        self.time_outs = 0
        """How many of the next points time out, which the Python layer reports as success."""
        self.calibration = b""
        self._points: dict[tuple[float, float], list[dict[str, Any]]] | None = None

    def call_function(self, name: str, arguments: Reply, callback: Callable[[Reply], None]) -> int:
        function = getattr(self, f"_{name}")
        linked = self.device.connected or name in _NEEDS_NO_LINK
        callback(function(*arguments) if linked else (CONNECTION_FAILED, None))
        return OK

    def _find_all_eyetrackers(self) -> Reply:
        self.searches_missed -= 1
        found = self.searches_missed < 0 and self.device.connected
        return OK, [self._get_device(self.address)[1]] if found else []

    def _get_device(self, address: str) -> Reply:
        if address != self.address:
            return CONNECTION_FAILED, None
        return OK, {
            "address": address,
            "device_name": "",
            "serial_number": self.serial,
            "model": "Tobii T120",
            "firmware_version": "simulated",
            "runtime_version": "simulated",
            "device_capabilities": (
                "capability_has_gaze_data",
                "capability_can_do_screen_based_calibration",
            ),
            "core_eyetracker": id(self),
        }

    def _get_system_time_stamp(self) -> Reply:
        return OK, system_us(self.device.clock.now())

    def _subscribe_to(self, stream: int, core: int, callback: Callable[[Any], None]) -> Reply:
        if stream in self.unsupported_streams:
            return (NOT_SUPPORTED,)
        if stream in self.streams.callbacks:
            return (ALREADY_SUBSCRIBED,)
        self.streams.subscribe(stream, callback)
        return (OK,)

    def _unsubscribe_from(self, stream: int, core: int) -> Reply:
        self.streams.unsubscribe(stream)
        return (OK,)

    def _get_all_gaze_output_frequencies(self, core: int) -> Reply:
        return OK, list(self.rates_hz)

    def _get_gaze_output_frequency(self, core: int) -> Reply:
        return OK, float(self.device.rate_hz)

    def _set_gaze_output_frequency(self, core: int, rate_hz: float) -> Reply:
        if not isinstance(rate_hz, float) or rate_hz not in self.rates_hz:
            return (INVALID_PARAMETER,)
        self.device.configure(rate_hz=rate_hz)
        self.streams.notify("gaze_output_frequency_changed", gaze_output_frequency=rate_hz)
        return (OK,)

    def _get_display_area(self, core: int) -> Reply:
        screen = self.device.participant.screen
        half, top = screen.width_mm / 2, screen.height_mm
        corners = (-half, top, 0.0), (half, top, 0.0), (-half, 0.0, 0.0)
        return OK, dict(zip(("top_left", "top_right", "bottom_left"), corners, strict=True))

    def _get_track_box(self, core: int) -> Reply:
        width, height = self.device.model.head_box_mm
        return OK, {
            f"{depth}_{level}_{side}": (x * width / 2, y * height / 2, float(z))
            for depth, z in zip(("front", "back"), track_box_depth(self.device), strict=True)
            for level, y in (("lower", -1), ("upper", 1))
            for side, x in (("left", -1), ("right", 1))
        }

    def _calibration_enter_calibration_mode(self, core: int) -> Reply:
        if self._points is not None:
            return (CALIBRATION_STARTED,)
        self._points = {}
        return (OK,)

    def _calibration_leave_calibration_mode(self, core: int) -> Reply:
        started, self._points = self._points is not None, None
        return (OK if started else CALIBRATION_NOT_STARTED,)

    def _screen_based_calibration_collect_data(self, core: int, x: float, y: float) -> Reply:
        """Blocks while it watches. A look far from the point counts as valid, but is not used."""
        if self._points is None:
            return (CALIBRATION_NOT_STARTED,)
        if not (0 <= x <= 1 and 0 <= y <= 1):
            return (OUT_OF_BOUNDS,)
        person, clock = self.device.participant, self.device.clock
        start_s, (width, height) = clock.now(), person.screen.size_px
        clock.sleep(_COLLECTING_S)
        if self.time_outs:
            self.time_outs -= 1
            return (TIMED_OUT,)
        gaze = person.gaze_px(np.linspace(start_s, start_s + _COLLECTING_S, _LOOKS, dtype=float))
        if np.isnan(gaze).all():
            return (OPERATION_FAILED,)
        # Positions come back as 32-bit floats, so they do not equal what was sent.
        position = float(np.float32(x)), float(np.float32(y))
        for look in gaze.tolist():
            error_deg = abs(look - complex(x * width, y * height)) / person.screen.px_per_deg
            validity = -1 if math.isnan(error_deg) else int(error_deg < _ON_TARGET_DEG)
            sample = _sample(position, (look.real / width, look.imag / height), validity)
            self._points.setdefault((x, y), []).append(sample)
        return (OK,)

    def _screen_based_calibration_discard_data(self, core: int, x: float, y: float) -> Reply:
        if self._points is None:
            return (CALIBRATION_NOT_STARTED,)
        self._points.pop((x, y), None)
        return (OK,)

    def _calibration_compute_and_apply(self, core: int) -> Reply:
        if self._points is None:
            return (CALIBRATION_NOT_STARTED,)
        if not self._points:
            return (OK,)  # A success with no points, over which the Python layer trips.
        if not self.device.calibrate():
            return (OPERATION_FAILED,)
        made = {"simulated": True, "time_s": self.device.clock.now(), "points": list(self._points)}
        self.calibration = json.dumps(made).encode()
        return (OK,)

    def _screen_based_calibration_get_calibration_points(self, core: int) -> Reply:
        samples = [sample for point in (self._points or {}).values() for sample in point]
        # An old model adds a point that was never shown.
        return OK, [_sample((0.0, 0.0), (0.0, 0.0), 1), *samples] if samples else []

    def _calibration_retrieve(self, core: int) -> Reply:
        return OK, self.calibration or None

    def _calibration_apply(self, core: int, data: bytes) -> Reply:
        self.calibration = data
        return (OK,)


def _sample(position: Reply, gaze: Reply, validity: int) -> dict[str, Any]:
    return {
        "position": position,
        "left_sample_position": gaze,
        "left_validity": validity,
        "right_sample_position": gaze,
        "right_validity": validity,
    }
