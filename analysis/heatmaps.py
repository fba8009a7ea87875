"""Maps as pictures: colour over the stimulus, and the mark of simulated data."""

import io
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from gazerig.analysis.vac import LEVELS, quantize
from gazerig.analysis.wording import SIMULATED

# Rising lightness, from purple to pale yellow, so that the order survives greyscale printing.
_STOPS = np.array([(40, 11, 84), (120, 28, 109), (207, 68, 70), (249, 142, 9), (252, 255, 164)])
_SHARE = np.linspace(0, 1, LEVELS)
COLOURS = np.column_stack(
    [np.interp(_SHARE, np.linspace(0, 1, len(_STOPS)), channel) for channel in _STOPS.T]
).astype(np.uint8)
_OPACITY = np.interp(_SHARE, [0, 0.02, 0.25, 1], [0, 0, 135, 200]).astype(np.uint8)


def heat_layer(saliency: NDArray) -> Image.Image:
    """A map as a see-through palette picture, scaled to its own peak."""
    layer = Image.fromarray(quantize(saliency))
    layer.putpalette(np.column_stack([COLOURS, _OPACITY]).tobytes(), "RGBA")
    return layer


def overlay(picture: Image.Image, saliency: NDArray) -> Image.Image:
    """`picture` under the heat of a map of the same size."""
    layer = heat_layer(saliency).convert("RGBA")
    result = picture.convert("RGB")
    result.paste(layer, mask=layer)
    return result


def label(picture: Image.Image, text: str, *, warning: bool = False) -> None:
    """Write `text` in a corner of `picture`: the top left, or for a warning the bottom left."""
    size = max(10, round(picture.height / 30))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(size)
    corner = (size // 2, picture.height - size * 7 // 4 if warning else size // 2)
    left, top, right, bottom = draw.textbbox(corner, text, font)
    draw.rectangle((left - 4, top - 4, right + 4, bottom + 4), "#ffd666" if warning else "white")
    draw.text(corner, text, "black", font)


def png(picture: Image.Image, *, simulated: bool = False) -> bytes:
    """A PNG file's bytes. Simulated data is marked in the picture and in its metadata."""
    details = PngInfo()
    if simulated:
        label(picture, SIMULATED, warning=True)
        details.add_text("Warning", SIMULATED)
    return encode(picture, "PNG", compress_level=1, compress_type=zlib.Z_RLE, pnginfo=details)


def encode(picture: Image.Image, kind: str, **options: Any) -> bytes:
    """The bytes of a picture file of `kind`."""
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()
