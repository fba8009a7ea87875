"""First contact with an EyeLink: measure what the adapter has had to assume."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gazerig.experiment.preflight.results import Check, judged
from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.eyelink import edf, settings
from gazerig.experiment.trackers.eyelink.data_viewer import MAX_CHARACTERS
from gazerig.experiment.trackers.eyelink.host import Host, pylink_errors
from gazerig.experiment.trackers.eyelink.link_data import LinkReader
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker
from gazerig.session.schema import Samples

STALL_S = 12.0
STICKER_MM = (300, 1000)
MESSAGE_LENGTHS = (MAX_CHARACTERS, 130, 160, 200, 240)
_PARSER = ("saccade_onset_verify_time", "saccade_offset_verify_time", "blink_offset_verify_time")
_BY_HAND = (
    "Pull the cable in a pilot session, and note how soon it pauses. Validate once on the Host: "
    "the session's messages then show its format, and whether each point crosses the link."
)


def first_contact(
    tracker: EyeLinkTracker, sticker_mm: np.ndarray, scratch: Path
) -> Iterator[Check]:
    """`tracker` is closed, and lends its SDK, rig and clock. The Host ends as the rig has it."""
    rig = tracker.rig
    host = Host(tracker.sdk, rig.tracker.address, tracker.clock)
    try:
        name = edf.open_file(host)
        found = settings.configure(host, rig)
        yield Check("Mount", "info", found.values[settings.MOUNT] or "The Host did not say.")
        parser = ", ".join(f"{it} = {host.read(it) or 'no reply'}" for it in _PARSER)
        yield Check("Parser", "info", parser)
        try:
            rates = [rate_hz for rate_hz in settings.RATES_HZ if _records_at(host, rate_hz)]
        finally:
            host.command(f"sample_rate = {tracker.rate_hz}")
        yield Check("Rates", "info", f"This mount records at {', '.join(map(str, rates))} Hz.")
        yield _queue(host, tracker)
        yield _messages(host, tracker, name, scratch / "messages.edf")
    finally:
        host.close()
    if rig.tracker.mode == "remote":
        yield _sticker(sticker_mm[np.isfinite(sticker_mm)])
    yield Check("By hand", "info", _BY_HAND)


def _records_at(host: Host, rate_hz: int) -> bool:
    try:
        host.command(f"sample_rate = {rate_hz}")
        with pylink_errors("trying a rate"):
            started = not host.link.startRecording(1, 1, 1, 1)
            return (
                started
                and host.link.waitForBlockStart(1000, 1, 0)
                and host.link.getModeData()[1] == rate_hz
            )
    except TrackerError:
        return False  # A refusal is the answer; a dead link shows in the next line.
    finally:
        with pylink_errors("going offline"):
            host.link.setOfflineMode()


def _stalled(host: Host, tracker: EyeLinkTracker) -> Samples:
    reader, link = LinkReader(tracker.sdk), host.link
    with pylink_errors("recording"):
        link.startRecording(1, 1, 1, 1)
        link.waitForBlockStart(1000, 1, 0)
        reader.drain(link)
        tracker.clock.sleep(STALL_S)
        samples = reader.drain(link).samples
        link.setOfflineMode()
    return samples


def _queue(host: Host, tracker: EyeLinkTracker) -> Check:
    held_s = len(_stalled(host, tracker)) / tracker.rate_hz
    return judged(
        "Link queue",
        held_s >= 1.0,
        f"After a stall of {STALL_S:g} s it still had {held_s:.1f} s of samples.",
        "A stall of one second would lose link samples. Choose a lower rate.",
    )


def _messages(host: Host, tracker: EyeLinkTracker, name: str, copy: Path) -> Check:
    texts = [f"LENGTH_{length}_".ljust(length - 1, "x") + "|" for length in MESSAGE_LENGTHS]
    for text in texts:
        try:
            host.link.sendMessage(text)
        except RuntimeError:
            break  # Too long for pylink itself, as the file will show.
        tracker.clock.sleep(0.01)
    host.close_file()
    edf.fetch(host, name, copy)
    stored = copy.read_bytes()
    longest = max((len(text) for text in texts if text.encode() in stored), default=0)
    return judged(
        "Longest message",
        longest >= MAX_CHARACTERS,
        f"{longest} characters came back whole, of up to {MESSAGE_LENGTHS[-1]} tried.",
        f"gazerig sends up to {MAX_CHARACTERS}. Keep picture names short, and send us this report.",
    )


def _sticker(sticker_mm: np.ndarray) -> Check:
    if not len(sticker_mm):
        return Check(
            "Sticker distance", "skip", "No sticker was in view. Wear one, and check again."
        )
    distance_mm = float(np.median(sticker_mm))
    return judged(
        "Sticker distance",
        STICKER_MM[0] <= distance_mm <= STICKER_MM[1],
        f"{distance_mm:.0f} mm from the camera, if the link counts tenths of a millimetre.",
        "Compare it with the Host's screen. If they differ, send us both numbers.",
        otherwise="warn",
    )
