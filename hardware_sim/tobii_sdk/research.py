"""The stand-in for the `tobii_research` module, for computers that do not have it."""

import math
from collections.abc import Callable
from functools import partial
from itertools import groupby
from types import SimpleNamespace
from typing import Any

from gazerig.hardware_sim.tobii_sdk import constants as c
from gazerig.hardware_sim.tobii_sdk import native as n
from gazerig.hardware_sim.tobii_sdk import streams

Callback = Callable[[dict[str, Any]], None]
_RAISES = {
    **dict.fromkeys((n.INVALID_PARAMETER, n.OUT_OF_BOUNDS), ValueError),
    **dict.fromkeys(
        (n.CALIBRATION_STARTED, n.CALIBRATION_NOT_STARTED, n.ALREADY_SUBSCRIBED),
        c.ERRORS["InvalidOperation"],
    ),
    n.NOT_SUPPORTED: c.ERRORS["FeatureNotSupported"],
    n.CONNECTION_FAILED: c.ERRORS["ConnectionFailed"],
    n.OPERATION_FAILED: c.ERRORS["OperationFailed"],
}
_STREAMS = {
    c.EYETRACKER_GAZE_DATA: streams.GAZE,
    c.EYETRACKER_TIME_SYNCHRONIZATION_DATA: streams.SYNC,
    c.EYETRACKER_STREAM_ERRORS: streams.ERRORS,
    c.EYETRACKER_USER_POSITION_GUIDE: streams.POSITION_GUIDE,
    **{it: streams.NOTIFICATIONS for name, it in vars(c).items() if "_NOTIFICATION_" in name},
}
_VALIDITY = (
    c.VALIDITY_VALID_BUT_NOT_USED,
    c.VALIDITY_VALID_AND_USED,
    c.VALIDITY_INVALID_AND_NOT_USED,
)


def _call(native: n.NativeT120, name: str, *arguments: Any) -> Any:
    replies: list[n.Reply] = []
    native.call_function(name, arguments, replies.append)
    status, *result = replies[0]
    if status not in (n.OK, n.TIMED_OUT):
        raise _RAISES[status](f"the simulated T120 answered {name} with status {status}")
    return result[0] if result else None


class SimulatedTobii:
    """tobii_research with these simulated devices on its network. It never uses the real one."""

    __version__ = "1.11.0 (simulated)"

    def __init__(self, *natives: n.NativeT120):
        self._natives = natives
        self.ScreenBasedCalibration = ScreenBasedCalibration
        vars(self).update(
            (name, it) for name, it in vars(c).items() if isinstance(it, str) and name.isupper()
        )
        vars(self).update((error.__name__, error) for error in c.ERRORS.values())

    def EyeTracker(self, address: str) -> "EyeTracker":
        if not isinstance(address, str):
            raise ValueError("An EyeTracker must be initialized with a URI.")
        native = next((it for it in self._natives if it.address == address), self._natives[0])
        return EyeTracker(native, address)

    def find_all_eyetrackers(self) -> tuple[Any, ...]:
        self._natives = self._natives[::-1]  # The order varies from one search to the next.
        return tuple(
            EyeTracker(native, data["address"])
            for native in self._natives
            for data in _call(native, "find_all_eyetrackers")
        )

    def get_system_time_stamp(self) -> int:
        return _call(self._natives[0], "get_system_time_stamp")


class EyeTracker:
    def __init__(self, native: n.NativeT120, address: str):
        data = _call(native, "get_device", address)
        self.address, self.model = data["address"], data["model"]
        self.serial_number, self.firmware_version = data["serial_number"], data["firmware_version"]
        self._native, self._core = native, data["core_eyetracker"]
        self._callbacks: dict[str, list[Callback]] = {}

    def get_all_gaze_output_frequencies(self) -> tuple[float, ...]:
        return tuple(self._ask("get_all_gaze_output_frequencies"))

    def get_gaze_output_frequency(self) -> float:
        return self._ask("get_gaze_output_frequency")

    def set_gaze_output_frequency(self, gaze_output_frequency: float) -> None:
        self._ask("set_gaze_output_frequency", float(gaze_output_frequency))

    def get_display_area(self) -> SimpleNamespace:
        it = self._ask("get_display_area")
        width, height = (math.dist(it["top_left"], it[to]) for to in ("top_right", "bottom_left"))
        return SimpleNamespace(width=width, height=height, **it)

    def get_track_box(self) -> SimpleNamespace:
        return SimpleNamespace(**self._ask("get_track_box"))

    def retrieve_calibration_data(self) -> bytes | None:
        return self._ask("calibration_retrieve")

    def apply_calibration_data(self, calibration_data: bytes) -> None:
        if not isinstance(calibration_data, bytes):
            raise ValueError("Calibration data must be bytes.")
        self._ask("calibration_apply", calibration_data)

    def subscribe_to(
        self, subscription_type: str, callback: Callback, as_dictionary: bool = False
    ) -> None:
        if subscription_type not in _STREAMS or not callable(callback):
            raise ValueError(f"Cannot subscribe {callback!r} to {subscription_type!r}.")
        if not as_dictionary:
            raise TypeError("The simulated SDK delivers only dictionaries.")
        if callback in self._callbacks.get(subscription_type, ()):
            raise c.ERRORS["InvalidOperation"]("That callback is already subscribed.")
        stream = _STREAMS[subscription_type]
        first = not self._listens_to(stream)
        self._callbacks.setdefault(subscription_type, []).append(callback)
        if first:
            deliver = partial(self._deliver, subscription_type)
            _call(self._native, "subscribe_to", stream, self._core, deliver)

    def unsubscribe_from(self, subscription_type: str, callback: Callback | None = None) -> None:
        if subscription_type not in _STREAMS:
            raise ValueError(f"There is no stream {subscription_type!r}.")
        earlier = self._callbacks.pop(subscription_type, [])
        if callback and (others := [it for it in earlier if it != callback]):
            self._callbacks[subscription_type] = others
        elif earlier and not self._listens_to(stream := _STREAMS[subscription_type]):
            _call(self._native, "unsubscribe_from", stream, self._core)

    def _listens_to(self, stream: int) -> bool:
        return any(_STREAMS[name] == stream for name in self._callbacks)

    def _deliver(self, name: str, data: dict[str, Any]) -> None:
        for callback in self._callbacks.get(data.get("notification_type", name), ()):
            callback(data)

    def _ask(self, name: str, *arguments: Any) -> Any:
        return _call(self._native, name, self._core, *arguments)


class ScreenBasedCalibration:
    def __init__(self, eyetracker: EyeTracker):
        if not isinstance(eyetracker, EyeTracker):
            raise ValueError("A ScreenBasedCalibration needs an EyeTracker.")
        self._ask = eyetracker._ask

    def enter_calibration_mode(self) -> None:
        self._ask("calibration_enter_calibration_mode")

    def leave_calibration_mode(self) -> None:
        self._ask("calibration_leave_calibration_mode")

    def collect_data(self, x: float, y: float) -> str:
        try:
            self._ask("screen_based_calibration_collect_data", float(x), float(y))
        except c.ERRORS["OperationFailed"]:
            return c.CALIBRATION_STATUS_FAILURE
        return c.CALIBRATION_STATUS_SUCCESS

    def discard_data(self, x: float, y: float) -> None:
        self._ask("screen_based_calibration_discard_data", float(x), float(y))

    def compute_and_apply(self) -> SimpleNamespace:
        try:
            self._ask("calibration_compute_and_apply")
        except c.ERRORS["OperationFailed"]:
            return SimpleNamespace(status=c.CALIBRATION_STATUS_FAILURE, calibration_points=())
        if not (samples := self._ask("screen_based_calibration_get_calibration_points")):
            raise ValueError("A CalibrationPoint needs a position.")
        points = tuple(
            SimpleNamespace(
                position_on_display_area=place, calibration_samples=tuple(map(_sample, its))
            )
            for place, its in groupby(samples, lambda sample: sample["position"])
        )
        return SimpleNamespace(status=c.CALIBRATION_STATUS_SUCCESS, calibration_points=points)


def _sample(data: dict[str, Any]) -> SimpleNamespace:
    left, right = (
        SimpleNamespace(
            position_on_display_area=data[f"{eye}_sample_position"],
            validity=_VALIDITY[data[f"{eye}_validity"]],
        )
        for eye in ("left", "right")
    )
    return SimpleNamespace(left_eye=left, right_eye=right)
