"""`gazerig analyze`."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="session files, or folders of them")
    add("--out", required=True, type=Path, metavar="DIR", help="folder for the results")
    add("--stimuli", type=Path, metavar="DIR", help="the pictures (default: where they were shown)")
    add(
        "--detector",
        metavar="NAME",
        help="eyelink, clearview, adaptive, or tracker for the tracker's stored events "
        "(default: the protocol's own; adaptive for imports)",
    )
    add(
        "--settings", type=Path, metavar="FILE", help="an edited copy of the output's settings.yaml"
    )
    add("--areas", type=Path, metavar="FILE", help="a table of your own areas of interest")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    where("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(args: argparse.Namespace) -> int:
    from gazerig.analysis.pipeline.run import analyze

    result = analyze(
        args.paths,
        out=args.out,
        stimuli=args.stimuli,
        detector=args.detector,
        settings=args.settings,
        areas=args.areas,
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    print(result)
    return 1 if result.failed else 0
