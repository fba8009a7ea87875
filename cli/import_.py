"""`gazerig import`: other software's recordings as sessions."""

import argparse
import math
import re
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="EyeLink ASC or EDF, Tobii export, ioHub HDF5, plain table, or a folder of them",
    )
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for the sessions")
    screen = parser.add_argument_group("the screen, where the file does not state it")
    screen.add_argument("--screen-px", type=_pixels, metavar="WxH", help="such as 1280x1024")
    screen.add_argument("--screen-mm", type=_size, metavar="WxH", help="such as 338x270")
    screen.add_argument("--distance-mm", type=_length, metavar="D", help="from eye to screen")
    parser.add_argument("--participant", metavar="CODE", help="for one file (default: its name)")
    parser.add_argument(
        "--protocol", default="imported", metavar="NAME", help="the study (default: imported)"
    )
    parser.add_argument(
        "--stimuli", type=Path, metavar="DIR", help="pictures that an EyeLink file shows off centre"
    )
    parser.add_argument(
        "--gaze-units",
        choices=["pix", "height", "norm", "cm", "deg"],
        help="the PsychoPy window's units, for an ioHub file that lacks them",
    )


def run(args: argparse.Namespace) -> int:
    from gazerig.analysis.importers.batch import import_files

    options = vars(args).copy()
    result = import_files(options.pop("files"), options.pop("out"), **options)
    failed = f"; files not imported: {len(result.failures)}" if result.failures else ""
    if result.sessions or len(result.failures) > 1:
        summary = f"Sessions in {args.out}: {len(set(result.sessions))}{failed}."
        print(summary, file=sys.stderr if failed else sys.stdout)
    return 1 if failed else 0


def _positive(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return value


def _length(text: str) -> float:
    if not 100 <= (value := _positive(text)) <= 20_000:
        raise argparse.ArgumentTypeError(f"{text} is not in millimetres (60 cm is 600)")
    return value


def _size(text: str) -> tuple[float, float]:
    parts = re.split("[xX×*]", text)
    if len(parts) != 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not a width and a height, as in 1280x1024")
    return _positive(parts[0]), _positive(parts[1])


def _pixels(text: str) -> tuple[int, int]:
    width, height = _size(text)
    if not (width.is_integer() and height.is_integer()):
        raise argparse.ArgumentTypeError(f"{text!r} is not in whole pixels")
    return int(width), int(height)
