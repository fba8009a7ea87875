"""A Tobii as a session's tracker. The SDK's threads only append to queues."""

import math
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gazerig.experiment.clock import Clock
from gazerig.experiment.scenes import HeadPosition
from gazerig.experiment.trackers.base import (
    Batch,
    Calibration,
    Stage,
    Tracker,
    TrackerError,
    TrackerInfo,
)
from gazerig.experiment.trackers.clock_map import ClockMap
from gazerig.experiment.trackers.inbox import Inbox
from gazerig.experiment.trackers.tobii import calibration, connection
from gazerig.experiment.trackers.tobii.gaze import Gaze, head_position, to_samples
from gazerig.experiment.trackers.tobii.sdk import call, load_tobii, sdk_errors
from gazerig.session.rig import Rig

READING_EVERY_S = 2.0
FIRST_READINGS = 8
FIRST_DATA_S = 3.0
LINK_LOST = "The connection to the Tobii was lost. Check its power and its network cable."
_NOTICES = ("CONNECTION_LOST", "CONNECTION_RESTORED", "GAZE_OUTPUT_FREQUENCY_CHANGED")


class TobiiTracker(Tracker):
    """`sdk` stands in for the `tobii_research` module.

    Three clocks are involved. The SDK times round trips to the device on its own system clock,
    and that clock is timed against the session's, with which it need not share an origin.
    """

    def __init__(self, rig: Rig, clock: Clock, sdk: Any = None):
        self.rig, self.clock = rig, clock
        self.rate_hz = rig.tracker.rate_hz or connection.DEFAULT_RATE_HZ
        self.sdk = sdk or load_tobii()
        self.device: Any = None
        self._simulated = sdk is not None
        self._inbox, self._system = Inbox(clock, "Tobii"), ClockMap()
        self._address, self._serial = rig.tracker.address, rig.tracker.serial
        self._gaze: deque[Gaze] = deque()
        self._syncs: deque[dict[str, int]] = deque()
        self._notices: deque[tuple[str, dict[str, Any]]] = deque()
        self._subscribed: list[str] = []
        self._newest: Gaze | None = None
        self._calibration = b""
        self._streaming = self._has_sync = False
        self._next_reading_s = -math.inf

    def connect(self, session_file: Path | None = None) -> None:
        self._open()

    def poll(self) -> Batch:
        if self._streaming:
            self._drain()
        return self._inbox.take()

    def head(self) -> HeadPosition | None:
        return head_position(self._newest) if self._newest else None

    def calibrate(self, stage: Stage, points: int) -> Calibration:
        if self.device is None:
            return Calibration(False, 0, LINK_LOST)
        screen, eyes = self.rig.geometry, self.rig.tracker.eyes
        try:
            result = calibration.calibrate(self.sdk, self.device, stage, screen, points, eyes)
        except TrackerError as error:
            return Calibration(False, 0, str(error))
        self._calibration = result.data or self._calibration
        return result

    def reconnect(self) -> None:
        self._let_go()
        self._open()

    def close(self) -> Batch:
        self._let_go()
        return self._inbox.take()

    def _open(self) -> None:
        sdk = self.sdk
        device = self.device = connection.find_device(sdk, self.clock, self._address, self._serial)
        # From here on it is this device or none, wherever it may turn up after a restart.
        self._serial = device.serial_number
        try:
            rates = connection.set_rate(sdk, device, self.rate_hz)
            area = call(sdk, "describing its screen", device.get_display_area)
            box = call(sdk, "describing its track box", self._track_box)
            if self._calibration:  # A device that restarted has forgotten it.
                call(
                    sdk,
                    "taking its calibration back",
                    device.apply_calibration_data,
                    self._calibration,
                )
            self._subscribe()
            self._await_data()
        except TrackerError:
            self._let_go()
            raise
        self._streaming = True
        self.info = TrackerInfo(
            kind="sim-tobii" if self._simulated else "tobii",
            maker="Tobii",
            model=device.model,
            rate_hz=float(self.rate_hz),
            eyes=self.rig.tracker.eyes,
            simulated=self._simulated,
            serial=device.serial_number,
            firmware=device.firmware_version,
            sdk_version=sdk.__version__,
            method="P-CR",
            head_restraint="none" if self.rig.tracker.mode == "remote" else "chin rest",
            pupil_units="mm",
            distance_range_mm=box and (box.front_upper_left[2], box.back_upper_left[2]),
            details={
                "address": device.address,
                "rates_hz": list(rates),
                "display_area_mm": [area.width, area.height],
                "clock_source": "sync stream" if self._has_sync else "sample stamps",
            },
        )

    def _track_box(self) -> Any:
        try:
            return self.device.get_track_box()
        except self.sdk.EyeTrackerFeatureNotSupportedError:
            return None

    def _subscribe(self) -> None:
        """The callbacks are bare appends: one that is slow loses samples, and one that raises
        is never heard of.
        """
        sdk = self.sdk
        for queue in (self._gaze, self._syncs, self._notices):
            queue.clear()
        streams = {
            **{
                getattr(sdk, f"EYETRACKER_NOTIFICATION_{name}"): partial(self._notice, name)
                for name in _NOTICES
            },
            sdk.EYETRACKER_STREAM_ERRORS: partial(self._notice, "ERROR"),
            sdk.EYETRACKER_TIME_SYNCHRONIZATION_DATA: self._syncs.append,
            sdk.EYETRACKER_GAZE_DATA: self._gaze.append,
        }
        for stream, callback in streams.items():
            # Noted first: the SDK remembers a subscription that failed, and it blocks the next.
            self._subscribed.append(stream)
            try:
                call(
                    sdk,
                    f"opening {stream}",
                    partial(self.device.subscribe_to, as_dictionary=True),
                    stream,
                    callback,
                )
            except TrackerError as error:
                unsupported = isinstance(error.__cause__, sdk.EyeTrackerFeatureNotSupportedError)
                if stream == sdk.EYETRACKER_GAZE_DATA or not unsupported:
                    raise
                self._inbox.say(f"This Tobii has no {stream}.")

    def _notice(self, name: str, data: dict[str, Any]) -> None:
        self._notices.append((name, data))

    def _await_data(self) -> None:
        deadline_s = self.clock.now() + FIRST_DATA_S
        while self.clock.now() < deadline_s and not (
            self._gaze and len(self._syncs) >= FIRST_READINGS
        ):
            self.clock.sleep(0.02)
        if not self._gaze:
            raise TrackerError("The Tobii is connected but sends no samples. Restart it.")
        self._inbox.restart()
        self._has_sync, self._next_reading_s = bool(self._syncs), -math.inf
        call(self.sdk, "reading its clock", self._read_system_clock, FIRST_READINGS)

    def _let_go(self) -> None:
        while self._subscribed:
            try:
                call(
                    self.sdk,
                    "closing a stream",
                    self.device.unsubscribe_from,
                    self._subscribed.pop(),
                )
            except TrackerError as error:
                self._inbox.say(str(error))
        if self._streaming:
            self._drain()
        self._streaming, self.device, self._newest = False, None, None

    def _drain(self) -> None:
        now_s = self.clock.now()
        rows = _taken(self._gaze)
        for name, data in _taken(self._notices):
            self._heed(name, data)
        due = now_s >= self._next_reading_s
        if due:
            self._next_reading_s = now_s + READING_EVERY_S
            if not self._inbox.failed:
                try:
                    self._read_system_clock()
                except sdk_errors(self.sdk) as error:
                    self._inbox.fail(f"Tobii's SDK cannot read its own clock: {error}.")
        for sync in _taken(self._syncs):
            sent, received = (sync[f"system_{it}_time_stamp"] for it in ("request", "response"))
            self._add_reading(sent, sync["device_time_stamp"], received)
        if not rows:
            return
        if not self._has_sync:
            # With no round trips to see, the SDK's own mapping is the best there is.
            for row in [rows[0]] * (not self._inbox.map.ready) + [rows[-1]] * due:
                system_us = row["system_time_stamp"]
                self._add_reading(system_us, row["device_time_stamp"], system_us)
        self._newest = rows[-1]
        samples = to_samples(rows, self.rig.geometry.size_px, self.rig.tracker.eyes)
        system_s = self._system.to_session([row["system_time_stamp"] / 1e6 for row in rows])
        if self._inbox.breaks(samples):
            self._inbox.check_reading(system_s[-1], samples["device_time_s"][-1], system_s[-1])
        # The column holds the difference from `time_s`, which stamping may still move a little.
        mapped_s = self._inbox.map.to_session(samples["device_time_s"])
        samples["sdk_delay_s"] = system_s - mapped_s
        kept = self._inbox.add_samples(samples)
        kept["sdk_delay_s"] += np.subtract(
            self._inbox.map.to_session(kept["device_time_s"]), kept["time_s"]
        )

    def _heed(self, name: str, data: dict[str, Any]) -> None:
        if name == "CONNECTION_LOST":
            self._inbox.fail(LINK_LOST)
        elif name == "CONNECTION_RESTORED":
            self._inbox.say("The Tobii's connection is back.")
        elif name == "ERROR":
            self._inbox.say(
                f"Tobii stream error {data['error']} in {data['source']}: {data['message']}"
            )
        elif (rate_hz := data["gaze_output_frequency"]) != self.rate_hz:
            self._inbox.fail(f"Another program set the Tobii to {rate_hz:g} Hz. Close it.")

    def _add_reading(self, sent_us: int, device_us: int, received_us: int) -> None:
        sent_s, received_s = self._system.to_session([sent_us / 1e6, received_us / 1e6]).tolist()
        self._inbox.add_reading(sent_s, device_us / 1e6, received_s)

    def _read_system_clock(self, times: int = 1) -> None:
        for _ in range(times):
            sent_s = self.clock.now()
            system_us = self.sdk.get_system_time_stamp()
            self._system.add(sent_s, system_us / 1e6, self.clock.now())


def _taken(queue: deque[Any]) -> list[Any]:
    """What is in the queue now, while another thread may be adding to it."""
    return [queue.popleft() for _ in range(len(queue))]
