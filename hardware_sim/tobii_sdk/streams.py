"""The SDK's own thread, on which every callback arrives."""

import math
import queue
import threading
from collections.abc import Callable
from typing import Any

from gazerig.experiment.clock import Clock
from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.tobii_sdk.gaze import gaze_rows, system_us

GAZE, SYNC, ERRORS, NOTIFICATIONS, POSITION_GUIDE = 1, 3, 4, 5, 8
# Round trips are frequent at first, and then rarer.
_EARLY_SYNCS, _EARLY_SYNC_S, _LATER_SYNC_S = 16, 0.05, 2.0
_PERIOD_S, _HEAD_EVERY_S, _REAL_LEAD_S = 0.004, 0.1, 0.0005


class Streams:
    """The thread runs for as long as anything is subscribed."""

    def __init__(self, device: Device):
        self._device = device
        self.callbacks: dict[int, Callable[[dict[str, Any]], None]] = {}
        self._requests: queue.SimpleQueue[Any] | None = None
        self._thread: threading.Thread | None = None
        self._failure: BaseException | None = None
        self._linked, self._syncs, self._sync_s = True, 0, -math.inf
        self._head, self._head_s = device.head(), device.clock.now()

    def subscribe(self, stream: int, callback: Callable[[dict[str, Any]], None]) -> None:
        if stream == GAZE:
            self._device.configure()
        elif stream == SYNC:
            self._syncs, self._sync_s = 0, -math.inf
        self.callbacks[stream] = callback
        if self._requests is None:
            self._linked, self._requests = True, queue.SimpleQueue()
            self._thread = threading.Thread(
                target=self._run, args=(self._requests,), name="tobii-sdk", daemon=True
            )
            self._thread.start()

    def unsubscribe(self, stream: int) -> None:
        self.callbacks.pop(stream, None)
        if not self.callbacks and self._requests:
            self._requests.put(None)
            self._requests = None

    def notify(self, kind: str, **data: Any) -> None:
        stamp = {"system_time_stamp": system_us(self._device.clock.now())}
        self._send(
            NOTIFICATIONS, {"notification_type": f"eyetracker_notification_{kind}", **stamp, **data}
        )

    def catch_up(self) -> None:
        """Wait until the thread has delivered everything that is due."""
        if self._requests and threading.current_thread() is not self._thread:
            done: queue.SimpleQueue[None] = queue.SimpleQueue()
            self._requests.put(done)
            done.get()
        if self._failure:
            raise self._failure

    def _run(self, requests: queue.SimpleQueue[Any]) -> None:
        # Virtual time moves only when the session sleeps, so then the thread waits to be asked.
        period_s = None if math.isinf(self._device.clock.speed) else _PERIOD_S
        while True:
            try:
                if (done := requests.get(timeout=period_s)) is None:
                    return
            except queue.Empty:
                done = None
            try:
                self._deliver()
            except Exception as error:  # noqa: BLE001  Raised by `catch_up`, which must not hang.
                self._failure = error
            if done:
                done.put(None)

    def _deliver(self) -> None:
        device = self._device
        now_s, linked = device.clock.now(), device.connected
        if SYNC in self.callbacks and linked and now_s >= self._sync_s:
            self._syncs += 1
            self._sync_s = now_s + (_EARLY_SYNC_S if self._syncs < _EARLY_SYNCS else _LATER_SYNC_S)
            sent_s, device_s, received_s = device.query_clock()
            self._send(
                SYNC,
                {
                    "system_request_time_stamp": system_us(sent_s),
                    "device_time_stamp": round(device_s * 1e6),
                    "system_response_time_stamp": system_us(received_s),
                },
            )
        if GAZE in self.callbacks and len(samples := device.read()):
            if now_s > self._head_s + _HEAD_EVERY_S:
                self._head, self._head_s = device.head(), now_s
            for row in gaze_rows(samples, device, self._head):
                self._send(GAZE, row)
        if linked != self._linked:
            self._linked = linked
            self.notify("connection_restored" if linked else "connection_lost")

    def _send(self, stream: int, data: dict[str, Any]) -> None:
        if callback := self.callbacks.get(stream):
            callback(data)


class PacedClock:
    """A clock for the adapter that does not let speeded or virtual time outrun the SDK's thread.

    In real time it is the plain clock, and the thread runs free.
    """

    def __init__(self, clock: Clock, streams: Streams):
        self.speed, self._clock, self._streams = clock.speed, clock, streams
        self._caught_up_s = -math.inf
        # Not at every look, or the wait would fall inside each of the adapter's clock readings.
        self._lead_s = _PERIOD_S if math.isinf(clock.speed) else _REAL_LEAD_S * clock.speed

    def now(self) -> float:
        if self.speed > 1 and self._clock.now() > self._caught_up_s + self._lead_s:
            self._catch_up()
        return self._clock.now()

    def sleep(self, seconds: float) -> None:
        self._clock.sleep(seconds)
        self._catch_up()

    def _catch_up(self) -> None:
        self._streams.catch_up()
        self._caught_up_s = self._clock.now()
