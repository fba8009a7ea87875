"""`gazerig pilot`."""

import argparse

from gazerig.cli.run import add_study_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("--participants", type=int, required=True, metavar="N")
    parser.add_argument(
        "--untrackable", type=int, metavar="N", help="how many can't be tracked; default 1 in 10"
    )


def run(args: argparse.Namespace) -> int:
    from gazerig.protocols import run_pilot

    names = ("participants", "out", "stimuli", "rig", "seed", "trials", "untrackable")
    pilot = run_pilot(args.protocol, **{name: getattr(args, name) for name in names})
    print(
        f"Simulated {len(pilot.outcomes)} sessions in {args.out}, in {pilot.elapsed_s:.1f} s "
        f"({pilot.speed:.0f} times real time)."
    )
    for outcome in pilot.outcomes:
        if not outcome.complete:
            print(f"{outcome.path.name} ended early: {outcome.ending}.")
    if minutes := [outcome.duration_s / 60 for outcome in pilot.outcomes if outcome.complete]:
        print(
            f"A session takes about {pilot.session_s / 60:.1f} min ({min(minutes):.1f} to "
            f"{max(minutes):.1f}). Add time for consent, seating, camera set-up and breaks."
        )
    return 0
