"""First contact with a Tobii: measure what the adapter has had to assume."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from gazerig.experiment.preflight.results import Check, judged
from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.tobii.sdk import call
from gazerig.experiment.trackers.tobii.tracker import TobiiTracker
from gazerig.session.schema import Samples

LARGEST_DISAGREEMENT_S = 0.002
_BY_HAND = (
    "In a pilot session, calibrate with the number of points that the study uses. Then pull the "
    "cable, and note whether the session goes on once it is back."
)


def first_contact(tracker: TobiiTracker, samples: Samples) -> Iterator[Check]:
    """`tracker` is connected, and `samples` came from it."""
    info = tracker.info
    yield Check("Rates", "info", f"{', '.join(f'{it:g}' for it in info.details['rates_hz'])} Hz.")
    depth = (
        "{:.0f} to {:.0f} mm deep.".format(*info.distance_range_mm)
        if info.distance_range_mm
        else "None."
    )
    yield Check("Track box", "info", depth)
    yield Check("Position guide", "info", _position_guide(tracker))
    if len(samples):
        apart_s = float(np.median(np.abs(samples["sdk_delay_s"])))
        yield judged(
            "SDK time stamps",
            apart_s <= LARGEST_DISAGREEMENT_S,
            f"A median {apart_s * 1000:.2f} ms from ours ({info.details['clock_source']}).",
            "Both are stored with each sample. Send us this report.",
            otherwise="warn",
        )
    tracker.reconnect()
    tracker.poll()
    tracker.clock.sleep(0.5)
    batch = tracker.poll()
    yield judged(
        "Reconnection",
        len(batch.samples) > 0 and not batch.fault,
        batch.fault or f"{len(batch.samples)} samples came after closing and opening the streams.",
        "After a fault, end the session and resume it. Send us this report.",
    )
    yield Check("By hand", "info", _BY_HAND)


def _position_guide(tracker: TobiiTracker) -> str:
    sdk, device = tracker.sdk, tracker.device
    stream, came = sdk.EYETRACKER_USER_POSITION_GUIDE, deque[Any]()
    try:
        call(
            sdk, "opening it", partial(device.subscribe_to, as_dictionary=True), stream, came.append
        )
        tracker.clock.sleep(0.5)
    except TrackerError as error:
        return f"Not available, and not needed ({error.__cause__ or error})."
    finally:
        call(sdk, "closing the position guide", device.unsubscribe_from, stream)
    return f"{len(came)} positions came in half a second."
