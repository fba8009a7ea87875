"""Larger inputs from a simulated study: a folder with `sessions/` and `views/`."""

import shutil
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from gazerig.session import find_sessions, load_session, save_session

_GAZE = [f"{eye}_{axis}_px" for eye in ("left", "right") for axis in "xy"]
_ASC_START = """\
MSG\t0 DISPLAY_COORDS 0 0 1919 1079
START\t0 \tLEFT\tRIGHT\tSAMPLES\tEVENTS
SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t2000.00\tTRACKING\tCR\tFILTER\t2
"""


def more_people(study: Path, out: Path, times: int) -> None:
    """Each person several times over, with another error of calibration each time."""
    shutil.copytree(study / "views", out / "views")
    rng = np.random.default_rng(0)
    for path in find_sessions(study / "sessions"):
        session = load_session(path)
        code, gaze = session.participant, session.samples[_GAZE].copy()
        for copy in range(times):
            session.attrs |= {"participant": f"{code}-{copy}", "session_id": uuid.uuid4().hex}
            session.samples[_GAZE] = gaze + np.tile(rng.normal(0, 20, 2), 2).astype(np.float32)
            save_session(session, out / "sessions" / f"{code}-{copy}.h5")


def more_pictures(study: Path, out: Path, times: int) -> None:
    """Each session several times on end, with the pictures under other names each time."""
    (out / "views").mkdir()
    for file in (study / "views").glob("*.png"):
        for copy in range(times):
            shutil.copy(file, out / "views" / f"{copy}-{file.name}")
    for path in find_sessions(study / "sessions"):
        session = load_session(path)
        once, main = session.samples, session.trials[~session.trials["practice"]]
        samples, trials = [], []
        for copy in range(times):
            shift = copy * (once["time_s"].iloc[-1] + 1)
            samples.append(once.assign(time_s=once["time_s"] + shift))
            trials.append(
                main.assign(
                    trial=main["trial"] + 1000 * copy,
                    **{name: f"{copy}-" + main[name] for name in ("stimulus", "object")},
                    **{name: main[name] + shift for name in ("onset_s", "offset_s")},
                )
            )
        session.samples, session.trials = pd.concat(samples), pd.concat(trials)
        save_session(session, out / "sessions" / path.name)


def long_asc(study: Path, path: Path, minutes: int) -> None:
    """One unbroken block at 2000 Hz, which is one trial: the hardest case for memory."""
    source = load_session(find_sessions(study / "sessions")[0]).samples
    names = [f"{eye}_{part}" for eye in ("left", "right") for part in ("x_px", "y_px", "pupil")]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with path.open("wb") as file:
        file.write(_ASC_START.encode())
        for minute in range(minutes):
            sample = 120_000 * minute + np.arange(120_000)
            columns = {"time": pa.array(sample // 2)}
            for name in names:
                values = np.interp(sample / 4 % len(source), source.index, source[name]).round(1)
                columns[name] = pa.array(values, from_pandas=True).cast(pa.string()).fill_null(".")
            columns["flags"] = pa.repeat(".....", len(sample))
            pyarrow.csv.write_csv(pa.table(columns), file, options)
        file.write(f"END\t{60_000 * minutes} \tSAMPLES\tEVENTS\n".encode())
