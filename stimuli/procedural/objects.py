"""Turn the part lists in objects.yaml into models. That file's header gives the vocabulary."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import ImageColor
from ruamel.yaml import YAML
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from gazerig.stimuli.render.model import CLAMP, Model, Part, build_model, to_linear

Spec = dict[str, Any]


def object_specs() -> dict[str, list[Spec]]:
    text = (files("gazerig.stimuli.procedural") / "objects.yaml").read_text(encoding="utf-8")
    return YAML(typ="safe").load(text)


def build_object(specs: list[Spec]) -> Model:
    rng = np.random.default_rng(0)
    return build_model([part for spec in specs for part in _parts(spec, rng)])


def _parts(spec: Spec, rng: np.random.Generator) -> Iterator[Part]:
    # A pattern needs a fine grid, and a small plain part only a coarse one.
    small = np.ptp(_surface(spec, 12), axis=(0, 1)).max() < 0.7
    steps = 96 if " " in spec["paint"] else 24 if small else 48
    grid = _surface(spec, steps) * spec.get("scale", 1)
    rows, columns = grid.shape[:2]
    corner = np.arange(rows * columns).reshape(rows, columns)
    a, b = corner[:-1].ravel(), np.roll(corner[:-1], -1, axis=1).ravel()
    faces = np.column_stack([a, b, b + columns, a, b + columns, a + columns]).reshape(-1, 3)
    points = grid.reshape(-1, 3)
    painted = _paint(Part(points, faces, np.ones(4)), spec["paint"], rng)
    turn = Rotation.from_euler("xyz", spec.get("turn", (0, 0, 0)), degrees=True)
    copies = [turn.apply(points) + spec.get("at", (0, 0, 0))]
    if "row" in spec:
        count, *step = spec["row"]
        copies = [copies[0] + np.multiply(step, i) for i in range(count)]
    for axis in spec.get("mirror", ""):
        copies += [copy * np.where(np.array(list("xyz")) == axis, -1, 1) for copy in copies]
    for angle in np.linspace(0, 2 * np.pi, spec.get("around", 1), endpoint=False):
        for copy in copies:
            yield replace(painted, positions=Rotation.from_euler("y", angle).apply(copy))


def _surface(spec: Spec, steps: int) -> np.ndarray:
    """Points shaped (rings, steps, 3); each ring closes on itself."""
    around = np.linspace(0, 2 * np.pi, spec.get("sides", steps), endpoint=False) + np.pi / 4
    if "tube" in spec:
        return _tube(np.array(spec["tube"], float), around, steps)
    sweep = np.linspace(0, np.pi, steps * 2 // 3 + 1)
    if "lathe" in spec:
        outline = np.array(spec["lathe"], float)
        smooth = PchipInterpolator(np.linspace(0, np.pi, len(outline)), outline)
        radius, height = smooth(sweep).T
    elif "solid" in spec:
        radius, height = np.array(spec["solid"], float).T
    elif "ring" in spec:
        major, minor = spec["ring"]
        radius, height = major + minor * np.cos(2 * sweep), minor * np.sin(2 * sweep)
    else:
        radius, height = np.sin(sweep), np.cos(sweep)
    x, z = np.outer(radius, np.cos(around)), np.outer(radius, np.sin(around))
    grid = np.stack(np.broadcast_arrays(x, height[:, None], z), axis=-1)
    if "box" in spec:  # a ball pushed out to a superellipsoid
        power = spec.get("sharp", 10)
        return grid / np.linalg.norm(grid, power, axis=-1, keepdims=True) * spec["box"]
    return grid * spec.get("ball", 1)


def _tube(knots: np.ndarray, around: np.ndarray, steps: int) -> np.ndarray:
    """A smooth tube through (x, y, z, radius) knots, with rounded ends."""
    along = np.linspace(0, len(knots) - 1, max(steps // 2, 8 * len(knots)))
    spine = CubicSpline(np.arange(len(knots)), knots)
    centres, radii, heading = spine(along)[:, :3], abs(spine(along)[:, 3]), spine(along, 1)[:, :3]
    heading /= np.linalg.norm(heading, axis=1, keepdims=True)
    # The axis that the tube never runs along gives every ring a side direction without twists.
    side = np.cross(heading, np.eye(3)[abs(heading).max(axis=0).argmin()])
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    cap = np.linspace(np.pi / 2, 0, 7)[:-1]
    ring = np.r_[[0] * len(cap), np.arange(len(along)), [-1] * len(cap)]
    tilt = np.r_[-cap, np.zeros(len(along)), cap[::-1]][:, None, None]
    circle = np.cos(around)[:, None] * side[ring, None]
    circle += np.sin(around)[:, None] * np.cross(heading, side)[ring, None]
    outward = np.cos(tilt) * circle + np.sin(tilt) * heading[ring, None]
    return centres[ring, None] + radii[ring, None, None] * outward


def _paint(part: Part, paint: str, rng: np.random.Generator) -> Part:
    if " " not in paint:
        return replace(part, colours=to_linear(ImageColor.getrgb(paint)))
    ground, style, ink, size_text = paint.split()
    size = float(size_text)
    x, y, z = part.positions.T / size
    inked = {
        "spots": lambda: 200 * (size - _spots(part.positions, 3 * size, rng)),
        "bands": lambda: 60 * size * np.sin(np.pi * y),
        "slices": lambda: 60 * size * np.sin(np.pi * z + 0.3 * np.cos(y)),
        "gores": lambda: 100 / size * np.sin(size * np.arctan2(x, z)),
        "fade": lambda: y,
        "veins": lambda: 0.5 * np.sin(x + y + 2 * np.sin(z + 1.5 * np.sin(2 * x - y))) ** 3 - 0.3,
    }[style]()
    # A texture of two texels turns from ground to ink where `inked` crosses zero, even within a
    # triangle, which keeps outlines sharp on a coarse grid.
    ramp = np.array([[ImageColor.getcolor(colour, "RGBA") for colour in (ground, ink)]], np.uint8)
    uv = np.column_stack([0.5 + inked / 2, np.full(len(inked), 0.5)])
    return replace(part, uv=uv, texture=ramp, wrap=(CLAMP, CLAMP))


def _spots(points: np.ndarray, spacing: float, rng: np.random.Generator) -> np.ndarray:
    """Each point's distance from the nearest of some scattered at least `spacing` apart."""
    free, centres = rng.permutation(points)[:1500], []
    while len(free):
        centres.append(free[0])
        free = free[np.linalg.norm(free - free[0], axis=1) > spacing]
    return KDTree(centres).query(points)[0]
