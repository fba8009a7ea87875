"""The stand-in for `pylink.EyeLink`."""

import math
import re
import shutil
import threading
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.eyelink_sdk import calibration, commands
from gazerig.hardware_sim.eyelink_sdk import constants as c
from gazerig.hardware_sim.eyelink_sdk.host import MisuseError
from gazerig.hardware_sim.eyelink_sdk.items import Item, MessageEvent
from gazerig.hardware_sim.eyelink_sdk.stream import Stream

if TYPE_CHECKING:
    from gazerig.hardware_sim.eyelink_sdk.pylink import SimulatedPylink

MAX_MESSAGE = 243
_BURST, _BURST_S = 5, 0.00099
_NO_REPLY = 1000


class EyeLink:
    """Where the real one would lose data or misbehave in silence, this raises MisuseError."""

    def __init__(self, sdk: "SimulatedPylink", trackeraddress: str):
        self._sdk, self._host, self._device = sdk, sdk.host, sdk.device
        self._thread = threading.get_ident()
        self._closed = self._broken = False
        self._queue: deque[Item] = deque()
        self._stream: Stream | None = None
        self._item: Any = None
        self._emptied = True
        self._replies: list[str] = []
        self._complaint = self._calibration_message = ""
        self._calibration_result = _NO_REPLY
        self._sent_s = deque([-math.inf] * _BURST, maxlen=_BURST)
        if trackeraddress != sdk.address or not self.isConnected():
            raise RuntimeError("Could not connect to tracker")
        self._host.mode = c.IN_IDLE_MODE
        for command in commands.ON_CONNECTING:
            self.sendCommand(command)

    def isConnected(self) -> int:
        self._allowed()
        # A link that broke stays broken, even once the cable is back.
        self._broken |= self._device is not None and not self._device.connected
        return int(not self._broken)

    def close(self) -> int:
        self._allowed()
        self._closed = True
        return 0

    def getTrackerVersionString(self) -> str:
        self._linked()
        return "EYELINK CL 5.15"

    def getCurrentMode(self) -> int:
        return self._host.mode

    def sendCommand(self, command_text: str) -> int:
        self._linked(str, command_text)
        self._complaint = self._host.execute(command_text)
        return -1 if self._complaint else 0

    def getLastMessage(self) -> str:
        return self._complaint

    def readRequest(self, text: str) -> int:
        self._linked(str, text)
        # The reply takes a moment: the first look finds nothing.
        self._replies = [self._host.settings.get(text, "Variable read not supported"), ""]
        return 0

    def readReply(self) -> str:
        self._linked()
        return self._replies.pop() if self._replies else ""

    def sendMessage(self, message_text: str, offset: int = 0) -> int:
        self._linked(str, message_text)
        self._linked(int, offset)
        if not re.fullmatch(f"[ -~]{{1,{MAX_MESSAGE}}}", message_text):
            raise MisuseError(f"A message must be one short line of ASCII: {message_text!r}")
        now_s = self._camera.clock.now()
        if now_s - self._sent_s[0] < _BURST_S:
            raise MisuseError(f"More than {_BURST} messages were sent within a millisecond.")
        self._sent_s.append(now_s)
        self._host.write(f"MSG {self._camera.device_time() * 1000:.0f} {message_text}")
        return 0

    def trackerTimeUsec(self) -> float:
        """An estimate, which is off by as much as the last exchange was lopsided."""
        self._allowed()
        sent_s, device_s, received_s = self._camera.query_clock()
        return (device_s + (received_s - sent_s) / 2) * 1e6

    def openDataFile(self, name: str) -> int:
        self._linked(str, name)
        if not re.fullmatch(r"\w{1,8}\.EDF", name, re.ASCII | re.IGNORECASE):
            raise RuntimeError("Unexpected EOL")
        self._offline("openDataFile")
        try:
            self._host.open_file(name)
        except OSError as error:
            raise RuntimeError(f"the simulated Host's disk: {error}") from error
        return 0

    def closeDataFile(self) -> int:
        self._offline("closeDataFile")
        self._host.close_file()
        return 0

    def receiveDataFile(self, src: str, dest: str, opt: int = 2) -> int:
        self._linked(str, src, dest)
        self._offline("receiveDataFile")
        source, target = self._host.disk / src.upper(), Path(dest)
        if opt & ~c.REPLACE_FILE != 6:
            raise MisuseError("Only option 6 takes `dest` as the path of the copy.")
        if source == self._host.file:
            raise MisuseError(f"{src} is still open.")
        if not source.is_file():
            raise RuntimeError("File not found on the tracker")
        if target.exists() and not opt & c.REPLACE_FILE:
            target = target.with_stem(f"{target.stem}_1")
        return Path(shutil.copyfile(source, target)).stat().st_size

    def setOfflineMode(self) -> None:
        self._linked()
        if self._stream:
            self._stream.receive()
            self._host.write(f"END {self._stream.count} samples")
        self._stream, self._host.mode = None, c.IN_IDLE_MODE

    def stopRecording(self) -> None:
        self.setOfflineMode()

    def startRecording(self, *switches: int) -> int:
        self._linked(int, *switches)
        if len(switches) != 4:
            raise TypeError("startRecording takes four integers")
        self._offline("startRecording")
        if self._host.file is None:
            raise MisuseError("No data file is open, so the Host would keep nothing.")
        self._host.mode = c.IN_RECORD_MODE
        self._host.write(f"START {self._camera.device_time() * 1000:.0f}")
        self._queue.clear()
        if switches[2]:
            halves = self._sdk.adds_half_ms
            self._stream = Stream(self._host, self._camera, self._queue, adds_half_ms=halves)
        return 0

    def isRecording(self) -> int:
        if not self.isConnected():
            return c.ABORT_EXPT
        return 0 if self._host.mode == c.IN_RECORD_MODE else c.TRIAL_ERROR

    def waitForBlockStart(self, timeout: int, samples: int, events: int) -> int:
        self._linked(int, timeout, samples, events)
        clock = self._camera.clock
        deadline_s = clock.now() + timeout / 1000
        while self._stream and not self._stream.count and clock.now() < deadline_s:
            clock.sleep(0.005)
            self._stream.receive()
        return int(bool(self._stream and self._stream.count))

    def eyeAvailable(self) -> int:
        known = self._stream and self._stream.count
        return ("left", "right", "both").index(self._stream.eyes) if self._stream and known else -1

    def getModeData(self) -> tuple[int, int, int, int, int]:
        known = self._stream and self._stream.count
        return (
            self.eyeAvailable(),
            self._stream.rate_hz if self._stream and known else c.MISSING_DATA,
            1,
            2,
            1,
        )

    def getNextData(self) -> int:
        if self._emptied:
            # Once for each emptying, or a speeded clock would keep the queue from ever running dry.
            if self.isConnected() and self._stream and self._host.mode == c.IN_RECORD_MODE:
                self._stream.receive()
            self._emptied = False
        if self._queue:
            code, self._item = self._queue.popleft()
            return code
        self._emptied = True
        return 0

    def getFloatData(self) -> Any:
        return self._item

    def flushKeybuttons(self, enable_buttons: int) -> int:
        self._linked(int, enable_buttons)
        return 0

    def doTrackerSetup(self, width: int | None = None, height: int | None = None) -> None:
        if width is not None or height is not None:
            raise MisuseError(
                "Given a size, pylink sends pixel coordinates that are one too large."
            )
        self._offline("doTrackerSetup")
        self._host.mode = c.IN_SETUP_MODE
        code = calibration.calibrate(self._host, self._camera, self._sdk.graphics)
        self._host.mode = c.IN_IDLE_MODE
        self._calibration_message = f"calibration_result: {code}"
        # As ioHub's authors found, a good calibration can leave "no reply".
        self._calibration_result = code or _NO_REPLY
        layout = self._host.settings["calibration_type"]
        report = f"!CAL CALIBRATION {layout} LR LEFT {'FAILED' if code else 'GOOD'}"
        self._host.write(f"MSG {self._camera.device_time() * 1000:.0f} {report}")
        if "MESSAGE" in self._host.settings["link_event_filter"]:
            self._queue.append((c.MESSAGEEVENT, MessageEvent(report)))

    def getCalibrationMessage(self) -> str:
        return self._calibration_message

    def getCalibrationResult(self) -> int:
        result, self._calibration_result = self._calibration_result, _NO_REPLY
        return result

    @property
    def _camera(self) -> Device:
        if self._device is None:
            raise MisuseError("This simulated Host has a disk but no camera.")
        return self._device

    def _allowed(self) -> None:
        if self._closed:
            raise MisuseError("pylink was called after close(), which can reach for the network.")
        if threading.get_ident() != self._thread:
            raise MisuseError("pylink was called from a second thread.")

    def _linked(self, kind: type = object, *arguments: Any) -> None:
        if not all(isinstance(argument, kind) for argument in arguments):
            raise TypeError(f"Expected {kind.__name__}, got {arguments!r}")
        if not self.isConnected():
            raise RuntimeError("Link terminated")

    def _offline(self, name: str) -> None:
        self._linked()
        if self._host.mode != c.IN_IDLE_MODE:
            raise MisuseError(f"{name} was called before going offline.")
