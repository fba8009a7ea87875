"""gazerig stimuli synthesize"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "textures",
        nargs="+",
        type=Path,
        metavar="TEXTURE_OR_DIR",
        help="pictures, or folders of them",
    )
    add("--out", required=True, type=Path, metavar="DIR", help="the folder of the new set")
    add(
        "--practice",
        nargs="+",
        type=Path,
        default=[],
        metavar="TEXTURE",
        help="textures for the practice trials",
    )
    add(
        "--methods",
        nargs="+",
        type=str.lower,
        metavar="NAME",
        help="any of graph-cut, quilting, patch-based and near-regular (default all)",
    )
    add("--input-px", default=256, type=int, metavar="N", help="side of each input (default 256)")
    add(
        "--size-px", default=512, type=int, metavar="N", help="side of each synthesis (default 512)"
    )
    add(
        "--crop",
        default=1.0,
        type=float,
        metavar="SHARE",
        help="share of a picture's shorter side that becomes the input (default 1)",
    )
    add(
        "--block-px",
        type=int,
        metavar="N",
        help="side of the pieces copied (default: from the texture's tile size)",
    )
    add("--seed", default=0, type=int, metavar="N")
    add("--overwrite", action="store_true", help="replace the set already in --out")


def run(args: argparse.Namespace) -> int:
    from gazerig.stimuli.synthesis.methods import METHODS
    from gazerig.stimuli.synthesis.pairs import synthesize_textures

    pairs = synthesize_textures(
        args.textures,
        args.out,
        practice=args.practice,
        methods=" ".join(args.methods or METHODS).replace(",", " ").split(),
        input_px=args.input_px,
        size_px=args.size_px,
        crop=args.crop,
        block_px=args.block_px,
        seed=args.seed,
        overwrite=args.overwrite,
    )
    print(f"Syntheses written to {args.out}: {len(pairs)}. See them in {args.out / '_preview'}.")
    return 0
