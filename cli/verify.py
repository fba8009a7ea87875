"""`gazerig verify`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="sessions, or folders of them")


def run(args: argparse.Namespace) -> int:
    from gazerig.session.verify import OK, RUNNING, verify_files

    results = verify_files(args.paths)
    for path, result in results.items():
        print(f"{path}: {result}")
    return int(any(result not in (OK, RUNNING) for result in results.values()))
