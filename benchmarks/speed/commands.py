"""The commands that have no peer, each on a small input."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import gazerig, quickest, run_command, run_process


def other_commands(study: Path, data: Path, scratch: Path) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each command's name, input and times. `study` is the cohort of 8 people with 8 trials."""
    sessions, views, photographs = study / "sessions", study / "views", scratch / "photographs"
    photographs.mkdir()
    for path in sorted((data / "scenes/images").glob("*.jpg"))[:8]:
        shutil.copy(path, photographs)
    for name in ("status", "verify"):
        yield name, "8 sessions", quickest(partial(run_process, [gazerig(), name, sessions]))
    cohort = ["--participants", 8, "--trials", 8, "--stimuli", views]
    for name, case, words in (
        ("pilot", "8 x 8 trials", ["views3d", *cohort]),
        ("export bids", "8 sessions", [sessions]),
        ("export csv", "8 sessions", [sessions]),
        ("export parquet", "8 sessions", [sessions]),
        ("stimuli render", "4 views of 69,162 triangles", [data / "meshes/ship.glb"]),
        ("stimuli synthesize", "1 texture, 4 methods", [data / "textures/bricks019.jpg"]),
        ("predict", "8 photographs, Itti-Koch", [photographs, "--model", "itti-koch"]),
    ):
        yield name, case, quickest(partial(run_command, [*name.split(), *words], scratch / "out"))
