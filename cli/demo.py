"""`gazerig demo`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="default: a new folder gazerig-demo")


def run(args: argparse.Namespace) -> int:
    from gazerig.protocols import run_demo

    reports = run_demo(args.out)
    print("Open these reports in a browser. Their data is simulated.", *reports, sep="\n  ")
    return 0
