"""Cut polygons into triangles."""

from __future__ import annotations

import numpy as np

_MOST_CORNERS = 5000


def triangulate(corners: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return triangles as indices into `corners`, and the polygon that each came from.

    `corners` holds the positions of every polygon's corners in turn, and `counts` how many each
    has. Convex polygons become fans; the rest have their ears clipped one by one.
    """
    starts, made = np.cumsum(counts) - counts, np.maximum(counts - 2, 0)
    polygon = np.repeat(np.arange(len(counts)), made)
    first = np.cumsum(made) - made
    hub = starts[polygon]
    second = hub + 1 + np.arange(len(polygon)) - first[polygon]
    triangles = np.column_stack([hub, second, second + 1])
    if (made > 1).any():
        areas = np.cross(corners[second] - corners[hub], corners[second + 1] - corners[hub])
        normals = np.column_stack([np.bincount(polygon, area, len(counts)) for area in areas.T])
        # A fan that leaves its polygon has a triangle that faces backwards.
        for index in np.unique(polygon[np.einsum("ij,ij->i", areas, normals[polygon]) < 0]):
            outline = corners[starts[index] : starts[index] + counts[index]]
            own = slice(first[index], first[index] + made[index])
            triangles[own] = starts[index] + _clip_ears(outline, normals[index])
    return triangles, polygon


def _clip_ears(outline: np.ndarray, normal: np.ndarray) -> np.ndarray:
    if len(outline) > _MOST_CORNERS:
        raise ValueError(f"a concave face has over {_MOST_CORNERS} corners; triangulate it")
    axis = int(abs(normal).argmax())
    flat = outline[:, (axis + 1) % 3] + 1j * outline[:, (axis + 2) % 3] * np.sign(normal[axis])
    left, triangles, failures = list(range(len(flat))), [], 0
    while len(left) > 3:
        a, b, c = flat[left[:3]]
        others = flat[left[3:]]
        others = others[(others != a) & (others != b) & (others != c)]
        sides = [
            ((q - p).conjugate() * (others - p)).imag >= 0 for p, q in ((a, b), (b, c), (c, a))
        ]
        is_ear = ((b - a).conjugate() * (c - a)).imag > 0 and not np.all(sides, axis=0).any()
        # An outline that crosses itself may have no ear: clip anyway after a full turn.
        if is_ear or failures > len(left):
            triangles.append(left[:3])
            del left[1]
            failures = 0 if is_ear else failures
        else:
            failures += 1
        left.append(left.pop(0))
    return np.array([*triangles, left])
