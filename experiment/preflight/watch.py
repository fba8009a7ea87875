"""Draw and record for a few seconds, as a trial does, and judge what came."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from gazerig.experiment.clock import Clock
from gazerig.experiment.display.base import Display
from gazerig.experiment.preflight.results import Check, judged
from gazerig.experiment.scenes import Text
from gazerig.experiment.trackers.base import Batch, Tracker
from gazerig.session.rig import Rig
from gazerig.session.schema import Samples

RATE_TOLERANCE, REFRESH_TOLERANCE = 0.01, 0.02
LARGEST_RESIDUAL_S, LARGEST_AGE_S = 0.0005, 0.1
LARGEST_JITTER_S, MOST_DROPPED = 0.001, 0.01
_SCENE = Text("Checking the rig. This takes a few seconds.", for_operator=True)


@dataclass
class Watched:
    flips_s: list[float] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    ages_s: list[float] = field(default_factory=list)
    """How old the newest sample was, at each poll that had one."""

    @property
    def samples(self) -> Samples:
        return np.concatenate([Batch().samples, *(batch.samples for batch in self.batches)])


def warm_up(display: Display) -> None:
    """The first frames are slow, as they make the text's texture."""
    for _ in range(3):
        display.flip(_SCENE)


def watch(tracker: Tracker | None, display: Display, clock: Clock, seconds: float) -> Watched:
    watched = Watched()
    until_s = clock.now() + seconds
    while clock.now() < until_s:
        watched.flips_s.append(display.flip(_SCENE))
        if tracker:
            watched.batches.append(batch := tracker.poll())
            if len(batch.samples):
                watched.ages_s.append(clock.now() - batch.samples["time_s"][-1])
    return watched


def check_rate(watched: Watched, rate_hz: float) -> Check:
    remedy = (
        "Use a direct cable, with no switch or USB adapter in between, and close other programs "
        "that use the tracker."
    )
    time_s = watched.samples["time_s"]
    if fault := next((batch.fault for batch in watched.batches if batch.fault), None):
        return Check("Sample rate", "fail", fault, remedy)
    if len(time_s) < 2 or time_s[-1] < watched.flips_s[-1] - 2 * LARGEST_AGE_S:
        return Check(
            "Sample rate", "fail", f"The stream stopped after {len(time_s)} samples.", remedy
        )
    steps = np.diff(time_s) * rate_hz
    lost = int((np.rint(steps[steps > 1.5]) - 1).sum())
    delivered_hz = rate_hz / steps.mean()
    return judged(
        "Sample rate",
        not lost and abs(delivered_hz / rate_hz - 1) <= RATE_TOLERANCE,
        f"{delivered_hz:.1f} Hz delivered of {rate_hz:g} Hz, with {lost} of "
        f"{len(time_s) + lost} samples lost.",
        remedy,
    )


def check_clock(watched: Watched) -> Check:
    residuals_s = [abs(row["residual_s"]) for batch in watched.batches for row in batch.clock]
    if not residuals_s or not watched.ages_s:
        return Check("Clock", "skip", "There were no samples, or no clock to read.")
    residual_s, age_s = float(np.median(residuals_s)), float(np.median(watched.ages_s))
    # The readings could agree with each other and all be wrong; then samples would be ill-timed.
    return judged(
        "Clock",
        residual_s <= LARGEST_RESIDUAL_S and -LARGEST_RESIDUAL_S <= age_s <= LARGEST_AGE_S,
        f"{len(residuals_s)} readings lie a median {residual_s * 1000:.3f} ms from the fit. "
        f"Samples are {age_s * 1000:.1f} ms old when they are read.",
        "Use a direct cable, turn off power saving for its network port, and close busy programs.",
    )


def check_frames(watched: Watched, display: Display, rig: Rig) -> Iterator[Check]:
    refresh, wanted_hz = display.refresh, rig.screen.refresh_hz
    if not refresh.vsync:
        yield Check(
            "Refresh rate",
            "fail",
            "Frames do not wait for the monitor, so no onset can be timed to the frame.",
            "Turn on vertical sync in the graphics driver. Do not use a remote desktop, a virtual "
            "machine or mirrored screens.",
        )
    else:
        yield judged(
            "Refresh rate",
            abs(refresh.rate_hz / wanted_hz - 1) <= REFRESH_TOLERANCE,
            f"{refresh.rate_hz:.2f} Hz; the rig file says {wanted_hz:g} Hz.",
            "Set that rate in the system's display settings, or correct screen.refresh_hz.",
        )
    intervals_s = np.diff(watched.flips_s)
    late = intervals_s > 1.5 / refresh.rate_hz
    jitter_s = float(intervals_s[~late].std()) if not late.all() else np.inf
    yield judged(
        "Frame jitter",
        jitter_s <= LARGEST_JITTER_S and late.mean() <= MOST_DROPPED,
        f"{late.sum()} of {len(late)} frames were late; the others vary by "
        f"{jitter_s * 1000:.2f} ms (SD).",
        "Close other programs, plug a laptop in, and install the graphics card's own driver.",
    )
