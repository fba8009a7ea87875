"""The stray points and crumbs of a scan, which would leave the model a speck in its frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gazerig.stimuli.render.model import Part

_MOST_STRAYS = 0.02  # of the vertices, and of a surface's area
_SAMPLE = 20_000


def without_strays(parts: Sequence[Part]) -> tuple[list[Part], int]:
    """The parts, with stray vertices made NaN, and their number. The parts must be drawable.

    Strays are few, and lie beyond a gap wider than the rest's radius. In a mesh, their faces
    must also be tiny: a plain pole or floor has few vertices too.
    """
    far = _far(np.concatenate([part.positions for part in parts], dtype=float))
    if not far.any():
        return list(parts), 0
    flags = np.split(far, np.cumsum([len(part.positions) for part in parts])[:-1])
    lost = whole = 0.0
    for part, flag in zip(parts, flags, strict=True):
        if part.faces is not None:
            a, b, c = part.positions[part.faces.T].astype(float)
            areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
            whole += areas.sum()
            lost += areas[flag[part.faces].any(axis=1)].sum()
    if lost > _MOST_STRAYS * whole:
        return list(parts), 0
    return [
        replace(part, positions=np.where(flag[:, None], np.nan, part.positions))
        for part, flag in zip(parts, flags, strict=True)
    ], int(far.sum())


def _far(positions: np.ndarray) -> np.ndarray:
    middle = np.median(positions[:: len(positions) // _SAMPLE + 1], axis=0)
    reach = np.maximum.reduce(np.abs(positions - middle).T.copy())
    first = len(reach) - 1 - int(_MOST_STRAYS * len(reach))
    outer = np.sort(np.partition(reach, first)[first:])
    gaps = np.flatnonzero((outer[1:] > 2 * outer[:-1]) & (outer[:-1] > 0))
    return reach > (outer[gaps[0]] if len(gaps) else np.inf)
