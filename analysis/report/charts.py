"""Figures that appear in the report and also as files in `figures/`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from matplotlib.figure import Figure
from PIL import Image

from gazerig.analysis.heatmaps import png
from gazerig.analysis.report import page
from gazerig.analysis.wording import SIMULATED

WIDTH_IN = 11.1
"""The page's text width, at the 96 px an inch with which browsers show SVG."""


@dataclass(frozen=True)
class Figures:
    """Saves a figure, marked if its data is simulated, and returns its block for the page."""

    place: Callable[[str], Path]
    simulated: bool

    def chart(self, name: str, chart: Figure, caption: str) -> Markup:
        if self.simulated:
            chart.text(0.999, 0.995, SIMULATED, ha="right", va="top", size=7, color=page.AMBER)
        data = page.svg(chart)
        self.place(f"figures/{name}.svg").write_bytes(data)
        return page.figure(data, caption)

    def picture(self, name: str, picture: Image.Image, caption: str) -> Markup:
        self.place(f"figures/{name}.png").write_bytes(png(picture, simulated=self.simulated))
        return page.image(picture, caption, width_px=1920)


def shorten(text: str, length: int = 24) -> str:
    """A name that fits beside an axis."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= length else text[: length - 1] + "…"
