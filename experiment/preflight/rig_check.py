"""Run every check of a rig, going on past those that fail."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from gazerig.experiment.clock import Clock
from gazerig.experiment.display.base import Display
from gazerig.experiment.display.headless import HeadlessDisplay
from gazerig.experiment.preflight import eyelink_contact, tobii_contact
from gazerig.experiment.preflight.device import check_device
from gazerig.experiment.preflight.disk import check_disk
from gazerig.experiment.preflight.results import Check, Report, judged
from gazerig.experiment.preflight.watch import (
    Watched,
    check_clock,
    check_frames,
    check_rate,
    warm_up,
    watch,
)
from gazerig.experiment.trackers.base import Tracker, TrackerError
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker
from gazerig.experiment.trackers.tobii.tracker import TobiiTracker
from gazerig.session.errors import GazerigError
from gazerig.session.rig import REAL_TRACKERS, Rig

_FASTEST_HZ = 2000


def check_rig(
    rig: Rig,
    clock: Clock,
    make_tracker: Callable[[], Tracker],
    make_display: Callable[[], Display] | None,
    *,
    out: Path = Path(),
    seconds: float = 5.0,
    first_contact: bool | None = None,
    on_check: Callable[[Check], object] = lambda check: None,
) -> Report:
    """Check the tracker, the screen and the folder `out`, drawing and recording for `seconds`.

    The makers are called here, so that their failures become findings; without `make_display`
    the screen is skipped.
    """
    if not 1 <= seconds <= 600:
        raise GazerigError(f"Cannot check for {seconds:g} seconds. Give between 1 and 600.")
    report = Report(
        facts={"rig": rig.model_dump()}, simulated=rig.tracker.kind not in REAL_TRACKERS
    )
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        run = _Run(rig, clock, stack, scratch, report)
        for check in run.checks(make_tracker, make_display, out, seconds, first_contact):
            report.checks.append(check)
            on_check(check)
    return report


class _Run:
    def __init__(self, rig: Rig, clock: Clock, stack: ExitStack, scratch: Path, report: Report):
        self._rig, self._clock, self._stack = rig, clock, stack
        self._scratch, self._report = scratch, report
        self._tracker: Tracker | None = None
        self._display: Display | None = None

    def checks(
        self,
        make_tracker: Callable[[], Tracker],
        make_display: Callable[[], Display] | None,
        out: Path,
        seconds: float,
        first_contact: bool | None,
    ) -> Iterator[Check]:
        rig, watched = self._rig, Watched()
        # The window comes first: opening it takes longer than a tracker's queue lasts.
        with ExitStack() as window:
            yield self._open_display(make_display, window)
            yield from self._connect(make_tracker)
            tracker, display = self._tracker, self._display
            if tracker or display:
                shown = display or HeadlessDisplay(self._clock, rig.screen.refresh_hz)
                watched = watch(tracker, shown, self._clock, seconds)
        if tracker:
            yield check_rate(watched, tracker.info.rate_hz)
            yield check_clock(watched)
            self._report.facts["messages"] = [
                it for batch in watched.batches for it in batch.messages
            ]
        else:
            yield from (Check(name, "skip", "No tracker.") for name in ("Sample rate", "Clock"))
        if display:
            yield from check_frames(watched, display, rig)
        else:
            yield from (
                Check(name, "skip", "No window.") for name in ("Refresh rate", "Frame jitter")
            )
        yield from check_disk(
            out, tracker.info.rate_hz if tracker else rig.tracker.rate_hz or _FASTEST_HZ
        )
        if tracker:
            wanted = not tracker.info.simulated if first_contact is None else first_contact
            try:
                yield from self._vendor_checks(tracker, watched, wanted)
            except TrackerError as error:
                yield Check("First contact", "fail", str(error), "Send us this report.")

    def _open_display(self, make_display: Callable[[], Display] | None, stack: ExitStack) -> Check:
        if make_display is None:
            return Check("Screen", "skip", "No window.")
        try:
            self._display = make_display()
        except GazerigError as error:
            return _failure("Screen", error)
        stack.callback(self._display.close)
        warm_up(self._display)
        screen, size = self._rig.screen, self._rig.geometry.size_px
        found = tuple(map(int, self._display.window.size)) if self._display.window else size
        return judged(
            "Screen",
            found == size,
            f"{found[0]} x {found[1]} px on monitor {screen.index}. By the rig file it is "
            f"{screen.width_mm:g} x {screen.height_mm:g} mm at {screen.distance_mm:g} mm, so a "
            f"degree is {self._rig.geometry.px_per_deg:.1f} px.",
            f"This is a preview of {size[0]} x {size[1]} px. Describe this monitor in a rig file.",
            otherwise="warn",
        )

    def _connect(self, make_tracker: Callable[[], Tracker]) -> Iterator[Check]:
        try:
            tracker = make_tracker()
        except GazerigError as error:
            yield _failure("SDK", error)
            yield from (Check(name, "skip", "No SDK.") for name in ("Connection", "Model"))
            return
        yield Check("SDK", "pass", "Loaded.")
        try:
            tracker.connect(self._scratch / "check.h5")
        except TrackerError as error:
            yield _failure("Connection", error)
            yield Check("Model", "skip", "No tracker.")
            return
        self._stack.callback(tracker.close)
        self._tracker = tracker
        self._report.facts["tracker"] = asdict(tracker.info)
        yield from check_device(tracker.info, self._rig)

    def _vendor_checks(self, tracker: Tracker, watched: Watched, contact: bool) -> Iterator[Check]:
        if isinstance(tracker, EyeLinkTracker):
            fault = tracker.close().fault or ""
            arrived = any(self._scratch.glob("*.edf"))
            yield judged(
                "EDF transfer",
                arrived,
                "A test file arrived whole." if arrived else fault.partition(" The session's")[0],
                "Free space on the Host's disk, and let Python through the firewall.",
            )
            if contact:
                sticker_mm = watched.samples["sticker_distance_mm"]
                yield from eyelink_contact.first_contact(tracker, sticker_mm, self._scratch)
        elif isinstance(tracker, TobiiTracker) and contact:
            yield from tobii_contact.first_contact(tracker, watched.samples)


def _failure(name: str, error: GazerigError) -> Check:
    """An error's first sentence is its cause, and the rest its remedy."""
    cause, stop, remedy = str(error).partition(". ")
    return Check(name, "fail", cause + stop.strip(), remedy)
