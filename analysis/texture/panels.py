"""Pictures of maps over textures. Pillow draws them: matplotlib would double the commands' time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from gazerig.analysis.texture.grid import CELL_PX, STEP_PX, gradients

if TYPE_CHECKING:
    from gazerig.analysis.texture.error import StructuralError

_PANEL_PX, _MARGIN_PX, _TITLE_PX = 400, 12, 26
_FAINTEST_PEAK = 0.1  # so that a near-perfect synthesis's noise is not stretched to white


def error_sheet(result: StructuralError) -> Image.Image:
    """The thesis's figure 4.2: the pictures, their edges, the error and its gradients."""
    shape = result.synthesis.shape
    peak = max(result.error.max(), _FAINTEST_PEAK)
    along_x, along_y = gradients(result.error)
    steep = max(np.abs([along_x, along_y]).max(), _FAINTEST_PEAK / 4)
    level = _spread(result.error / peak, shape, STEP_PX, 0)

    def signed(values: np.ndarray) -> Image.Image:
        grey = _spread(0.5 + values / (2 * steep), shape, STEP_PX, STEP_PX / 2)
        return ImageOps.colorize(grey, "#2166ac", "#b2182b", "white")

    panels = {
        "(a) Input": Image.fromarray(result.input),
        "(a) Synthesis": Image.fromarray(result.synthesis),
        f"(c) Structural error: black 0, white {peak:.2f}": level,
        "(c) The error over the synthesis": _overlay(result.synthesis, level),
        f"(b) Input's edges; tile {result.settings.tile_px} px": Image.fromarray(
            result.input_edges
        ),
        "(b) Synthesis's edges": Image.fromarray(result.synthesis_edges),
        f"(d) Gradient along x: blue -{steep:.2f}, red +{steep:.2f}": signed(along_x),
        "(d) Gradient along y": signed(along_y),
    }
    return sheet(panels, columns=4)


def cell_overlay(picture: np.ndarray, cells: np.ndarray) -> Image.Image:
    """A map of 20 px cells as heat over its picture, brightest at its peak."""
    level = np.maximum(cells, 0) / max(cells.max(), 1e-12)
    return _overlay(picture, _spread(level, picture.shape, CELL_PX, CELL_PX / 2))


def sheet(panels: dict[str, Image.Image], *, columns: int) -> Image.Image:
    """Titled pictures in rows, all at one scale."""
    scale = _PANEL_PX / max(max(panel.size) for panel in panels.values())
    across = _PANEL_PX + _MARGIN_PX
    down = round(scale * max(panel.height for panel in panels.values())) + _TITLE_PX + _MARGIN_PX
    rows = -(-len(panels) // columns)
    page = Image.new("RGB", (columns * across + _MARGIN_PX, rows * down + _MARGIN_PX), "#f2f4f6")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(15)
    for place, (title, panel) in enumerate(panels.items()):
        left, top = _MARGIN_PX + place % columns * across, _MARGIN_PX + place // columns * down
        pen.text((left, top + 2), title, fill="black", font=font)
        size = max(round(panel.width * scale), 1), max(round(panel.height * scale), 1)
        page.paste(panel.convert("RGB").resize(size), (left, top + _TITLE_PX))
    return page


def grid_to_pixels(
    values: np.ndarray, shape: tuple[int, ...], step_px: float, first_px: float
) -> np.ndarray:
    """Interpolate a grid whose points are `step_px` apart, from `first_px`, to every pixel."""
    for axis in (0, 1):
        last = values.shape[axis] - 1
        at = np.clip((np.arange(shape[axis]) + 0.5 - first_px) / step_px, 0, last)
        before, share = at.astype(int), np.expand_dims(at % 1, 1 - axis)
        after = np.minimum(before + 1, last)
        values = values.take(before, axis) * (1 - share) + values.take(after, axis) * share
    return values


def _spread(
    level: np.ndarray, shape: tuple[int, ...], step_px: float, first_px: float
) -> Image.Image:
    pixels = grid_to_pixels(level, shape, step_px, first_px)
    return Image.fromarray(np.rint(255 * pixels).astype(np.uint8))


def _overlay(picture: np.ndarray, level: Image.Image) -> Image.Image:
    dimmed = Image.fromarray(picture).convert("L").point(lambda v: 0.6 * v).convert("RGB")
    heat = ImageOps.colorize(level, "#500050", "#fff060", "#ff3010")
    return Image.composite(heat, dimmed, level.point(lambda v: min(1.5 * v, 190)))
