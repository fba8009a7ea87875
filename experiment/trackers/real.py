"""The adapter for the device that a rig file names."""

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import Tracker, TrackerError
from gazerig.session.rig import Rig


def real_tracker(rig: Rig, clock: Clock) -> Tracker:
    """The rig's EyeLink or Tobii, not yet connected. A missing SDK is reported here."""
    if rig.tracker.kind == "eyelink":
        from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker

        return EyeLinkTracker(rig, clock)
    if rig.tracker.kind == "tobii":
        from gazerig.experiment.trackers.tobii.tracker import TobiiTracker

        return TobiiTracker(rig, clock)
    raise TrackerError("The rig file names no real tracker. Set tracker.kind to eyelink or tobii.")
