import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazerig.session.errors import GazerigError
from gazerig.stimuli import synthesize
from gazerig.stimuli.procedural.patterns import PATTERNS, draw_pattern
from gazerig.stimuli.synthesis.canvas import Canvas
from gazerig.stimuli.synthesis.graph_cut import Seams, source_side
from gazerig.stimuli.synthesis.methods import METHODS, grow
from gazerig.stimuli.synthesis.quilting import cheapest_path

seeds = st.integers(0, 10**6)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*shape, 3), np.uint8)


@given(seeds)
def test_mismatch_is_the_mean_squared_difference_over_the_filled_pixels(seed):
    canvas, window = Canvas(noise(23, 19, seed=seed), 20), np.s_[4:13, 6:14]
    canvas.paste(np.s_[0:8, 0:19], (2, 0), np.ones(1))
    canvas.paste(np.s_[0:15, 0:9], (5, 3), np.ones(1))
    known, there = canvas.filled[window], canvas.colour[window]
    literal = [
        [((canvas.patch(window, (y, x)) - there)[known] ** 2).mean() for x in range(12)]
        for y in range(15)
    ]
    np.testing.assert_allclose(canvas.mismatch(window), literal, atol=1e-5)


@given(seeds, st.integers(1, 5), st.integers(1, 4))
def test_the_quilting_cut_is_the_cheapest_connected_path(seed, rows, columns):
    cost = np.random.default_rng(seed).random((rows, columns))
    paths = [p for p in itertools.product(range(columns), repeat=rows) if all(abs(np.diff(p)) < 2)]
    assert tuple(cheapest_path(cost)) == min(paths, key=lambda p: cost[range(rows), p].sum())


@given(seeds)
def test_the_graph_cut_is_the_cheapest_of_all_cuts(seed):
    random = np.random.default_rng(seed)
    starts, ends = np.transpose([random.choice(8, 2, replace=False) for _ in range(18)])
    costs = random.integers(1, 20, 18).astype(np.int32)

    def price(side):
        return costs[side[starts] != side[ends]].sum()

    cuts = [np.array([True, False, *rest]) for rest in itertools.product([True, False], repeat=6)]
    found = source_side(starts, ends, costs, 8)
    assert found[0] and not found[1] and price(found) == min(map(price, cuts))


def test_a_seam_follows_the_lane_where_both_patches_agree():
    picture = noise(32, 64)
    picture[:, 39:41] = picture[:, 15:17]
    canvas = Canvas(picture, 32)
    canvas.paste(np.s_[0:32, 0:24], (0, 0), np.ones(1))
    new = Seams(canvas).cut(np.s_[0:32, 8:32], (0, 32))
    assert not new[:, :8].any() and new[:, 8:].all()


def test_a_later_patch_is_credited_for_the_seam_it_hides():
    ramp = np.broadcast_to(np.arange(64, dtype=np.uint8)[:, None] * 4, (64, 64, 3))
    canvas = Canvas(ramp, 32)
    canvas.paste(np.s_[0:32, 0:32], (0, 0), np.ones(1))
    canvas.paste(np.s_[12:20, 12:20], (12, 50), np.ones(1))
    seams, window = Seams(canvas), np.s_[6:26, 6:26]
    assert seams.visibility().any()
    canvas.paste(window, (6, 6), seams.cut(window, (6, 6)))
    assert not seams.visibility().any()


@pytest.mark.parametrize("method", METHODS)
def test_an_exactly_periodic_texture_is_continued_exactly(method):
    result = synthesize(
        np.tile(noise(8, 8).repeat(2, 0).repeat(2, 1), (8, 8, 1)), method, size_px=150
    )
    np.testing.assert_allclose(result[16:], result[:-16], atol=1)
    np.testing.assert_allclose(result[:, 16:], result[:, :-16], atol=1)
    assert result.std() > 60


@pytest.mark.parametrize("method", ["graph-cut", "quilting"])
def test_cuts_copy_pixels_and_never_blend_them(method):
    picture = noise(48, 48)
    canvas = grow(picture, method, 80, None, np.random.default_rng(0))
    rows, columns = np.indices((80, 80)) + np.moveaxis(canvas.shift, 2, 0)
    np.testing.assert_array_equal(canvas.picture(), picture[rows, columns])


def test_near_regular_keeps_to_the_lattice_where_small_blocks_make_quilting_stray():
    picture = draw_pattern("floor", 256, np.random.default_rng(3))
    agreement = {}
    for method in ("near-regular", "quilting"):
        shift = grow(picture, method, 256, 20, np.random.default_rng(0)).shift
        phases = shift[..., ::-1] @ np.linalg.inv(PATTERNS["floor"].lattice)
        agreement[method] = abs(np.exp(2j * np.pi * phases).mean(axis=(0, 1))).min()
    assert agreement["near-regular"] > 0.95 > 0.8 > agreement["quilting"]


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_decides_the_result(method):
    picture = draw_pattern("dots", 256, np.random.default_rng(0))[::2, ::2]
    first, again, other = (synthesize(picture, method, size_px=64, seed=s) for s in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@settings(max_examples=30)
@given(
    st.sampled_from(METHODS),
    st.tuples(st.integers(32, 70), st.integers(32, 70)),
    st.integers(32, 90),
    st.sampled_from([None, 8, 16]),
    st.sampled_from([1, 2, 200]),
)
def test_any_size_is_filled_from_the_input(method, shape, size, block, levels):
    picture = 50 + noise(*shape) % levels
    result = synthesize(picture, method, size_px=size, block_px=block)
    assert result.shape == (size, size, 3)
    assert picture.min() <= result.min() <= result.max() <= picture.max()


@pytest.mark.parametrize(
    ("picture", "options", "cause"),
    [
        (noise(64, 64) / 255, {}, "uint8 RGB"),
        (noise(20, 64), {}, "input is 20 px"),
        (noise(40, 5000), {}, "input is 5000 px"),
        (noise(64, 64), {"size_px": 9000}, "synthesis is 9000 px"),
        (noise(64, 64), {"block_px": 40}, "Use 8 to 32"),
        (noise(64, 64), {"method": "neural"}, "Choose from"),
    ],
)
def test_bad_options_are_refused(picture, options, cause):
    with pytest.raises(GazerigError, match=cause):
        synthesize(picture, **{"method": "quilting"} | options)
