import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gazerig.analysis.texture import EdgeSettings, TextureSettings, structural_error
from gazerig.analysis.texture.matching import match_patches
from gazerig.analysis.texture.settings import load_settings
from gazerig.cli.main import main
from gazerig.session.errors import GazerigError


def equation_4_1(source, target, size, min_overlap=0.0):
    def patch(picture, y, x):
        values, mask = np.zeros(size), np.zeros(size)
        rows, columns = np.indices(size)
        rows, columns = rows + y - size[0] // 2, columns + x - size[1] // 2
        mask = (rows >= 0) & (rows < len(picture)) & (columns >= 0) & (columns < picture.shape[1])
        values[mask] = picture[rows[mask], columns[mask]]
        return values, mask

    def least(r, r_mask):
        return min(
            (
                (abs(r - i) * (r_mask & i_mask)).sum() / (r_mask & i_mask).sum()
                for i, i_mask in candidates
                if (r_mask & i_mask).sum() >= min_overlap * r_mask.sum()
            ),
            default=np.inf,
        )

    candidates = [patch(source, *centre) for centre in np.ndindex(source.shape)]
    ys, xs = (range(0, side, 10) for side in target.shape)
    return np.array([[least(*patch(target, y, x)) for x in xs] for y in ys])


def grid(size, period=24):
    y, x = np.indices((size, size))
    return np.where((x % period < 5) | (y % period < 5), 220, 60).astype(np.uint8)


sides = st.tuples(st.integers(1, 25), st.integers(1, 25))


@given(sides, sides, sides, st.sampled_from([0, 0, 0.5, 1]), st.integers(0, 99))
def test_matching_equals_the_literal_equation(source, target, size, overlap, seed):
    random = np.random.default_rng(seed)
    edges = random.random(source) < 0.4, random.random(target) < 0.4
    np.testing.assert_allclose(
        match_patches(*edges, size, min_overlap=overlap), equation_4_1(*edges, size, overlap), 1e-12
    )


@pytest.mark.parametrize("height", [64, 65, 131])
def test_patches_taller_than_a_machine_word(height):
    random = np.random.default_rng(height)
    edges = random.random((140, 6)) < 0.5, random.random((150, 11)) < 0.5
    np.testing.assert_allclose(
        match_patches(*edges, (height, 7)), equation_4_1(*edges, (height, 7)), 1e-12
    )


def test_a_break_is_found_whatever_the_contrast():
    broken = grid(200)
    broken[100:150, 40:90] = np.rot90(grid(50, 13))
    for dim in (1, 8):
        result = structural_error(grid(96) // dim, broken // dim)
        row, column = np.unravel_index(result.error.argmax(), result.error.shape)
        assert (result.settings.tile_px, result.error.shape) == (24, (20, 20))
        assert 10 <= row <= 15 and 4 <= column <= 9
        assert result.error[:7].max() < 0.2 * result.error.max()


def test_a_texture_matches_itself():
    noise = np.random.default_rng(0).integers(0, 256, (70, 90, 3), np.uint8)
    result = structural_error(noise, noise)
    assert result.input_edges.any() and not result.error.any()


def test_irregularity_is_the_error_of_a_flawless_synthesis():
    cells = np.random.default_rng(0).integers(0, 2, (2, 24, 24), np.uint8) * 255
    one, another = cells.repeat(5, axis=1).repeat(5, axis=2)
    result = structural_error(one, another, settings=EdgeSettings(tile_px=30))
    assert result.irregularity == pytest.approx(result.error.mean(), rel=0.25)
    assert structural_error(grid(120), grid(120)).irregularity < result.irregularity / 20


def test_a_plain_input_is_remarked_on(caplog):
    structural_error(np.full((40, 40), 99, np.uint8), grid(60))
    assert "No edges were found" in caplog.text


@pytest.mark.parametrize(
    ("source", "target", "options", "message"),
    [
        (grid(40) / 255, grid(60), {}, "uint8"),
        (grid(4), grid(60), {}, "under 8 px"),
        (grid(20), grid(90), {"tile_px": 60, "min_overlap": 0.5}, "too small to hold"),
        (*[np.zeros((1500, 1500), np.uint8)] * 2, {}, "too large"),
    ],
)
def test_unusable_pictures_are_refused(source, target, options, message):
    with pytest.raises(GazerigError, match=message):
        structural_error(source, target, settings=EdgeSettings(**options))


def test_command_writes_the_raw_error_or_nothing(tmp_path, capsys):
    for name, picture in (("in", grid(64)), ("made", grid(101, 20)[:90])):
        Image.fromarray(picture).save(tmp_path / f"{name}.png")
    out = tmp_path / "out"
    words = ["texture", "error", f"{tmp_path}/in.png", f"{tmp_path}/made.png", "--out", str(out)]
    assert main([*words, "--tile-px", "0"]) == 1
    assert "tile_px is 0" in capsys.readouterr().err and not out.exists()
    assert main([*words, "--tile-px", "30", "--sigma-px", "1"]) == 0
    used = EdgeSettings(**json.loads((out / "error.json").read_bytes())["settings"])
    assert (used.tile_px, used.sigma_px) == (30, 1)
    again = structural_error(grid(64), grid(101, 20)[:90], settings=used)
    np.testing.assert_array_equal(np.load(out / "error.npy"), again.error)
    assert again.error.shape == (9, 11) and (out / "error.png").exists()


def test_settings_for_one_texture_add_to_those_for_all(tmp_path):
    path = tmp_path / "settings.yaml"
    path.write_bytes(b"edges: {sigma_px: 2}\ntextures:\n  Bricks: {tile_px: 48}\n")
    chosen = load_settings(path).edges_for(["inputs/bricks.png", "inputs/floor.png"])
    assert [(it.sigma_px, it.tile_px) for it in chosen.values()] == [(2, 48), (2, None)]
    with pytest.raises(GazerigError, match="'brick', which fits 0 inputs"):
        TextureSettings(textures={"brick": {}}).edges_for(["bricks.png"])
