"""`gazerig resume`."""

import argparse

from gazerig.cli.session_options import add_session_options, report, session_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="a session, or a folder with one unfinished")
    parser.add_argument(
        "--redo", type=int, nargs="+", default=[], metavar="TRIAL", help="show these again"
    )
    moved = parser.add_argument_group("if files have moved")
    moved.add_argument("--stimuli", metavar="DIR")
    moved.add_argument("--rig", metavar="FILE")
    moved.add_argument("--protocol", metavar="FILE")
    add_session_options(parser)


def run(args: argparse.Namespace) -> int:
    from gazerig.protocols import resume_session

    given = {name: getattr(args, name) for name in ("stimuli", "rig", "protocol", "redo")}
    return report(resume_session(args.path, **given, **session_options(args)))
