"""What is compared with what."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import agreement
import inputs
import numpy as np


@dataclass(frozen=True)
class Row:
    """`job` names a function of our_jobs.py, and each of `peers` one of peer_jobs.py."""

    title: str
    job: str
    peers: dict[str, str]
    cases: dict[str, Callable[[Path, Path], None]]
    agree: Callable[[agreement.Answer, agreement.Answer], tuple[bool, str]]
    command: Callable[[Path], list[object]] | None = None
    """For an input, the words of the command that does this work, all but `--out`."""
    suffix: str = ""
    cpu: bool = False
    """Whether the work is judged by its CPU time."""
    extras: frozenset[str] = frozenset()
    """`rerun` times the command again, unchanged; `compile` times it with no compiled code kept."""


def _error_command(source: Path) -> list[object]:
    pair = source / "input.png", source / "synthesis.png"
    return ["texture", "error", *pair, "--tile-px", np.load(source / "edges.npz")["patch"]]


def _samples(make: Callable[..., None], *counts: int) -> dict[str, Callable[[Path, Path], None]]:
    return {f"{count:,} samples": partial(make, count=count) for count in counts}


ROWS = {
    "store": Row(
        "Store binocular samples (CPU)",
        "store",
        {"ioHub": "store_iohub"},
        _samples(inputs.samples, 30_000, 300_000),
        agreement.stored,
        cpu=True,
    ),
    "asc": Row(
        "Read an ASC file",
        "asc",
        {"MNE": "asc_mne", "pymovements": "asc_pymovements"},
        {
            "1,834 samples": partial(inputs.asc, name="sr_mono500"),
            "70,291 samples": partial(inputs.asc, name="syelink_left_eye"),
            "702,910 samples": partial(inputs.asc, name="syelink_left_eye", copies=10),
        },
        agreement.positions,
        lambda source: ["import", source, "--screen-mm", "300x225", "--distance-mm", 600],
        suffix=".asc",
    ),
    "dispersion": Row(
        "Dispersion detector",
        "dispersion",
        {"pymovements I-DT": "dispersion_pymovements"},
        _samples(inputs.signal, 5_000, 300_000),
        agreement.fixations,
    ),
    "velocity": Row(
        "Velocity detector",
        "velocity",
        {"pymovements I-VT": "velocity_pymovements"},
        _samples(inputs.signal, 5_000, 300_000, 3_000_000),
        agreement.fixations,
    ),
    "map": Row(
        "Fixation map",
        "density",
        {
            "OpenCV GaussianBlur": "map_opencv",
            "OpenCV filter2D": "map_opencv_fourier",
            "SciPy": "map_scipy",
        },
        {
            f"{width}x{height}, {count:,} fixations, sigma {sigma} px": partial(
                inputs.fixations, count=count, shape=(height, width), sigma=sigma
            )
            for width, height, count, sigma in (
                (800, 600, 140, 24),
                (1920, 1080, 340, 64),
                (1920, 1080, 34_000, 64),
            )
        },
        agreement.maps,
    ),
    "error": Row(
        "Structural error",
        "error",
        {"OpenCV": "error_opencv"},
        {
            f"{side} and {2 * side} px, {side // 4} px patches": partial(
                inputs.texture_pair, side=side, patch=side // 4
            )
            for side in (128, 256)
        },
        agreement.errors,
        _error_command,
        extras=frozenset({"compile"}),
    ),
    "study": Row(
        "The 3D study, files to VAC",
        "study",
        {"pymovements and OpenCV": "study_script"},
        {
            "8 x 8 trials": partial(inputs.study, people=8, trials=8),
            "34 x 84 trials": partial(inputs.study, people=34, trials=None),
        },
        agreement.vac,
        lambda source: ["analyze", source / "sessions", "--stimuli", source / "views"],
        extras=frozenset({"rerun"}),
    ),
}
