import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from gazerig.stimuli import find_lattice, load_picture
from gazerig.stimuli.lattice import tile_size
from gazerig.stimuli.procedural.patterns import PATTERNS, draw_pattern


def assert_same_lattice(found, true, within_px=1.0):
    """Two bases span one lattice if each is a whole-number combination of the other."""
    steps = np.rint(found.basis @ np.linalg.inv(true))
    assert abs(np.linalg.det(steps)) == pytest.approx(1)
    assert abs(found.basis - steps @ np.array(true)).max() < within_px


@pytest.mark.parametrize("name", [name for name, it in PATTERNS.items() if it.lattice])
def test_generated_patterns_give_the_lattice_they_were_drawn_on(name):
    picture = draw_pattern(name, 256, np.random.default_rng(41))
    assert_same_lattice(find_lattice(picture), PATTERNS[name].lattice)


@settings(max_examples=20)
@given(st.floats(14, 44), st.floats(0.75, 1.3), st.floats(0, np.pi), st.floats(1.1, 2))
def test_any_lattice_of_spots_is_found_through_noise_and_uneven_light(length, ratio, turn, angle):
    vectors = length * np.exp(1j * turn) * np.array([1, ratio * np.exp(1j * angle)])
    basis = np.column_stack([vectors.real, vectors.imag])
    y, x = np.indices((200, 240))
    phase = np.dstack([x, y]) @ np.linalg.inv(basis)
    spots = np.linalg.norm((phase - np.rint(phase)) @ basis, axis=2) < length / 4
    picture = 40 + 90 * spots + x / 4 + np.random.default_rng(0).normal(0, 8, x.shape)
    assert_same_lattice(find_lattice(picture.clip(0, 255).astype(np.uint8)), basis)


def test_stripes_repeat_across_themselves():
    stripes = (np.indices((128, 128))[1] % 20 < 7).astype(np.uint8) * 200
    np.testing.assert_allclose(find_lattice(stripes).basis, [[20, 0], [0, 20]], atol=0.5)


def test_a_large_picture_gives_vectors_in_its_own_pixels():
    picture = draw_pattern("floor", 256, np.random.default_rng(0)).repeat(3, 0).repeat(3, 1)
    assert_same_lattice(find_lattice(picture), [[162, 0], [0, 162]], 3)


def test_irregular_textures_have_no_lattice_and_a_tile_that_follows_their_grain():
    noise = np.random.default_rng(0).normal(size=(256, 256))
    fine, coarse = (255 * (ndimage.gaussian_filter(noise, s) > 0).astype(np.uint8) for s in (3, 7))
    pebbles = draw_pattern("pebbles", 256, np.random.default_rng(0))
    assert [find_lattice(it) for it in (fine, coarse, pebbles, 0 * fine)] == [None] * 4
    assert 1.5 * tile_size(fine) < tile_size(coarse) <= 128


def test_real_paving(shared_data):
    picture = Image.fromarray(load_picture(shared_data / "textures/pavingstones002.jpg"))
    assert_same_lattice(find_lattice(np.asarray(picture.reduce(4))), [[64, 0], [0, 64]])
