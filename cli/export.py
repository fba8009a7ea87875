"""`gazerig export`: sessions as BIDS, CSV or Parquet."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("format", choices=["bids", "csv", "parquet"])
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="sessions or folders")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument(
        "--stimuli",
        type=Path,
        metavar="DIR",
        help="for bids: include the pictures from this folder",
    )


def run(args: argparse.Namespace) -> int:
    from gazerig.analysis.export.batch import export_sessions

    result = export_sessions(args.paths, args.out, format=args.format, stimuli=args.stimuli)
    failed = f"; not exported: {len(result.failures)}" if result.failures else ""
    if result.sessions or len(result.failures) > 1:
        summary = f"Sessions exported to {args.out}: {len(result.sessions)}{failed}."
        print(summary, file=sys.stderr if failed else sys.stdout)
    return 1 if failed else 0
