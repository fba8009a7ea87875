import numpy as np
import pytest
import tifffile
from PIL import Image

from gazerig.session import GazerigError
from gazerig.stimuli.pictures import load_mask, load_picture, picture_size


@pytest.mark.parametrize(
    ("pixel", "dtype", "suffix", "expected"),
    [
        ([10, 20, 30], np.uint8, ".png", [10, 20, 30]),
        ([255, 0, 0, 0], np.uint8, ".png", [128, 128, 128]),
        ([255, 0, 0, 128], np.uint8, ".tif", [192, 64, 64]),
        ([0, 0], np.uint8, ".png", [128, 128, 128]),
        (77, np.uint8, ".jpg", [77, 77, 77]),
        (257 * 77, np.uint16, ".png", [77, 77, 77]),
        (257 * 77, np.uint16, ".tiff", [77, 77, 77]),
        (0.2, np.float32, ".tif", [51, 51, 51]),
    ],
)
def test_every_kind_of_pixel(tmp_path, pixel, dtype, suffix, expected):
    Image.fromarray(np.full((4, 6, *np.shape(pixel)), pixel, dtype)).save(tmp_path / f"a{suffix}")
    picture = load_picture(tmp_path / f"a{suffix}")
    assert picture.shape == (4, 6, 3) and picture[0, 0].tolist() == expected


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_exif_rotation(tmp_path, suffix):
    pixels, exif, path = np.zeros((16, 32), np.uint8), Image.Exif(), tmp_path / f"a{suffix}"
    pixels[:8, :8], exif[0x0112] = 255, 6
    Image.fromarray(pixels).save(path, exif=exif)
    assert picture_size(path) == (16, 32)
    assert np.array_equal(load_picture(path)[..., 0] > 128, np.rot90(pixels, -1) > 128)


@pytest.mark.parametrize("on", [1, 255])
def test_a_mask_of_ones_or_of_white(tmp_path, on):
    Image.fromarray(np.eye(3, dtype=np.uint8) * on).save(tmp_path / "a.png")
    assert np.array_equal(load_mask(tmp_path / "a.png"), np.eye(3))


def test_a_huge_picture_is_refused_before_decoding(tmp_path):
    Image.new("1", (10_000, 9_000)).save(tmp_path / "a.png")
    with pytest.raises(GazerigError, match="million pixels"):
        load_picture(tmp_path / "a.png")


@pytest.mark.parametrize("shape", [(4, 6), (4, 6, 3)])
def test_fewer_bits_in_a_16_bit_file_are_not_shown_dark_in_silence(tmp_path, caplog, shape):
    tifffile.imwrite(tmp_path / "12.tif", np.full(shape, 4095, np.uint16))
    with pytest.raises(GazerigError, match="only 6% of white"):
        load_picture(tmp_path / "12.tif")
    tifffile.imwrite(tmp_path / "14.tif", np.full(shape, 16383, np.uint16))
    load_picture(tmp_path / "14.tif")
    assert "only 25% of white" in caplog.text
