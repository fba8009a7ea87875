"""Each piece of work, by gazerig. The names and answers match those of peer_jobs.py."""

from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from job import Timer

Answer = dict[str, Any]


def store(source: Path, timer: "Timer") -> Answer:
    """From the tracker's batches, one for each frame at 60 Hz, to the synced HDF5 file."""
    from gazerig.experiment.clock import RealClock
    from gazerig.experiment.recorder import Recorder
    from gazerig.experiment.trackers.base import Batch, TrackerInfo
    from gazerig.session.hdf5 import load_session
    from gazerig.session.journal_writer import JournalWriter
    from gazerig.session.paths import journal_path
    from gazerig.session.recovery import merge_journal

    with timer.untimed():
        samples = np.load(source)
        batches = [Batch(part) for part in np.array_split(samples, len(samples) * 60 // 500)]
    path, info = timer.out / "P_benchmark.h5", TrackerInfo("eyelink", "", "", rate_hz=500)

    def work() -> None:
        tracker: Any = SimpleNamespace(info=info, poll=iter(batches).__next__)
        journal = JournalWriter(journal_path(path))
        recorder = Recorder(tracker, journal, RealClock())
        recorder.write("attrs", {"session_id": "0", "participant": "P"})
        recorder.write("runs", {"run_id": "0"})
        for _ in batches:
            recorder.pump()
        journal.close()
        merge_journal(path)

    timer(work)
    stored = load_session(path).samples
    exact = all(np.array_equal(stored[it], samples[it], equal_nan=True) for it in stored)
    return {"bytes": path.stat().st_size, "exact": exact, **stored}


def asc(source: Path, timer: "Timer") -> Answer:
    from gazerig.analysis import read_recordings

    [recording] = timer(lambda: read_recordings(source, screen_mm=(300, 225), distance_mm=600))
    return {"x_px": recording.samples["left_x_px"]}


def dispersion(source: Path, timer: "Timer") -> Answer:
    from gazerig.analysis.events import label_clearview

    return _fixations(label_clearview, source, "px", timer)


def velocity(source: Path, timer: "Timer") -> Answer:
    from gazerig.analysis.events import label_eyelink

    return _fixations(label_eyelink, source, "deg", timer)


def _fixations(label: Any, source: Path, unit: str, timer: "Timer") -> Answer:
    from gazerig.analysis.events.labels import Label, runs

    signal = dict(np.load(source))
    time_s, (x, y) = signal["time_ms"] / 1000, signal[unit].T
    starts, stops = timer(lambda: runs(label(time_s, x, y) == Label.FIXATION.value))
    return {"starts": starts, "stops": stops}


def density(source: Path, timer: "Timer") -> Answer:
    from gazerig.analysis.maps import fixation_map

    it = dict(np.load(source))
    return {"map": timer(lambda: fixation_map(it["x"], it["y"], it["shape"], float(it["sigma"])))}


def error(source: Path, timer: "Timer") -> Answer:
    from gazerig.analysis.texture.matching import match_patches

    it = dict(np.load(source / "edges.npz"))
    patch = int(it["patch"]), int(it["patch"])
    return {"error": timer(lambda: match_patches(it["input"], it["synthesis"], patch))}


def study(source: Path, timer: "Timer") -> Answer:
    from gazerig.analysis import analyze

    timer(lambda: analyze(source / "sessions", timer.out, stimuli=source / "views"))
    import pandas as pd

    table = pd.read_csv(timer.out / "vac.csv")
    return {"stimulus": list(table["stimulus"]), "vac": table["vac"]}
