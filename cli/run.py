"""`gazerig run`."""

import argparse

from gazerig.cli.session_options import add_session_options, report, session_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("--participant", required=True, metavar="CODE", help="a code, not a name")
    parser.add_argument(
        "--tracker",
        type=str.lower,
        choices=["eyelink", "tobii", "sim", "sim-eyelink", "sim-tobii", "mouse"],
        help="default: the rig file's",
    )
    add_session_options(parser)


def add_study_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("protocol", help="views3d, textures, or your own script or YAML file")
    parser.add_argument("--out", required=True, metavar="DIR", help="folder for the sessions")
    parser.add_argument("--stimuli", metavar="DIR", help="the simulator has built-in pictures")
    parser.add_argument("--rig", metavar="FILE", help="the simulator defaults to the paper's rig")
    parser.add_argument("--seed", type=int, metavar="N", help="default: the protocol's")
    parser.add_argument("--trials", type=int, metavar="N", help="N main trials and no practice")


def run(args: argparse.Namespace) -> int:
    from gazerig.protocols import run_session

    names = ("participant", "out", "stimuli", "rig", "tracker", "seed", "trials")
    given = {name: getattr(args, name) for name in names}
    return report(run_session(args.protocol, **given, **session_options(args)))
