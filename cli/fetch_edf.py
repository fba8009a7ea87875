"""gazerig fetch-edf"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="sessions, or folders of them"
    )
    parser.add_argument("--address", help="the Host's address, if it has changed since the session")


def run(args: argparse.Namespace) -> int:
    from gazerig.experiment.trackers.eyelink.fetch import fetch_edf
    from gazerig.hardware_sim.eyelink_sdk.pylink import SimulatedPylink

    if not fetch_edf(args.paths, address=args.address, simulated_sdk=SimulatedPylink()):
        print("Every EDF file is already beside its session.")
    return 0
