import numpy as np
import pytest
from PIL import Image, ImageDraw

from gazerig.analysis.saliency.itti_koch import itti_koch

BAR = {"half": (4, 20), "colour": (0, 160, 0)}


def search_array(odd_at, **odd):
    picture = Image.new("RGB", (640, 480), (0, 0, 0))
    for x in range(80, 640, 80):
        for y in range(80, 480, 80):
            bar = BAR | odd if (x, y) == odd_at else BAR
            dx, dy = bar["half"]
            ImageDraw.Draw(picture).rectangle((x - dx, y - dy, x + dx, y + dy), bar["colour"])
    return np.asarray(picture)


@pytest.mark.parametrize("odd_at", [(160, 320), (480, 160)])
@pytest.mark.parametrize(
    "odd", [{"colour": (160, 0, 0)}, {"colour": (255, 255, 255)}, {"half": (20, 4)}], ids=str
)
def test_the_odd_bar_pops_out(odd, odd_at):
    saliency = itti_koch(search_array(odd_at, **odd))
    y, x = np.unravel_index(saliency.argmax(), saliency.shape)
    assert np.hypot(x - odd_at[0], y - odd_at[1]) < 25


@pytest.mark.parametrize("colour", [(0, 0, 0), (128, 128, 128), (255, 0, 0)])
def test_a_plain_field_has_no_saliency(colour):
    assert not itti_koch(np.full((300, 400, 3), colour, np.uint8)).any()


@pytest.mark.parametrize("shape", [(2, 3), (64, 64), (37, 900), (1080, 1920)])
def test_the_map_has_the_size_of_the_picture(shape):
    saliency = itti_koch(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8))
    assert saliency.shape == shape
    assert (saliency.min() >= 0, saliency.max()) == (True, 1)


def test_a_mirrored_picture_gives_the_mirrored_map():
    picture = search_array((160, 320), colour=(160, 0, 0))[:, :512]
    mirrored = itti_koch(picture[:, ::-1])[:, ::-1]
    assert np.corrcoef(itti_koch(picture).ravel(), mirrored.ravel())[0, 1] > 0.99
