"""Draw on a PsychoPy window in our coordinates: pixels from the top left, y down."""

from functools import lru_cache
from typing import Any

from PIL import Image
from psychopy import visual

from gazerig.experiment.display.lettering import Colour, lettered

# Named in full for every stimulus, because SR Research's graphics change the window's own.
_STYLE = {"units": "pix", "autoLog": False}


class Canvas:
    """Stimuli are costly to make, so each is made once and reused."""

    def __init__(self, window: Any, size_px: tuple[int, int], zoom: float, paper: Colour):
        self.window, self.zoom, self.paper = window, zoom, paper
        self.width, self.height = size_px
        self.ink: Colour = (0, 0, 0) if sum(paper) > 300 else (235, 235, 235)
        self._text = lru_cache(64)(self._make_text)
        self._shape = lru_cache(256)(self._make_shape)

    def image(self, image: Image.Image, left: float, top: float) -> Any:
        """A stimulus whose pixels fall on the screen's, with its top left at whole pixels."""
        return visual.ImageStim(
            self.window,
            image,
            pos=self._place(round(left) + image.width / 2, round(top) + image.height / 2),
            size=(image.width * self.zoom, image.height * self.zoom),
            interpolate=self.zoom != 1,
            **_STYLE,
        )

    def text(
        self,
        text: str,
        x: float,
        y: float,
        *,
        size: float = 1.0,
        room: tuple[float, float] = (0.8, 0.7),
        ink: Colour | None = None,
        paper: Colour | None = None,
    ) -> None:
        """Text centred on (x, y). `size` is relative to body text, `room` to the screen."""
        if text:
            self._text(text, x, y, size, room, ink or self.ink, paper or self.paper).draw()

    def disc(
        self, x: float, y: float, radius: float, fill: Colour | None, line: Colour | None = None
    ) -> None:
        self._draw(self._shape("circle", round(2 * radius), round(2 * radius), fill, line), x, y)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: Colour | None,
        line: Colour | None = None,
    ) -> None:
        self._draw(self._shape("rectangle", round(width), round(height), fill, line), x, y)

    def _draw(self, shape: Any, x: float, y: float) -> None:
        shape.pos = self._place(x, y)
        shape.draw()

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.width / 2) * self.zoom, (self.height / 2 - y) * self.zoom

    def _make_text(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        room: tuple[float, float],
        ink: Colour,
        paper: Colour,
    ) -> Any:
        room_px = round(room[0] * self.width), round(room[1] * self.height)
        body_px = min(self.height / 32, self.width / 48)
        image = lettered(text, max(8, round(size * body_px)), room_px, ink, paper)
        return self.image(image, x - image.width / 2, y - image.height / 2)

    def _make_shape(
        self, kind: str, width: int, height: int, fill: Colour | None, line: Colour | None
    ) -> Any:
        shape = visual.Circle if kind == "circle" else visual.Rect
        options = {"edges": 48} if kind == "circle" else {}
        return shape(
            self.window,
            size=(width * self.zoom, height * self.zoom),
            colorSpace="rgb255",
            fillColor=fill,
            lineColor=line,
            lineWidth=3,
            **options,
            **_STYLE,
        )
