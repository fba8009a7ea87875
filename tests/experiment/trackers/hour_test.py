"""An hour from the SDK to the HDF5 file. With -s it prints the figures that the docs give."""

import zlib
from collections import Counter

import numpy as np
import pytest

from gazerig.experiment.recorder import Recorder
from gazerig.session.hdf5 import read_session, sample_blocks
from gazerig.session.journal_writer import JournalWriter
from gazerig.session.paths import journal_path
from gazerig.session.recording import screen_attrs
from gazerig.session.recovery import merge_journal

HOUR_S = 3600
COLUMNS = [
    "device_time_s",
    "left_x_px",
    "left_y_px",
    "right_x_px",
    "right_y_px",
    "left_pupil",
    "right_pupil",
]
# Each minute: two seconds of 60 Hz frames, coarser steps to save time, and three stalls of 1 s.
MINUTE = [1 / 60] * 120 + ([0.25] * 73 + [1.0]) * 3 + [0.25]


def digest(sums, block):
    """A checksum of each column that depends on every value and on their order."""
    for name in COLUMNS:
        values = np.rint(block[name] * 1e6) if name == "device_time_s" else block[name]
        sums[name] = zlib.crc32(np.nan_to_num(values, nan=-1e9).tobytes(), sums[name])
    sums["count"] += len(block["time_s"])


@pytest.mark.timeout(900)
@pytest.mark.parametrize(("kind", "rate_hz"), [("sim-eyelink", 2000), ("sim-tobii", 120)])
def test_no_sample_is_lost_repeated_or_reordered_in_an_hour_with_stalls(bench, kind, rate_hz):
    it = bench(kind, rate_hz=rate_hz).connect()
    journal = JournalWriter(journal_path(it.session), durable=False)
    recorder = Recorder(it.tracker, journal, it.clock)
    attrs = {"session_id": "hour", "participant": "P01", "protocol": "bench", "simulated": True}
    attrs |= {"complete": True, "sample_rate_hz": rate_hz, **screen_attrs(it.rig.geometry)}
    recorder.write("attrs", attrs)
    recorder.write("runs", {"run_id": "hour"})
    sent, stored = Counter(), Counter()
    for _ in range(HOUR_S // 60):
        for step_s in MINUTE:
            it.clock.sleep(step_s)
            recorder.pump()
        digest(sent, it.truth)
        it.sent[:] = [it.sent[0][:0]]
    recorder.keep(it.tracker.close())
    digest(sent, it.truth)
    assert not journal.close() and recorder.fault is None
    merge_journal(it.session, durable=False)

    worst_s, (start_s, end_s) = 0.0, map(it.device.device_time, (0, HOUR_S))
    for block in sample_blocks(it.session):
        digest(stored, block)
        true_s = (block["device_time_s"] - start_s) * HOUR_S / (end_s - start_s)
        worst_s = max(worst_s, np.abs(block["time_s"] - true_s).max())
    recording = read_session(it.session, tables=["gaps", "clock"])
    print(f"\n{kind}: {stored['count']} samples, worst clock error {worst_s * 1000:.3f} ms")
    assert stored == sent and stored["count"] >= HOUR_S * rate_hz
    assert recording.gaps.empty and len(recording.clock) > HOUR_S / 4
    assert (end_s - start_s) / HOUR_S == pytest.approx(1 + 100e-6, abs=1e-9)
    assert worst_s < 0.0005
