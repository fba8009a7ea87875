"""The queue between the Host and pylink's caller, which overflows if it is not emptied."""

from collections import deque

from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.eyelink_sdk import constants as c
from gazerig.hardware_sim.eyelink_sdk.host import HostPC
from gazerig.hardware_sim.eyelink_sdk.items import Item, event_items, sample_items

# A real queue holds 2 to 10 s; this one is as short as the shortest.
QUEUE_S = 2.0
_HEAD_EVERY_S = 0.1


class Stream:
    """One recording. It honours the Host's link filters as they were when it began."""

    def __init__(self, host: HostPC, device: Device, queue: deque[Item], *, adds_half_ms: bool):
        self._device, self._queue, self._adds_half_ms = device, queue, adds_half_ms
        self.rate_hz, self.eyes = int(host.settings["sample_rate"]), host.eyes
        self._sticker = host.remote and "HTARGET" in host.settings["link_sample_data"]
        self._kinds = host.settings["link_event_filter"].lower()
        self.count = 0
        device.configure(rate_hz=self.rate_hz, eyes=self.eyes)
        self._head, self._head_s = device.head(), device.clock.now()

    def receive(self) -> None:
        """Queue what the Host has sent since the last call."""
        device, queue = self._device, self._queue
        samples = device.read()
        if len(samples):
            if self._sticker and device.clock.now() > self._head_s + _HEAD_EVERY_S:
                self._head, self._head_s = device.head(), device.clock.now()
            sticker = self._head if self._sticker else None
            queue += sample_items(samples, self.eyes, sticker, adds_half_ms=self._adds_half_ms)
            self.count += len(samples)
        for row in device.read_events():
            if row["kind"] in self._kinds:
                queue += event_items(row, device.participant.screen.px_per_deg)
        # In a speeded run the computer's own hiccups are not the stalls of a session.
        speed = device.clock.speed if device.clock.speed < float("inf") else 1
        if (excess := len(queue) - round(QUEUE_S * self.rate_hz * max(speed, 1))) > 0:
            for _ in range(excess):
                queue.popleft()
            queue.appendleft((c.LOSTDATAEVENT, None))
