"""Make the tracker that a rig names, and the synthetic participant in front of a simulated one."""

import hashlib
from collections.abc import Callable

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import Point, Tracker
from gazerig.experiment.trackers.mouse import MouseTracker
from gazerig.experiment.trackers.real import real_tracker
from gazerig.hardware_sim.device import EYELINK, T120, Device
from gazerig.hardware_sim.participant import Participant
from gazerig.hardware_sim.sim_tracker import SimTracker
from gazerig.protocols.rigs import device_of
from gazerig.session.rig import REAL_TRACKERS, Rig


def synthetic_participant(rig: Rig, seed: int, code: str, *, trackable: bool = True) -> Participant:
    """The same person for the same seed and code."""
    digest = hashlib.sha256(f"{seed}\n{code}".encode()).digest()
    return Participant(rig.geometry, int.from_bytes(digest[:4], "big"), trackable=trackable)


def simulated_device(rig: Rig, clock: Clock, person: Participant, imitating: str) -> Device:
    """A model of the device that the rig's tracker stands in for, or else of `imitating`."""
    model = T120 if (device_of(rig.tracker.kind) or imitating) == "tobii" else EYELINK
    return Device(
        model, person, clock, person.seed, rate_hz=rig.tracker.rate_hz, eyes=rig.tracker.eyes
    )


def make_tracker(
    rig: Rig,
    clock: Clock,
    *,
    device: Device | None = None,
    pointer: Callable[[], Point | None] = lambda: None,
) -> Tracker:
    """The rig's tracker, not yet connected. A simulated one watches through `device`."""
    kind = str(rig.tracker.kind)
    if kind in REAL_TRACKERS:
        return real_tracker(rig, clock)
    if kind == "mouse":
        return MouseTracker(pointer, clock, rig.tracker.rate_hz or 120.0)
    device = device or simulated_device(rig, clock, Participant(rig.geometry, 0), "eyelink")
    if kind == "sim":
        return SimTracker(device, clock)
    from gazerig.hardware_sim.sdk_trackers import sdk_tracker

    return sdk_tracker(kind, device, rig, clock)
