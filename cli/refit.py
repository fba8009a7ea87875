"""gazerig refit"""

import argparse
from pathlib import Path

from gazerig.cli.predict import add_degree_arguments, add_gaze_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pictures", type=Path, metavar="PICTURES_DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="HEAD.safetensors")
    parser.add_argument(
        "--model", default="dinov2", help="dinov2 (default), salicon, sam-vgg or sam-resnet"
    )
    add_gaze_arguments(parser)
    add_degree_arguments(parser)
    parser.add_argument(
        "--from-scratch", action="store_true", help="start from random weights, not the shipped"
    )
    parser.add_argument("--max-pictures", type=int, metavar="N", help="fit on the first N only")
    parser.add_argument("--epochs", type=int, metavar="N", help="default: the model's own")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--credit", metavar="TEXT", help="the data's source, for the reports")
    parser.add_argument("--overwrite", action="store_true", help="replace the file in --out")


def run(args: argparse.Namespace) -> int:
    from gazerig.analysis.saliency.refitting import refit

    scores = refit(**vars(args))
    print(scores.to_string(index=False, float_format="{:.3f}".format, na_rep="-"))
    print(f"Use it with: gazerig predict PICTURES_DIR --model {args.out} --out DIR")
    return 0
