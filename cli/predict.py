"""gazerig predict"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pictures", type=Path, metavar="PICTURES_DIR")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--model",
        action="append",
        metavar="NAME",
        help="dinov2 (the default; itti-koch without the extra `deep`), itti-koch, the refitted "
        "salicon, sam-vgg or sam-resnet, centre, all, or a head that refit wrote. "
        "Repeat it to compare models",
    )
    parser.add_argument(
        "--maps",
        action="append",
        dest="model",
        type=Path,
        metavar="DIR",
        help="your own maps as a model: a .npy array or grey image with each picture's stem",
    )
    add_degree_arguments(parser)
    add_gaze_arguments(parser)


def add_degree_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--px-per-deg", type=float, metavar="PX", help="picture pixels in one degree (default 64)"
    )
    parser.add_argument("--rig", type=Path, metavar="FILE", help="take the degree from this rig")


def add_gaze_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sessions",
        type=Path,
        nargs="+",
        default=(),
        metavar="PATH",
        help="sessions recorded on these pictures, or folders of them",
    )
    parser.add_argument(
        "--fixations",
        type=Path,
        metavar="CSV",
        help="in place of sessions, a table of stimulus, x_px and y_px in the picture's pixels",
    )
    parser.add_argument("--detector", metavar="NAME", help="for the sessions, as in analyze")
    parser.add_argument(
        "--analysis", type=Path, metavar="FILE", help="analyze's --settings, for its exclusions"
    )


def run(args: argparse.Namespace) -> int:
    from gazerig.analysis.saliency.prediction import predict
    from gazerig.analysis.wording import count

    result = predict(**vars(args))
    print(*result.notes, sep="\n")
    if len(result.table1):
        shown = result.table1.drop(columns=["view_r_low", "view_r_high"]).dropna(axis=1, how="all")
        print(shown.to_string(index=False, float_format="{:.3f}".format, na_rep="-"))
    model, report = result.vac["model"].iloc[0], result.out / "report.html"
    print(f"Predicted {count(len(result.vac), 'picture')} with {model}. Open {report}")
    return 0
