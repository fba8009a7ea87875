"""Text as pictures, through Qt.

PsychoPy's own text uses one font and no shaping. Qt, which PsychoPy installs, finds a font for
each script, joins and reorders letters, and knows where lines may break.
"""

import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

from PIL import Image
from PyQt6.QtCore import QLoggingCategory, QRectF, Qt
from PyQt6.QtGui import (
    QColor,
    QFont,
    QGuiApplication,
    QImage,
    QPainter,
    QTextLayout,
    QTextOption,
)

from gazerig.session.errors import GazerigError

Colour = tuple[int, int, int]


@cache
def start() -> Any:
    """Qt needs an application for its fonts. It opens no window."""
    QLoggingCategory.setFilterRules("qt.text.font.db=false")  # A line for each font passed over.
    offscreen = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QGuiApplication.instance() or QGuiApplication(["gazerig", *offscreen])


def check_glyphs(texts: Iterable[tuple[str, str]]) -> None:
    """Refuse any of the (name, text) pairs that no installed font can show."""
    for name, text in texts:
        layout = QTextLayout(" ".join(text.split()), _font(20))
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        # Where no font can shape a script, Qt draws boxes with a font that has no name.
        if any(
            0 in it.glyphIndexes() or not it.rawFont().familyName() for it in layout.glyphRuns()
        ):
            raise GazerigError(
                f"No installed font can show the protocol's text `{name}`. Install a font for "
                "its language, such as Noto."
            )


def lettered(
    text: str, size_px: int, room_px: tuple[int, int], ink: Colour, paper: Colour
) -> Image.Image:
    """`text`, centred and wrapped, in letters made smaller if it would not fit `room_px`."""
    width, height = room_px
    option = QTextOption(Qt.AlignmentFlag.AlignHCenter)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTextDirection(Qt.LayoutDirection.LayoutDirectionAuto)
    start()
    image = QImage(width, height, QImage.Format.Format_RGB888)
    image.fill(QColor(*paper))
    painter, room = QPainter(image), QRectF(0, 0, width, height)
    painter.setPen(QColor(*ink))
    for size in range(size_px, 3, -2):
        painter.setFont(_font(size))
        used = painter.boundingRect(room, text or " ", option).toAlignedRect()
        if used.height() <= height:
            break
    painter.drawText(room, text, option)
    painter.end()
    image = image.copy(used.adjusted(-2, 0, 2, 0).intersected(image.rect()))
    pixels: Any = image.constBits()
    data, shape = pixels.asstring(image.sizeInBytes()), (image.width(), image.height())
    return Image.frombytes("RGB", shape, data, "raw", "RGB", image.bytesPerLine())


def _font(size_px: int) -> QFont:
    start()
    font = QFont()
    font.setFamilies(["Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"])
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    font.setPixelSize(size_px)
    return font
