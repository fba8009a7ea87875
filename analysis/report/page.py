"""The one way to write a `report.html`: a single file that works offline.

A page is a list of `Section`s, and a section a list of blocks. A plain string is a paragraph;
the functions here make the other blocks. All text is escaped.

    write_report(out / "report.html", title="Scores", simulated=False, sections=[
        Section("Results", ["What this shows.", table(frame), figure(chart, "Caption.")]),
    ])
"""

import base64
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from PIL import Image

from gazerig.session.atomic import atomic_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, RED, GREY, AMBER = "#2563a8", "#c8372d", "#8a94a0", "#c77c02"
MAX_ROWS = 1000

_CHART_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#5b6673",
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gazerig",
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Section:
    """A titled part of a page, listed in its menu. Empty blocks are skipped."""

    title: str
    blocks: Sequence[str]

    @property
    def anchor(self) -> str:
        return re.sub(r"\W+", "-", self.title.lower())


def write_report(
    path: Path,
    *,
    title: str,
    sections: Sequence[Section],
    simulated: bool,
    subtitle: str = "",
) -> None:
    """Write the page atomically. `simulated` puts a banner on it that stays in view."""
    stream = (
        templates()
        .get_template("page.html")
        .stream(
            title=title,
            subtitle=subtitle,
            sections=sections,
            simulated=simulated,
            version=version("gazerig"),
        )
    )
    with atomic_file(path) as partial:
        stream.dump(str(partial), encoding="utf-8")


def heading(text: str) -> Markup:
    """A heading inside a section."""
    return Markup("<h3>{}</h3>").format(text)


def note(text: str) -> Markup:
    """A highlighted paragraph, for what the reader must not miss."""
    return Markup('<p class="note">{}</p>').format(text)


def bullets(items: Iterable[str]) -> Markup:
    """An unordered list."""
    return _block("bullets", list(items))


def facts(values: Mapping[str, object]) -> Markup:
    """A row of headline figures: label to value."""
    return _block("facts", values)


def folded(summary: str, *blocks: str) -> Markup:
    """Blocks that stay hidden until the reader opens them."""
    return _block("folded", summary, blocks)


def table(
    frame: pd.DataFrame,
    caption: str = "",
    *,
    digits: int | Mapping[str, int] = 2,
    marked: Iterable[bool] = (),
) -> Markup:
    """A table that sorts by any column, with the `marked` rows tinted.

    Floats get `digits` decimals. A mapping gives them by column, and 2 to the columns it omits.
    """
    places = [digits if isinstance(digits, int) else digits.get(name, 2) for name in frame]
    if len(frame) > MAX_ROWS:
        caption += f" The first {MAX_ROWS:,} of {len(frame):,} rows are shown."
    numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
    rows = [list(map(_cell, row, places)) for row in frame.head(MAX_ROWS).itertuples(index=False)]
    return _block("table", list(frame.columns), numeric, rows, caption, list(marked))


def figure(chart: "Figure | bytes", caption: str = "") -> Markup:
    """A matplotlib figure, or the bytes that `svg` made of one, shown as a vector picture."""
    data = chart if isinstance(chart, bytes) else svg(chart)
    return _block("figure", data_uri(data, "image/svg+xml"), caption)


def image(pixels: "np.ndarray | Image.Image", caption: str = "", *, width_px: int = 1400) -> Markup:
    """A uint8 picture, reduced to at most `width_px`."""
    return _block("figure", _jpeg_uri(pixels, width_px), caption)


def gallery(
    items: Iterable[tuple["np.ndarray | Image.Image", str]], *, width_px: int = 480
) -> Markup:
    """A grid of (uint8 picture, caption). Each picture is reduced as it arrives."""
    return _block("gallery", [(_jpeg_uri(pixels, width_px), text) for pixels, text in items])


@contextmanager
def chart_style() -> Iterator[None]:
    """Draw figures inside this (it is also a decorator) for the reports' common look."""
    import matplotlib

    with matplotlib.rc_context(_CHART_STYLE), warnings.catch_warnings():
        # Text stays text in the SVG, so the browser's fonts draw what matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def svg(chart: "Figure") -> bytes:
    """A figure as SVG. The same figure always gives the same bytes."""
    buffer = io.BytesIO()
    with chart_style():
        chart.savefig(buffer, format="svg", metadata={"Date": None, "Creator": "gazerig"})
    return buffer.getvalue()


def data_uri(data: bytes, media_type: str) -> Markup:
    """Bytes as an address that a page can hold."""
    return Markup(f"data:{media_type};base64,{base64.b64encode(data).decode()}")


@cache
def templates() -> Environment:
    """The Jinja environment of this folder's templates."""
    return Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _block(macro: str, *arguments: Any) -> Markup:
    return getattr(templates().get_template("blocks.html").module, macro)(*arguments)


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if pd.isna(value):
        return "–"
    if isinstance(value, float | np.floating):
        return f"{value:.{digits}f}"
    return value if isinstance(value, str) else str(value)


def _jpeg_uri(pixels: "np.ndarray | Image.Image", width_px: int) -> Markup:
    picture = (Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels).convert("RGB")
    picture.thumbnail((width_px, 4 * width_px))
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return data_uri(buffer.getvalue(), "image/jpeg")
