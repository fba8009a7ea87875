"""Read pictures the one way that the display and the analysis share."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from gazerig.session.checksums import file_hash
from gazerig.session.errors import GazerigError

__all__ = [
    "GREY",
    "SUFFIXES",
    "file_hash",
    "load_image",
    "load_mask",
    "load_picture",
    "picture_size",
]

SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"})
GREY = (128, 128, 128)
MAX_PIXELS = 80_000_000
# The brightest 8-bit levels that 12-bit and 14-bit data reach in a 16-bit file.
_TOP_OF_12_BITS, _TOP_OF_14_BITS = 16, 64
logger = logging.getLogger(__name__)


def load_picture(path: Path | str, *, background: tuple[int, int, int] = GREY) -> NDArray[np.uint8]:
    """Upright 8-bit RGB, shaped (height, width, 3), with any transparency over `background`."""
    return np.array(load_image(path, background=background))


def load_image(path: Path | str, *, background: tuple[int, int, int] = GREY) -> Image.Image:
    """`load_picture` as a Pillow image, which spares two copies if that is what is wanted."""
    with open_picture(Path(path)) as image:
        # Pillow cuts 16-bit colour to 8 bits as it decodes: only the decoder's mode tells.
        deep = image.mode[0] == "I" or re.search(";16[BLN]", str(getattr(image, "tile", "")))
        ImageOps.exif_transpose(image, in_place=True)
        image = _eight_bit(image)
        if deep:
            _check_range(image, path)
        if image.has_transparency_data:
            backdrop = Image.new("RGBA", image.size, background)
            image = Image.alpha_composite(backdrop, image.convert("RGBA"))
        return image if image.mode == "RGB" else image.convert("RGB")


def load_mask(path: Path | str) -> NDArray[np.bool_]:
    """True where a mask is over half its brightest value, so 0/1 and 0/255 masks both work."""
    with open_picture(Path(path)) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.has_transparency_data:
            grey, alpha = np.moveaxis(np.asarray(image.convert("LA"), np.float32), -1, 0)
            # A cut-out of any colour is a mask too.
            level = alpha if alpha.min() < alpha.max() else grey
        else:
            level = np.asarray(
                image if image.mode[0] in "IF" or image.mode == "L" else image.convert("L")
            )
        return level > (level.max() // 2 if level.dtype.kind == "u" else level.max() / 2)


def picture_size(path: Path | str) -> tuple[int, int]:
    """Upright (width, height), without decoding the pixels where the format allows."""
    with open_picture(Path(path)) as image:
        # Pillow turns a TIFF itself, and decodes a whole PNG to look for late EXIF data.
        if image.format == "PNG" and "exif" not in image.info:
            return image.size
        turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
        return (image.height, image.width) if turned else image.size


@contextmanager
def open_picture(path: Path) -> Iterator[Image.Image]:
    """The file as Pillow reads it. One that is missing, corrupt or too large is refused."""
    too_large = f"{path} has over {MAX_PIXELS // 10**6} million pixels. Scale it down."
    try:
        # Given a path, Pillow maps an uncompressed TIFF into memory and scrambles a turned one.
        with path.open("rb") as file:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", Image.DecompressionBombWarning)
                image = Image.open(file)
            if image.width * image.height > MAX_PIXELS:
                raise GazerigError(too_large)
            yield image
    except FileNotFoundError:
        raise GazerigError(f"The picture {path} is missing. Put it back.") from None
    except Image.DecompressionBombError:
        raise GazerigError(too_large) from None
    except Image.UnidentifiedImageError:
        raise GazerigError(
            f"The picture {path} is corrupt or is not a picture. Save it again, or remove it."
        ) from None
    except (OSError, SyntaxError, ValueError) as error:
        raise GazerigError(
            f"The picture {path} is corrupt or unreadable ({error}). Save it again, or remove it."
        ) from None


def _eight_bit(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips deep greyscale to white instead of scaling it.
    if image.mode[0] not in "IF":
        return image
    values = np.asarray(image, np.float64)
    white = 1.0 if image.mode == "F" else 65535.0
    if not 0 <= values.min() <= values.max() <= white:
        raise ValueError(f"its values are outside 0 to {white:g}")
    return Image.fromarray(np.rint(values * (255 / white)).astype(np.uint8))


def _check_range(image: Image.Image, path: Path | str) -> None:
    """Cameras save 10 to 14 bits in 16-bit files, and nothing there says which value is white."""
    brightest = np.asarray(image.convert("RGB")).max()
    dark = (
        f"{path} is a 16-bit picture that reaches only {brightest / 255:.0%} of white, as data of "
        "fewer bits does. Stretch its levels, or save it as 8-bit if it is meant to be dark."
    )
    if 0 < brightest <= _TOP_OF_12_BITS:
        raise GazerigError(dark)
    if 0 < brightest <= _TOP_OF_14_BITS:
        logger.warning("%s", dark)
