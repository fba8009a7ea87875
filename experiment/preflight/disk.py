"""Can the folder for the sessions take a long one, as fast as it comes?"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from gazerig.experiment.preflight.results import Check, judged
from gazerig.session.schema import SAMPLE_DTYPE

SESSION_S = 2 * 3600
# The journal, the HDF5 file and an EDF file exist together at the end of a session.
COPIES = 3
HEADROOM = 10
SLOWEST_SYNC_S = 0.5
_PROBE_BYTES, _SYNCS = 8 << 20, 8


def check_disk(out: Path, rate_hz: float) -> Iterator[Check]:
    """A folder that does not exist yet is judged by the one it would be made in."""
    folder = next(it for it in (out.absolute(), *out.absolute().parents) if os.path.lexists(it))
    flow = rate_hz * SAMPLE_DTYPE.itemsize
    try:
        free = shutil.disk_usage(folder).free
        needed = COPIES * SESSION_S * flow + 100e6
        yield judged(
            "Disk space",
            free >= needed,
            f"{free / 1e9:.1f} GB free in {folder}; two hours need {needed / 1e9:.1f} GB.",
            "Free some space, or save to another disk with --out.",
        )
        speed, sync_s = _time_writing(folder)
    except OSError as error:
        finding = f"Cannot write in {folder}: {error.strerror}."
        yield Check("Write speed", "fail", finding, "Choose another folder with --out.")
        return
    yield judged(
        "Write speed",
        speed >= HEADROOM * flow and sync_s <= SLOWEST_SYNC_S,
        f"{speed / 1e6:.1f} MB/s against the {flow / 1e6:.3f} MB/s of gaze; saving a response "
        f"takes {sync_s * 1000:.0f} ms.",
        "Save to a local disk, and copy the sessions afterwards. Pause backups and virus scans.",
    )


def _time_writing(folder: Path) -> tuple[float, float]:
    """Bytes a second through to the disk, and the median seconds to sync a small record."""
    with tempfile.TemporaryFile(dir=folder) as file:

        def timed(size: int) -> float:
            data, start = os.urandom(size), time.perf_counter()
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            return time.perf_counter() - start

        speed = _PROBE_BYTES / timed(_PROBE_BYTES)
        return speed, sorted(timed(4096) for _ in range(_SYNCS))[_SYNCS // 2]
