"""`gazerig status`."""

import argparse
from collections import Counter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a study's folder, or one session")


def run(args: argparse.Namespace) -> int:
    from gazerig.experiment import study_status

    found = study_status(args.paths)
    width = max((len(status.path.name) for status in found), default=0)
    for it in found:
        why = "; ".join(filter(None, ["simulated" * it.simulated, it.why]))
        print(f"{it.path.name:{width}}  {it.state:10}  {it.trials:>7}  {why}".rstrip())
    if len(found) == 1:
        print("", *found[0].lines, sep="\n")
    else:
        counts = Counter(status.state for status in found)
        print("\n" + ", ".join(f"{count} {state}" for state, count in counts.items()))
    return int(any(status.state == "unreadable" for status in found))
