"""Kill sessions at random moments, resume them, and count what was lost.

    python benchmarks/kills.py --kills 200

Each run tells this process, through a pipe, what it has received and confirmed. After the kill,
a copy of its folder is opened and held against that account. Recovery is left to the next run,
so it is killed too.
"""

import argparse
import logging
import multiprocessing
import random
import shutil
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from gazerig.experiment import runner
from gazerig.experiment.recorder import Recorder
from gazerig.experiment.scenes import Rating
from gazerig.experiment.showing import TrialRunner
from gazerig.hardware_sim.autopilot import Autopilot
from gazerig.protocols import resume_session, run_session
from gazerig.session import GazerigError, load_session, verify_files
from gazerig.session.recovery import recover

TRACKERS = ("sim", "sim-eyelink", "sim-tobii")
SPEED = 15
SETTINGS = """\
based_on: textures
viewing_s: 1.5
calibration: {points: 5, validation_points: 3, mean_deg: 3, worst_deg: 5, final_validation: false}
"""
FAULTS = ("unreadable sessions", "lost ratings", "lost trials", "wrong after resuming")


def make_study(folder: Path, pairs: int = 6) -> None:
    (folder / "pictures").mkdir()
    for number in range(pairs + 1):
        pixels = np.random.default_rng(number).integers(0, 255, (64, 64, 3), np.uint8)
        Image.fromarray(pixels).save(folder / "pictures" / f"{number}.png")
    rows = "".join(f"{number}.png,{pairs}.png\n" for number in range(pairs))
    (folder / "pictures/stimuli.csv").write_text(f"stimulus,input\n{rows}", "utf-8")
    (folder / "study.yaml").write_text(SETTINGS, "utf-8")


def victim(folder: Path, path: Path, tracker: str, witness) -> None:
    def before(owner, name, tell):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **more: (tell(*args), original(*args, **more))[1])

    def received(_, samples):
        witness.send(("gaze", float(samples["time_s"][-1]), time.perf_counter()))

    def confirmed(_, scene, time_s):
        if isinstance(scene, Rating) and scene.chosen:
            witness.send(("rating", scene.stimulus.name, scene.chosen))

    def moved_on(it, *_):
        witness.send(("left", {trial.number for trial in it._ledger.waiting()}))

    before(Recorder, "_keep_samples", received)
    before(Autopilot, "see", confirmed)
    before(TrialRunner, "prepare", moved_on)
    before(runner, "store", lambda *_: witness.send(("storing",)))
    logging.disable()
    options = {"auto": True, "hurry": True, "window": False, "speed": SPEED}
    witness.send(("started",))
    recover(path)
    if path.exists():
        resume_session(path, **options)
    else:
        given = {"participant": "P", "out": path.parent, "stimuli": folder / "pictures"}
        run_session(folder / "study.yaml", tracker=tracker, **given, **options)


def run_and_kill(context, folder: Path, path: Path, tracker: str, dice, tally) -> list[tuple]:
    """One run, killed at a random time or while it stores. With no `dice` it is left alone."""
    pipe, witness = context.Pipe(duplex=False)
    process = context.Process(target=victim, args=(folder, path, tracker, witness))
    process.start()
    witness.close()
    account, due = [pipe.recv()], np.inf
    at_storing = dice and dice.random() < 0.2
    if dice and not at_storing:
        due = time.perf_counter() + dice.uniform(0, 3)
    targets = dice and dice.choice(["session", "all", "console first"])
    with suppress(EOFError, psutil.NoSuchProcess):
        while time.perf_counter() < due:
            if pipe.poll(0.002):
                account.append(pipe.recv())
                if at_storing and account[-1] == ("storing",):
                    due = time.perf_counter() + dice.uniform(0, 0.12)
        for child in psutil.Process(process.pid).children() if targets != "session" else []:
            child.kill()
        time.sleep(0.05 * (targets == "console first"))
        process.kill()
    with pipe, suppress(EOFError, OSError):
        while True:
            account.append(pipe.recv())
    process.join()
    if process.exitcode == 1:
        raise RuntimeError(f"The run of {path} failed by itself")
    tally["kills"] += process.exitcode != 0
    tally["kills while the HDF5 file was being written"] += any(path.parent.glob(".*.partial"))
    return account


def inspect(path: Path, account: list[tuple], ratings: dict, tally) -> bool:
    """Count what the session lacks, and say whether it is finished."""
    ratings.update(item[1:] for item in account if item[0] == "rating")
    gaze = [item[1:] for item in account if item[0] == "gaze"]
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(path.parent, Path(scratch, "copy")) / path.name
        try:
            recover(copy)
            session = load_session(copy) if copy.exists() else None
        except GazerigError as error:
            print(error)
            tally["unreadable sessions"] += 1
            return True
    last_s = session.samples["time_s"].max() if session else np.nan
    if lost := [received for time_s, received in gaze if not time_s <= last_s]:
        tally["most gaze lost, ms"] = max(
            tally["most gaze lost, ms"], round(1000 * (lost[-1] - lost[0]))
        )
    if not session:
        tally["lost ratings"] += len(ratings)
        return False
    done = session.trials.query("status == 'complete'")
    stored = dict(zip(done["stimulus"], done["rating"], strict=True))
    tally["lost ratings"] += sum(stored.get(name) != rating for name, rating in ratings.items())
    for left in [item[1] for item in account if item[0] == "left"][-1:]:
        tally["lost trials"] += len(set(session.plan["trial"]) - left - set(done["trial"]))
    if session.complete:
        tally["wrong after resuming"] += not (
            sorted(done["trial"]) == list(session.plan["trial"])
            and set(session.trials["status"]) <= {"complete", "superseded"}
            and (np.diff(session.samples["time_s"]) > 0).all()
            and set(verify_files(path.parent).values()) == {"ok"}
        )
    return session.complete


def run(kills: int, seed: int) -> Counter:
    # A fork server only saves the imports; the product needs none.
    forking = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if forking else "spawn")
    context.set_forkserver_preload(["gazerig.protocols.running", "gazerig.experiment.status"])
    dice, tally = random.Random(seed), Counter(dict.fromkeys(FAULTS, 0))
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        make_study(folder := Path(scratch))
        while tally["kills"] < kills:
            path = folder / f"out{tally['sessions']}" / "P_study.h5"
            path.parent.mkdir()
            tracker, ratings, finished = TRACKERS[tally["sessions"] % 3], {}, False
            while not finished:
                chance = dice if tally["kills"] < kills else None
                account = run_and_kill(context, folder, path, tracker, chance, tally)
                finished = inspect(path, account, ratings, tally)
            tally["sessions"] += 1
            tally["ratings confirmed"] += len(ratings)
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    figures = run(**vars(parser.parse_args()))
    print(*(f"{name}: {count}" for name, count in sorted(figures.items())), sep="\n")
    raise SystemExit(any(figures[name] for name in FAULTS))
