"""gazerig stimuli select"""

import argparse
from pathlib import Path

from gazerig.cli.predict import add_degree_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("stimuli", type=Path, metavar="STIMULI_DIR")
    parser.add_argument("-n", "--n", type=int, required=True, help="how many objects or views")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--vac",
        type=Path,
        metavar="PATH",
        help="the vac.csv of analyze or predict, or its folder (default: predict VAC now)",
    )
    parser.add_argument(
        "--by", choices=["object", "view"], help="default: object, if the set names its objects"
    )
    parser.add_argument("--model", metavar="NAME", help="without --vac, as in predict")
    add_degree_arguments(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace the set in --out")


def run(args: argparse.Namespace) -> int:
    from gazerig.analysis.selection import select_stimuli

    chosen = select_stimuli(**vars(args))
    print(chosen.to_string(index=False, float_format="{:.2f}".format))
    print(f"The set in {args.out} is ready to run.")
    return 0
