"""`--tracker sim-eyelink` and `sim-tobii`: the real adapters, over stand-ins for the SDKs."""

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import Tracker, TrackerError
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker
from gazerig.experiment.trackers.tobii.tracker import TobiiTracker
from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.eyelink_sdk.graphics import best_graphics
from gazerig.hardware_sim.eyelink_sdk.pylink import SimulatedPylink
from gazerig.hardware_sim.tobii_sdk.native import NativeT120
from gazerig.hardware_sim.tobii_sdk.research import SimulatedTobii
from gazerig.hardware_sim.tobii_sdk.streams import PacedClock
from gazerig.session.rig import Rig


def sdk_tracker(kind: str, device: Device, rig: Rig, clock: Clock) -> Tracker:
    """The adapter for "sim-eyelink" or "sim-tobii", not yet connected.

    The rig's address and serial belong to the lab's real device, and are ignored. Where the rig
    leaves the rate or the eyes open, they are the simulated device's.
    """
    settings = rig.tracker
    changes = {
        "rate_hz": settings.rate_hz or device.rate_hz,
        "eyes": device.eyes if settings.eyes == "both" else settings.eyes,
        "serial": None,
    }

    def rig_at(address: str) -> Rig:
        return rig.model_copy(
            update={"tracker": settings.model_copy(update=changes | {"address": address})}
        )

    if kind == "sim-eyelink":
        sdk = SimulatedPylink(device, mount="RBTABLER" if settings.mode == "remote" else "BTABLER")
        return EyeLinkTracker(rig_at(sdk.address), clock, sdk, best_graphics)
    if kind == "sim-tobii":
        native = NativeT120(device)
        paced = PacedClock(clock, native.streams)
        return TobiiTracker(rig_at(native.address), paced, SimulatedTobii(native))
    raise TrackerError(f"No SDK is simulated for {kind!r}. Choose sim-eyelink or sim-tobii.")
