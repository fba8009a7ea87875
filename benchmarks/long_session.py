"""Memory over a two-hour session at 2000 Hz binocular, in virtual time.

python benchmarks/long_session.py
"""

import argparse
import math
import tempfile
import threading
from pathlib import Path

import psutil
from kills import make_study

from gazerig.experiment import runner
from gazerig.protocols import run_session
from gazerig.session import load_session

RIG = """\
screen: {width_px: 1920, height_px: 1080, width_mm: 576, height_mm: 324, distance_mm: 1100}
tracker: {kind: eyelink, rate_hz: 2000, mode: head-fixed}
"""
SCRIPT = """\
import psutil

def run(session):
    session.calibrate()
    for trial in session.trials():
        session.show(trial, seconds=60)
        session.record("MB", psutil.Process().memory_info().rss >> 20)
"""


def main(minutes: int, tracker: str) -> None:
    readings, done, store = [], threading.Event(), runner.store

    def sample() -> None:
        while not done.wait(0.02):
            readings.append(psutil.Process().memory_info().rss >> 20)

    def watched_store(*args, **options):
        threading.Thread(target=sample).start()
        try:
            return store(*args, **options)
        finally:
            done.set()

    runner.store = watched_store
    with tempfile.TemporaryDirectory() as scratch:
        make_study(folder := Path(scratch), minutes)
        (folder / "rig.yaml").write_text(RIG, "utf-8")
        (folder / "study.py").write_text(SCRIPT, "utf-8")
        given = {"rig": folder / "rig.yaml", "stimuli": folder / "pictures", "tracker": tracker}
        virtual = {"auto": True, "window": False, "speed": math.inf}
        path = run_session(
            folder / "study.py", participant="P", out=folder, **given, **virtual
        ).path
        used = load_session(path, tables=["variables"]).variables["value"]
        for minute in (1, minutes // 4, minutes // 2, minutes):
            print(f"After {minute} min: {used[minute - 1]} MB")
        print(f"Most while writing the {path.stat().st_size >> 20} MB file: {max(readings)} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=int, default=120)
    parser.add_argument("--tracker", choices=["sim", "sim-eyelink"], default="sim-eyelink")
    main(**vars(parser.parse_args()))
