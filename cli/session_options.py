"""What `run` and `resume` share: their options, and the report at the end."""

import argparse
from typing import TYPE_CHECKING, Any

from gazerig.session.errors import GazerigError

if TYPE_CHECKING:
    from gazerig.experiment.runner import Outcome

UNFINISHED = 3


def add_session_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--console",
        metavar="HOST[:PORT]",
        default="127.0.0.1",
        help="where the operator console listens; for a tablet, this computer's address",
    )
    parser.add_argument("--no-console", action="store_true", help="work from the keyboard alone")
    parser.add_argument(
        "--form",
        metavar="FIELD=ANSWER",
        nargs="+",
        action="extend",
        default=[],
        help="answer the operator's form beforehand, such as operator=AB consent=yes",
    )
    group = parser.add_argument_group("simulated trackers only")
    group.add_argument("--auto", action="store_true", help="nobody presses a key")
    group.add_argument("--no-window", action="store_true", help="open no window")
    group.add_argument("--speed", type=float, default=1.0, metavar="X", help="times real time")


def session_options(args: argparse.Namespace) -> dict[str, Any]:
    if unpaired := [item for item in args.form if "=" not in item]:
        raise GazerigError(f"--form has {unpaired[0]!r}. Write FIELD=ANSWER.")
    return {
        "auto": args.auto,
        "window": not args.no_window,
        "speed": args.speed,
        "console": None if args.no_console else args.console,
        "form": dict(item.split("=", 1) for item in args.form),
    }


def report(outcome: "Outcome") -> int:
    status = outcome.status
    print(*(status.lines if status else ["The session had already finished."]), sep="\n")
    print(f"Saved     {outcome.path}")
    resume = f'gazerig resume "{outcome.path}"'
    if not outcome.complete:
        print(f"Continue  {resume}")
    elif status and status.redo:
        print(f"To redo   {resume} --redo {' '.join(map(str, status.redo))}")
    if outcome.error:
        raise GazerigError(f"{outcome.error}. The session is saved; mend that, then resume.")
    return 0 if outcome.complete else UNFINISHED
