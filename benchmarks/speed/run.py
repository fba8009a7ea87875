"""Time gazerig beside its peers on the same inputs, check the answers, and print a Markdown table.

    python benchmarks/speed/run.py DATA_FOLDER [ROW...]

The folder holds the public data that docs/benchmarks.md lists. The peers are
installed from PyPI in an environment of their own. The exit status is 1 if an answer differs.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from commands import other_commands
from rows import ROWS, Row
from timing import gazerig, quickest, run_command, run_job, run_process
from workspace import add_work_option, install_peers, make_input

HEADER = """\
| Work | Input | Peer | Call: peer | ours | ratio | With start-up: peer | ours | ratio | Answers |
|---|---|---|--:|--:|--:|--:|--:|--:|---|"""
DIFFERENT = "**DIFFERENT:** "
_PEERS = ("psychopy", "mne", "pymovements", "opencv-python-headless", "scipy")


def shown(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def side_by_side(theirs: np.ndarray, ours: np.ndarray, cpu: bool) -> list[str]:
    seconds = theirs[int(cpu)], ours[int(cpu)]
    ratio = seconds[0] / seconds[1]
    return [*map(shown, seconds), f"**{ratio:.{0 if ratio >= 20 else 1 if ratio >= 1 else 2}f}x**"]


def compare(
    row: Row, case: str, source: Path, python: Path, out: Path, cpu: bool
) -> Iterator[list[str]]:
    """The table's lines for one input: the API against each peer, then the command."""
    cpu |= row.cpu
    ours = run_job(sys.executable, "our_jobs", row.job, source, out)
    peers = {name: run_job(python, "peer_jobs", it, source, out) for name, it in row.peers.items()}
    for name, peer in peers.items():
        agreed, how = row.agree(ours.answer, peer.answer)
        times = side_by_side(peer.call, ours.call, cpu) + side_by_side(peer.whole, ours.whole, cpu)
        yield [row.title, case, name, *times, DIFFERENT * (not agreed) + how]
    if row.command is None:
        return
    words, out = row.command(source), out / "written"
    runs = {"": quickest(lambda: run_command(words, out))}
    if "rerun" in row.extras:
        runs[", unchanged rerun"] = quickest(lambda: run_command(words, out, fresh=False))
    if "compile" in row.extras:
        with tempfile.TemporaryDirectory() as empty:
            runs[", first use"] = run_command(words, out, NUMBA_CACHE_DIR=empty)
    name = min(peers, key=lambda it: peers[it].whole[int(cpu)])
    command = " ".join(word for word in words[:2] if isinstance(word, str))
    for remark, ours_whole in runs.items():
        times = side_by_side(peers[name].whole, ours_whole, cpu)
        yield [f"`gazerig {command}`{remark}", case, name, "", "", "", *times, ""]


def start_up(cpu: bool) -> list[str]:
    bare = quickest(lambda: run_process([sys.executable, "-c", "pass"]))
    ours = quickest(lambda: run_process([gazerig(), "--help"]))
    remark = f"{ours[int(cpu)] / bare[int(cpu)]:.1f}x a bare start"
    times = side_by_side(bare, ours, cpu)[:2]
    return ["`gazerig --help`", "", "`python -c pass`", "", "", "", *times, "", remark]


def describe(python: Path, cpu: bool) -> str:
    script = f"from importlib.metadata import version; print(*map(version, {_PEERS}))"
    versions = subprocess.check_output([python, "-c", script], text=True).split()
    peers = ", ".join(map(" ".join, zip(_PEERS, versions, strict=True)))
    return (
        f"{'CPU' if cpu else 'Wall'} time on {os.cpu_count()} cores, {platform.machine()}, "
        f"{platform.system()}, Python {platform.python_version()}. Peers: {peers}.\n"
    )


def main() -> int:
    names = [*ROWS, "help", "commands"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("data", type=Path, metavar="DATA_FOLDER")
    add("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(names)} (default: all)")
    add_work_option(parser)
    add("--cpu", action="store_true", help="CPU time throughout, for a machine that is not quiet")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(names):
        parser.error(f"there is no row {min(unknown)}; choose from {', '.join(names)}")
    for name in ("eyelink", "lund2013", "meshes", "scenes", "textures"):
        if not (args.data / name).is_dir():
            parser.error(f"{args.data} has no folder {name}")
    python = install_peers(args.work / "peers")

    def lines(name: str, scratch: Path) -> Iterator[list[str]]:
        if name == "help":
            yield start_up(args.cpu)
        elif name == "commands":
            study = make_input(ROWS["study"], "8 x 8 trials", args.data, args.work)
            for command, case, times in other_commands(study, args.data, scratch):
                yield [f"`gazerig {command}`", case, *[""] * 5, shown(times[int(args.cpu)]), "", ""]
        else:
            for case in ROWS[name].cases:
                source = make_input(ROWS[name], case, args.data, args.work)
                yield from compare(ROWS[name], case, source, python, scratch, args.cpu)

    print(describe(python, args.cpu), HEADER, sep="\n", flush=True)
    differs = False
    for name in args.rows or names:
        with tempfile.TemporaryDirectory(dir=args.work) as scratch:
            for cells in lines(name, Path(scratch)):
                print("|", " | ".join(cells), "|", flush=True)
                differs |= cells[-1].startswith(DIFFERENT)
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
