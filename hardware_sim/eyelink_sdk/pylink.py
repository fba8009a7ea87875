"""The stand-in for the `pylink` module."""

from pathlib import Path
from typing import Any

from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.eyelink_sdk import constants
from gazerig.hardware_sim.eyelink_sdk.host import HostPC
from gazerig.hardware_sim.eyelink_sdk.link import EyeLink

ADDRESS = "simulated.invalid"


class SimulatedPylink:
    """pylink with a Host PC at `address`, whose camera is `device`. It never uses the network.

    With no device the Host can only hand over files. `disk` is its folder, by default in the
    user's cache; `mount` and `rates_hz` are what the lab has installed and licensed.
    """

    __version__ = "2.2 (simulated)"

    def __init__(
        self,
        device: Device | None = None,
        *,
        address: str = ADDRESS,
        disk: Path | None = None,
        mount: str = "RBTABLER",
        rates_hz: tuple[int, ...] = (250, 500, 1000, 2000),
        adds_half_ms: bool = True,
    ):
        self.device, self.address, self.adds_half_ms = device, address, adds_half_ms
        self.host = HostPC(disk, mount, rates_hz)
        self.graphics: Any = None
        vars(self).update((name, it) for name, it in vars(constants).items() if name.isupper())

    def EyeLink(self, trackeraddress: str) -> EyeLink:
        return EyeLink(self, trackeraddress)

    def openGraphicsEx(self, eyeCustomDisplay: Any) -> None:
        if self.graphics:
            raise RuntimeError("Call closeGraphics() before calling openGraphicsEx()")
        if not hasattr(eyeCustomDisplay, "draw_cal_target"):
            raise RuntimeError("Expecting object of type EyeLinkCustomDisplay")
        self.graphics = eyeCustomDisplay

    def closeGraphics(self) -> None:
        self.graphics = None
