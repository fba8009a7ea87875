import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazerig.stimuli.render.polygons import triangulate


@given(st.lists(st.integers(3, 14), min_size=1, max_size=4), st.integers(0, 10**6))
def test_triangles_cover_concave_polygons_exactly(counts, seed):
    rng, outlines, areas = np.random.default_rng(seed), [], []
    for count in counts:
        star = rng.uniform(0.2, 1, count) * np.exp(2j * np.pi * np.arange(count) / count)
        areas.append((star.conj() * np.roll(star, -1)).imag.sum() / 2)
        flat = np.column_stack([star.real, star.imag, np.zeros(count)])
        outlines.append(Rotation.from_rotvec(rng.normal(size=3) * 2).apply(flat))
    corners = np.concatenate(outlines)
    triangles, polygon = triangulate(corners, np.array(counts))
    a, b, c = corners[triangles.T]
    covered = np.bincount(polygon, np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)
    assert covered == pytest.approx(areas)
