"""`gazerig init`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument(
        "--from",
        dest="based_on",
        choices=["views3d", "textures"],
        default="views3d",
        help="the study to copy (default: views3d)",
    )


def run(args: argparse.Namespace) -> int:
    from gazerig.protocols import init_study

    script, settings, rig = init_study(args.folder, based_on=args.based_on)
    print(f"{script}: the procedure\n{settings}: its numbers and texts")
    print(f"{rig}: your screen and tracker")
    print(f'Try it: gazerig pilot "{script}" --participants 2 --out "{script.parent / "pilot"}"')
    return 0
