"""gazerig stimuli render"""

import argparse
import re
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "meshes",
        nargs="+",
        type=Path,
        metavar="MESH_OR_DIR",
        help="glTF, GLB, OBJ, PLY or STL files, or folders of them",
    )
    add("--out", required=True, type=Path, metavar="DIR", help="the folder of the new set")
    add(
        "--practice",
        nargs="+",
        type=Path,
        default=[],
        metavar="MESH",
        help="models for the practice trials",
    )
    add(
        "--up",
        default="y",
        type=str.lower,
        choices=["x", "y", "z", "-x", "-y", "-z"],
        help="the models' vertical axis (default y; z is usual for STL; write --up=-y for a minus)",
    )
    add(
        "--up-for",
        action="append",
        default=[],
        type=_name_and_axis,
        metavar="NAME=AXIS",
        help="another vertical axis for one model, such as statue=z; may be repeated",
    )
    add(
        "--size",
        default=(1920, 1080),
        type=_size,
        metavar="WxH",
        help="in pixels (default 1920x1080)",
    )
    add(
        "--fill",
        default=0.9,
        type=float,
        help="share of the picture's width or height that the largest view reaches (default 0.9)",
    )
    add(
        "--fov", default=30.0, type=float, metavar="DEG", help="vertical field of view (default 30)"
    )
    add("--azimuth", default=0.0, type=float, metavar="DEG", help="turn all four cameras by this")
    add("--background", default=128, type=int, metavar="GREY", help="0 to 255 (default 128)")
    add(
        "--allow-missing-textures",
        action="store_true",
        help="render parts whose texture or material file is missing in a plain colour",
    )
    add("--overwrite", action="store_true", help="replace the set already in --out")


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size. Write it like 1920x1080.")
    return int(match[1]), int(match[2])


def _name_and_axis(text: str) -> tuple[str, str]:
    name, _, axis = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"{text!r} names no model. Write it like statue=z.")
    return name.strip(), axis.strip()


def run(args: argparse.Namespace) -> int:
    from gazerig.stimuli import Framing, render_views

    views = render_views(
        args.meshes,
        args.out,
        practice=args.practice,
        up=args.up,
        up_for=dict(args.up_for),
        framing=Framing(
            size_px=args.size,
            fill=args.fill,
            fov_deg=args.fov,
            azimuth_deg=args.azimuth,
            background=args.background,
        ),
        allow_missing_textures=args.allow_missing_textures,
        overwrite=args.overwrite,
    )
    print(f"Wrote {len(views)} views with their masks to {args.out}.")
    print(f"Look at {args.out / '_preview'}: a model that lies on its side needs --up-for.")
    return 0
