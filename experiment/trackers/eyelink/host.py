"""The link to the Host PC: commands that are checked, and nothing at all once it is closed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import TrackerError

DEFAULT_ADDRESS = "100.1.1.1"
REPLY_S = 0.25
LINK_LOST = "The link to the EyeLink Host PC was lost. Check the cable and the Host's screen."


@contextmanager
def pylink_errors(doing: str) -> Iterator[None]:
    """pylink reports every failure of the link as a RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        raise TrackerError(
            f"The EyeLink failed while {doing}: {error}. Check the cable and the Host's screen."
        ) from error


class Host:
    """An open connection. Waits use the session clock, as pylink's own hold up every thread."""

    def __init__(self, sdk: Any, address: str | None, clock: Clock):
        self.address = address or DEFAULT_ADDRESS
        self._clock = clock
        try:
            self._link = sdk.EyeLink(self.address)
        except RuntimeError as error:
            raise TrackerError(
                f"No EyeLink answers at {self.address} ({error}). Start the Host application, "
                "check the cable, and give this computer's port the address 100.1.1.2 with the "
                "mask 255.255.255.0."
            ) from error

    @property
    def link(self) -> Any:
        """The `pylink.EyeLink`. After `close`, its `sendMessage` would still use the network."""
        if self._link is None:
            raise TrackerError("The link to the EyeLink is closed. Connect again.")
        return self._link

    @property
    def alive(self) -> bool:
        return self._link is not None and self._link.isConnected() != 0

    def command(self, text: str) -> None:
        with pylink_errors(f"taking `{text}`"):
            if code := self.link.sendCommand(text):
                raise TrackerError(
                    f"The EyeLink Host refused `{text}`: {self.link.getLastMessage() or code}. "
                    "Change the rig file's tracker settings, or the Host's Set Options screen."
                )

    def read(self, name: str) -> str:
        """The Host's value of a setting, or "" if it does not tell."""
        with pylink_errors(f"reading {name}"):
            self.link.readRequest(name)
            deadline_s = self._clock.now() + REPLY_S
            while True:
                # The time is taken first, so a stall here cannot pass for the Host's silence.
                late = self._clock.now() > deadline_s
                if (reply := self.link.readReply()) or late:
                    return (reply or "").strip()
                self._clock.sleep(0.001)

    def close_file(self) -> None:
        with pylink_errors("closing its data file"):
            self.link.setOfflineMode()
            self._clock.sleep(0.5)  # SR's own pause, for the Host to finish writing.
            if code := self.link.closeDataFile():
                raise RuntimeError(f"code {code}")

    def close(self) -> None:
        link, self._link = self._link, None
        if link is not None:
            # A dead link may refuse to be closed, and is then as closed as it can be.
            with suppress(RuntimeError):
                link.close()
