"""`gazerig check`."""

import argparse
from datetime import datetime
from pathlib import Path

RIG_FILE = Path("rig.yaml")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rig", type=Path, metavar="FILE", help=f"default: {RIG_FILE}, if it is in this folder")
    add("--tracker", type=str.lower, metavar="KIND", help="as for run; default: the rig file's")
    add("--out", type=Path, default=Path(), metavar="DIR", help="where the sessions will go")
    add("--seconds", type=float, default=5.0, metavar="S", help="how long to draw and record")
    add("--no-window", action="store_true", help="leave the screen unchecked")
    add(
        "--first-contact",
        action=argparse.BooleanOptionalAction,
        help="the longer checks for a new device; by default if the tracker is real",
    )
    add("--report", type=Path, metavar="FILE", help="save here; a real tracker's is always saved")


def run(args: argparse.Namespace) -> int:
    from gazerig.protocols import run_check
    from gazerig.session.errors import GazerigError

    file = args.rig or (RIG_FILE if RIG_FILE.exists() else None)
    if not (file or args.tracker):
        raise GazerigError(
            f"There is no {RIG_FILE} here. Give --rig FILE (`gazerig init` writes one to fill "
            "in), or try the check with --tracker sim."
        )
    if args.report and args.report.is_dir():
        raise GazerigError(f"{args.report} is a folder. Give --report the name of a file.")
    report = run_check(
        file,
        tracker=args.tracker,
        window=not args.no_window,
        out=args.out,
        seconds=args.seconds,
        first_contact=args.first_contact,
        on_check=lambda check: print(check, flush=True),
    )
    print(f"\n{report.verdict}")
    if args.report or not report.simulated:
        path = args.report or Path(f"gazerig-check-{datetime.now():%Y%m%d-%H%M%S}.txt")
        report.save(path)
        print(f"Saved {path}")
    return 0 if report.passed else 1
