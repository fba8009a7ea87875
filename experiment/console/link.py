"""The session's end of the console: it starts the server process and talks to it through pipes."""

import io
import ipaddress
import json
import logging
import secrets
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from pydantic_core import PydanticSerializationError, to_json

from gazerig.experiment.console.state import Command, State
from gazerig.session.errors import GazerigError

log = logging.getLogger(__name__)

_SEND_EVERY_S = 0.03
_RESTARTS = 5
_START_S, _GOODBYE_S = 20.0, 2.0
# -P would need Python 3.11; without it a lab's own `socket.py` could hide the real one.
_START = "import sys; del sys.path[0]; from gazerig.experiment.console.server import main; main()"


@contextmanager
def open_console(address: str = "127.0.0.1") -> Iterator["ConsoleLink"]:
    """Serve the console at HOST or HOST:PORT for the length of the block, and log its link."""
    link = ConsoleLink(*_claim(address))
    link.listening.wait(_START_S)
    log.info("Operator console: %s", link.url)
    if not ipaddress.ip_address(link.host).is_loopback:
        import segno

        code = io.StringIO()
        segno.make(link.url).terminal(code, compact=True)
        log.info("%s", code.getvalue())
    try:
        yield link
    finally:
        link.close()


class ConsoleLink:
    """The frame loop only stores values and reads a queue; threads do all that could block.

    Only the latest value of each key is kept, so a stalled server costs no memory. One that
    dies is started again at the same address.
    """

    def __init__(self, host: str, port: int):
        self.host, self.port, self._token = host, port, secrets.token_urlsafe(16)
        shown = socket.gethostname() if host == "0.0.0.0" else host
        self.url = f"http://{shown}:{port}/?token={self._token}"
        self.process: subprocess.Popen[bytes] | None = None
        self._state: dict[str, Any] = {}
        self._commands: deque[Command] = deque(maxlen=256)
        self.listening, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._serve, name="console", daemon=True)
        self._thread.start()

    def update(self, state: State) -> None:
        self._state.update(state)

    def commands(self) -> list[Command]:
        return [self._commands.popleft() for _ in range(len(self._commands))]

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_GOODBYE_S)
        if self.process:
            self.process.kill()
        self._thread.join(_GOODBYE_S)

    def _serve(self) -> None:
        for _ in range(1 + _RESTARTS):
            try:
                pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                process = self.process = subprocess.Popen([sys.executable, "-c", _START], **pipes)
            except OSError as error:
                log.warning("The console could not start: %s", error)
                break
            reader = threading.Thread(target=self._read, args=[process.stdout], daemon=True)
            reader.start()
            assert process.stdin
            with suppress(OSError), process.stdin:  # A broken pipe means that the server died.
                self._feed(process, process.stdin)
            process.wait()
            reader.join()
            if self._closing.wait(0.5):
                return
            log.warning("The console stopped. The session goes on.")
        log.warning("The console is gone. Use the keyboard: Escape opens the operator's menu.")

    def _feed(self, process: subprocess.Popen[bytes], pipe: IO[bytes]) -> None:
        pipe.write(to_json({"host": self.host, "port": self.port, "token": self._token}) + b"\n")
        sent: dict[str, Any] = {}
        closing = False
        while not closing and process.poll() is None:
            closing = self._closing.wait(_SEND_EVERY_S)
            state = self._state.copy()
            changed = [key for key in state if key not in sent or state[key] is not sent[key]]
            pipe.write(b"".join(_line(key, state[key]) for key in changed))
            pipe.flush()
            sent = state

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            pipe.readline()
            self.listening.set()
            for line in pipe:
                with suppress(ValueError):  # The last line of a killed server may be torn.
                    self._commands.append(json.loads(line))


def _line(key: str, value: Any) -> bytes:
    if key in ("scene", "upcoming"):
        value = {"kind": type(value).__name__, **vars(value)}
    try:
        return to_json({key: value}, inf_nan_mode="null", fallback=lambda it: it.item()) + b"\n"
    except PydanticSerializationError as error:
        log.warning("The console cannot show the %s: %s", key, error)
        return b""


def _claim(address: str) -> tuple[str, int]:
    """Prove that the address can be served, and pick a free port if it names none."""
    host, _, port = address.partition(":")
    try:
        with socket.create_server((host or "127.0.0.1", int(port or 0))) as probe:
            return probe.getsockname()
    except (OSError, ValueError, OverflowError) as error:
        raise GazerigError(
            f"The console cannot listen at {address}: {error}. Give --console one of this "
            "computer's IPv4 addresses, with a free port or none."
        ) from None
