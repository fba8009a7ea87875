"""Structural error of a synthesis against its input texture (section 4.1)."""

import json
import logging
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazerig.analysis.texture.blank import blank_share
from gazerig.analysis.texture.edges import choose_settings, find_edges
from gazerig.analysis.texture.matching import match_patches
from gazerig.analysis.texture.panels import error_sheet
from gazerig.analysis.texture.settings import EdgeSettings
from gazerig.session.errors import GazerigError
from gazerig.stimuli.ownership import own_files
from gazerig.stimuli.pictures import load_picture

MIN_SIDE_PX = 8
MAX_PIXEL_PAIRS = 2**42
"""Work grows with the input's pixels times the synthesis's: this is 1024 px against 2048 px."""

Picture = np.ndarray | Path | str
logger = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class StructuralError:
    """`error[i, j]` is the raw error, 0 to 1, around the synthesis's pixel x = 10 j, y = 10 i.

    `blank` is the share of the synthesis that lacks its input's edges, which the error misses.
    """

    error: np.ndarray
    settings: EdgeSettings
    input: np.ndarray
    synthesis: np.ndarray
    input_edges: np.ndarray
    synthesis_edges: np.ndarray
    blank: float

    @property
    def irregularity(self) -> float:
        """The mean error of one half of the input against the other: a flawless synthesis's."""
        edges, tile = self.input_edges, self.settings.tile_px
        assert tile is not None
        halves = (np.array_split(edges, 2, axis) for axis in (0, 1))
        return float(np.mean([match_patches(a, b, (tile, tile)).mean() for a, b in halves]))

    def __repr__(self) -> str:
        rows, columns = self.error.shape
        return (
            f"<StructuralError {rows}x{columns}: mean {self.error.mean():.4f}, "
            f"peak {self.error.max():.4f}, tile {self.settings.tile_px} px>"
        )


def structural_error(
    input_texture: Picture, synthesis: Picture, *, settings: EdgeSettings | None = None
) -> StructuralError:
    """Compare a synthesis's edges with its input's, patch by patch (equation 4.1).

    Each picture is a file, or a uint8 array of RGB or grey. What `settings` leaves open is chosen
    from the input, and the result's `settings` says how.
    """
    source, target = _picture(input_texture), _picture(synthesis)
    if source[..., 0].size * target[..., 0].size > MAX_PIXEL_PAIRS:
        raise GazerigError(
            f"{_name(input_texture)} and {_name(synthesis)} are too large to compare: the limit is "
            "a 1024 px input with a 2048 px synthesis. Scale both down by the same factor."
        )
    if source.size > target.size:
        logger.warning("The input, %s, is larger than its synthesis.", _name(input_texture))
    chosen = choose_settings(source, settings or EdgeSettings())
    edges = find_edges(source, chosen), find_edges(target, chosen)
    if not edges[0].any():
        logger.warning(
            "No edges were found in %s, so the error only shows where the synthesis has some. "
            "If the input is not plain, lower high_threshold.",
            _name(input_texture),
        )
    assert chosen.tile_px is not None
    error = match_patches(*edges, (chosen.tile_px, chosen.tile_px), min_overlap=chosen.min_overlap)
    if not np.isfinite(error).all():
        raise GazerigError(
            f"{_name(input_texture)} is too small to hold {chosen.min_overlap:.0%} of a "
            f"{chosen.tile_px} px tile. Lower tile_px or min_overlap."
        )
    if blank := blank_share(*edges, chosen.tile_px):
        logger.warning(
            "About %s of %s lacks its input's edges: it is plain, blurred or faint. Structural "
            "error cannot see that, and is too low there.",
            f"{blank:.0%}",
            _name(synthesis),
        )
    return StructuralError(error, chosen, source, target, *edges, blank)


def write_structural_error(
    input_texture: Picture,
    synthesis: Picture,
    *,
    out: Path | str,
    settings: EdgeSettings | None = None,
) -> StructuralError:
    """`structural_error`, written to `out` as error.npy, error.png and the settings, error.json."""
    with own_files(out, "texture error") as stage:
        result = structural_error(input_texture, synthesis, settings=settings)
        np.save(stage / "error.npy", result.error)
        error_sheet(result).save(stage / "error.png", compress_level=1, compress_type=zlib.Z_RLE)
        summary = {"mean": result.error.mean(), "peak": result.error.max(), "blank": result.blank}
        text = json.dumps(summary | {"settings": result.settings.model_dump()}, indent=2)
        (stage / "error.json").write_text(text, encoding="utf-8")
    return result


def _picture(picture: Picture) -> np.ndarray:
    pixels = picture if isinstance(picture, np.ndarray) else load_picture(picture)
    if pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
        raise GazerigError(
            f"A picture must be uint8 RGB or grey, not {pixels.dtype} of shape {pixels.shape}."
        )
    if min(pixels.shape[:2]) < MIN_SIDE_PX:
        raise GazerigError(f"{_name(picture)} is under {MIN_SIDE_PX} px wide or high. Use more.")
    return pixels


def _name(picture: Picture) -> str:
    if isinstance(picture, np.ndarray):
        return f"the {picture.shape[1]}x{picture.shape[0]} picture"
    return str(picture)
