"""Time and memory of the commands at the 3D study's size, and at ten times that.

    python benchmarks/speed/scale.py [CASE...]

The larger inputs are made from a simulated cohort, and need 10 GB of disk while they are in use.
"""

import argparse
import filecmp
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import enlarge
import psutil
from rows import ROWS
from timing import gazerig, run_process
from workspace import add_work_option, make_input

HEADER = "| Command | Input | Wall | CPU | Peak memory |\n|---|---|--:|--:|--:|"
Lines = Iterator[str]


def measure(label: str, *words: object) -> str:
    """One line of the table. Memory is the resident size of all the command's processes."""
    peaks, done = [0], threading.Event()
    others = set(psutil.Process().children(recursive=True))

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                own = set(psutil.Process().children(recursive=True)) - others
                peaks.append(sum(it.memory_info().rss for it in own))

    threading.Thread(target=watch).start()
    try:
        wall, cpu = run_process([gazerig(), *words])
    finally:
        done.set()
    return f"| `{words[0]}` | {label} | {wall:.1f} s | {cpu:.1f} s | {max(peaks) / 1e9:.2f} GB |"


def analyze(label: str, study: Path, out: Path, *options: object) -> str:
    given = study / "sessions", "--stimuli", study / "views"
    return measure(label, "analyze", *given, "--out", out, *options)


def participants(study: Path, scratch: Path) -> Lines:
    yield analyze("34 people, 84 pictures", study, scratch / "small")
    enlarge.more_people(study, scratch, 10)
    yield analyze("340 people, 84 pictures", scratch, scratch / "large")


def pictures(study: Path, scratch: Path) -> Lines:
    enlarge.more_pictures(study, scratch, 10)
    yield analyze("34 people, 840 pictures", scratch, scratch / "large")


def recording(study: Path, scratch: Path) -> Lines:
    screen = "--screen-mm", "576x324", "--distance-mm", 1100
    for minutes in (12, 120):
        label, out = f"{minutes} min at 2000 Hz, binocular", scratch / "out"
        enlarge.long_asc(study, scratch / "long.asc", minutes)
        yield measure(f"{label}, ASC", "import", scratch / "long.asc", *screen, "--out", out / "in")
        yield measure(label, "analyze", out / "in", "--out", out / "results")
        yield measure(f"{label}, to BIDS", "export", "bids", out / "in", "--out", out / "bids")
        shutil.rmtree(out)


def cluster(study: Path, scratch: Path) -> Lines:
    from distributed import LocalCluster

    here, there = scratch / "here", scratch / "there"
    analyze("", study, here)
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as dask:
        label = "34 people, 84 pictures, on 2 Dask workers (not counted in CPU or memory)"
        line = analyze(label, study, there, "--scheduler", dask.scheduler_address)
    names = [it.relative_to(here) for it in (*here.glob("*.csv"), *here.glob("maps/*"))]
    if differing := [it for it in names if not filecmp.cmp(here / it, there / it, shallow=False)]:
        raise SystemExit(f"The cluster's {differing[0]} differs from this machine's.")
    yield line


def main() -> None:
    cases = {case.__name__: case for case in (participants, pictures, recording, cluster)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(cases)}")
    add_work_option(parser)
    args = parser.parse_args()
    if unknown := set(args.cases) - set(cases):
        parser.error(f"there is no case {min(unknown)}; choose from {', '.join(cases)}")
    study = make_input(ROWS["study"], "34 x 84 trials", Path(), args.work)
    print(HEADER, flush=True)
    for name in args.cases or cases:
        with tempfile.TemporaryDirectory(dir=args.work) as scratch:
            for line in cases[name](study, Path(scratch)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
