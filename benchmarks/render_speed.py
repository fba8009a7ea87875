"""Time `render_views` on a coloured model of 600,000 vertices in each file format, at 1920x1080.

python benchmarks/render_speed.py
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

from gazerig.stimuli import render_views

_RINGS, _AROUND = 600, 1000


def bumpy_ball() -> trimesh.Trimesh:
    down, around = np.meshgrid(
        np.linspace(0.002, np.pi - 0.002, _RINGS),
        np.linspace(0, 2 * np.pi, _AROUND, endpoint=False),
        indexing="ij",
    )
    unit = np.dstack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)])
    points = unit * (1 + 0.06 * np.sin(14 * down) * np.sin(14 * around))[..., None]
    index = np.arange(_RINGS * _AROUND).reshape(_RINGS, _AROUND)[:-1]
    a, b = index.ravel(), np.roll(index, -1, axis=1).ravel()
    faces = np.column_stack([a, b, b + _AROUND, a, b + _AROUND, a + _AROUND]).reshape(-1, 3)
    colours = (128 + 120 * unit.reshape(-1, 3)).astype(np.uint8)
    return trimesh.Trimesh(points.reshape(-1, 3), faces, vertex_colors=colours, process=False)


def model_files(folder: Path) -> Iterator[Path]:
    mesh = bumpy_ball()
    cloud = trimesh.PointCloud(mesh.vertices, mesh.visual.vertex_colors)
    for name in ("mesh.glb", "mesh.ply", "mesh.obj", "mesh.stl", "points.ply"):
        (cloud if name.startswith("points") else mesh).export(folder / name)
        yield folder / name


def main() -> None:
    print("Seconds a view, from reading the file to the last PNG. The first row may compile.")
    with tempfile.TemporaryDirectory() as folder:
        for path in model_files(Path(folder)):
            cpu, wall = time.process_time(), time.perf_counter()
            views = len(render_views(path, Path(folder) / f"views of {path.name}"))
            cpu, wall = (time.process_time() - cpu) / views, (time.perf_counter() - wall) / views
            print(f"{path.name:12}{cpu:6.2f} CPU{wall:6.2f} wall", flush=True)


if __name__ == "__main__":
    main()
