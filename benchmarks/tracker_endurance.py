"""A simulated hour from each SDK to the HDF5 file: `python benchmarks/tracker_endurance.py`.

The device's clock runs 100 ppm fast and its replies jitter. Three times a minute the drawing loop
stalls for a second.
"""

import argparse
import tempfile
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.recorder import Recorder
from gazerig.hardware_sim import EYELINK, T120, Device, Participant
from gazerig.hardware_sim.sdk_trackers import sdk_tracker
from gazerig.protocols.rigs import choose_rig
from gazerig.session.hdf5 import read_session, sample_blocks
from gazerig.session.journal_writer import JournalWriter
from gazerig.session.paths import journal_path
from gazerig.session.progress import progress
from gazerig.session.recording import screen_attrs
from gazerig.session.recovery import merge_journal
from gazerig.session.schema import Samples

TRACKERS = {"sim-eyelink": (EYELINK, 2000), "sim-tobii": (T120, 120)}
# Two seconds of 60 Hz frames, and then coarser steps to save time, with the stalls among them.
MINUTE = [1 / 60] * 120 + ([0.25] * 73 + [1.0]) * 3 + [0.25]
SIGNALS = [f"{eye}_{name}" for eye in ("left", "right") for name in ("x_px", "y_px", "pupil")]


class Figures(NamedTuple):
    sent: int
    lost: int
    repeated: int
    reordered: int
    altered_columns: int
    gaps: int
    worst_clock_error_ms: float


class Tally:
    """Every stamp of a stream, and checksums that depend on each value and on their order."""

    def __init__(self) -> None:
        self.device_us: list[np.ndarray] = []
        self.time_s: list[np.ndarray] = []
        self.sums: Counter[str] = Counter()

    def add(self, samples: Samples) -> Samples:
        self.device_us.append(np.rint(samples["device_time_s"] * 1e6))
        self.time_s.append(samples["time_s"].copy())
        for name in SIGNALS:
            values = np.nan_to_num(samples[name], nan=-1e9)
            self.sums[name] = zlib.crc32(values.tobytes(), self.sums[name])
        return samples


def record(kind: str, minutes: int, session: Path) -> Tally:
    """Write `session`, and return what the device gave the SDK, with the true times of capture."""
    (model, rate_hz), rig, clock = TRACKERS[kind], choose_rig(None, kind), VirtualClock()
    device = Device(model, Participant(rig.geometry, 1), clock, 1, rate_hz=rate_hz, drift_ppm=100)
    sent, read = Tally(), device.read
    device.read = lambda: sent.add(read())  # type: ignore[method-assign]
    tracker = sdk_tracker(kind, device, rig, clock)
    tracker.connect(session)
    journal = JournalWriter(journal_path(session), durable=False)
    recorder = Recorder(tracker, journal, clock)
    attrs = {"session_id": kind, "participant": "P01", "protocol": "endurance", "simulated": True}
    attrs |= {"complete": True, "sample_rate_hz": rate_hz, **screen_attrs(rig.geometry)}
    recorder.write("attrs", attrs)
    recorder.write("runs", {"run_id": kind})
    for _ in progress(range(minutes), kind):
        for step_s in MINUTE:
            clock.sleep(step_s)
            recorder.pump()
    recorder.keep(tracker.close())
    journal.close()
    merge_journal(session, durable=False)
    return sent


def endure(kind: str, minutes: int, folder: Path) -> Figures:
    session, stored = folder / f"{kind}_endurance.h5", Tally()
    sent = record(kind, minutes, session)
    for block in sample_blocks(session):
        stored.add(block)
    sent_us, stored_us = np.concatenate(sent.device_us), np.concatenate(stored.device_us)
    true_s = np.interp(stored_us, sent_us, np.concatenate(sent.time_s))
    return Figures(
        sent=len(sent_us),
        lost=int(np.isin(sent_us, stored_us, invert=True).sum()),
        repeated=len(stored_us) - len(np.unique(stored_us)),
        reordered=int((np.diff(stored_us) < 0).sum()),
        altered_columns=sum(sent.sums[name] != stored.sums[name] for name in SIGNALS),
        gaps=len(read_session(session, tables=["gaps"]).gaps),
        worst_clock_error_ms=1e3 * float(np.abs(np.concatenate(stored.time_s) - true_s).max()),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as scratch:
        for kind, (_, rate_hz) in TRACKERS.items():
            print(f"{kind} at {rate_hz} Hz: {endure(kind, minutes, Path(scratch))}", flush=True)
