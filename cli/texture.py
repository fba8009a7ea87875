"""`gazerig texture error|train|evaluate|score`."""

import atexit
import gc
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_EDGE_OPTIONS = {
    "tile_px": (int, "side of the patches that are compared"),
    "sigma_px": (float, "smoothing before edges are found"),
    "low_threshold": (float, "Canny's lower threshold, in brightness (0-1) per pixel"),
    "high_threshold": (float, "Canny's upper threshold"),
    "dilation_px": (int, "how far edges are widened"),
    "min_overlap": (float, "least share of a patch that must lie on the input (default: 0)"),
}


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    error, train, evaluate, score = (
        actions.add_parser(name, help=summary, description=summary)
        for name, summary in (
            ("error", "map where a synthesis breaks its input's structure"),
            ("train", "fit the attention and rating models to sessions, and save them"),
            ("evaluate", "cross-validate the models on sessions, with a report"),
            ("score", "predict a new synthesis's attention map and rating"),
        )
    )
    for action in (error, score):
        action.add_argument("input", type=Path, metavar="INPUT", help="the input texture")
        action.add_argument("synthesis", type=Path, metavar="SYNTHESIS")
        edges = action.add_argument_group("edges (default: chosen from the input)")
        for name, (kind, summary) in _EDGE_OPTIONS.items():
            edges.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=summary)
    for action in (train, evaluate):
        action.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="sessions, folders")
        action.add_argument("--stimuli", type=Path, metavar="DIR", help="the set that was shown")
        action.add_argument("--settings", type=Path, metavar="FILE", help="YAML settings")
        action.add_argument(
            "--analysis", type=Path, metavar="FILE", help="`analyze`'s settings, for its exclusions"
        )
        action.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
        action.add_argument("--jobs", type=int, metavar="N", help="default: every core")
    for action in (error, train, evaluate, score):
        action.add_argument(
            "--out", type=Path, required=action is not score, metavar="DIR", help="for the results"
        )
    train.add_argument(
        "--features",
        type=str.lower,
        choices=["phi", "psi"],
        default="psi",
        help="phi: error and position; psi (default): its gradients and position",
    )
    evaluate.add_argument(
        "--normalise",
        "--normalize",
        type=str.lower,
        choices=["standard", "peak", "raw"],
        default="standard",
        help="errors over each input's syntheses: to mean 0 and SD 1 (default), to a peak of 1, "
        "or raw as in train and score",
    )
    evaluate.add_argument(
        "--shuffle", action="store_true", help="a control: shuffle gaze and ratings between pairs"
    )
    score.add_argument(
        "--model", type=Path, required=True, metavar="DIR", help="what `train` wrote"
    )


def run(args: Namespace) -> int:
    (_judge_pair if args.action in ("error", "score") else _fit_cohort)(args)
    return 0


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A short run is mostly imports, and searching their objects for cycles only costs time."""
    gc.disable()
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        # Through the permanent generation into the oldest, or enabling would search them at once.
        gc.freeze()
        gc.enable()
        gc.unfreeze()


@_no_garbage_collection()
def _judge_pair(args: Namespace) -> None:
    from gazerig.analysis import texture

    given = {name: value for name in _EDGE_OPTIONS if (value := vars(args)[name]) is not None}
    pair, edges = (args.input, args.synthesis), texture.EdgeSettings().updated(**given)
    if args.action == "error":
        result = texture.write_structural_error(*pair, out=args.out, settings=edges)
        print(
            f"Structural error: mean {result.error.mean():.4f}, peak {result.error.max():.4f} "
            f"(tile {result.settings.tile_px} px). See {args.out / 'error.png'}"
        )
    else:
        score = texture.score_texture(*pair, model=args.model, out=args.out, edges=edges)
        marks = " (simulated)" * score.simulated
        marks += " (see the cautions)" * (len(score.cautions) > score.simulated)
        print(f"Predicted rating: {score.rating:.2f}{marks}")


def _fit_cohort(args: Namespace) -> None:
    from gazerig.analysis import texture

    names = "out", "stimuli", "settings", "analysis", "seed", "jobs"
    options = {name: vars(args)[name] for name in names}
    if args.action == "train":
        model = texture.train_textures(args.paths, features=args.features, **options)
        print(f"Trained on {model.pairs} pairs and {model.participants} participants: {args.out}")
    else:
        evaluation = texture.evaluate_textures(
            args.paths, normalise=args.normalise, shuffle=args.shuffle, **options
        )
        if evaluation.study.simulated:
            print("Simulated participants: this checks the software, and says nothing of people.")
        print(f"{evaluation}\n\nSee {args.out / 'report.html'}")
