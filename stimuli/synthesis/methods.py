"""One texture by one method."""

from __future__ import annotations

import numpy as np

from gazerig.session.errors import GazerigError
from gazerig.stimuli.lattice import find_lattice, tile_size
from gazerig.stimuli.synthesis.canvas import Canvas
from gazerig.stimuli.synthesis.graph_cut import graph_cut
from gazerig.stimuli.synthesis.near_regular import near_regular
from gazerig.stimuli.synthesis.patch_based import patch_based
from gazerig.stimuli.synthesis.quilting import quilting

METHODS = ("graph-cut", "quilting", "patch-based", "near-regular")
MIN_INPUT_PX = 32
MAX_INPUT_PX = 1024
MAX_PX = 2048
MIN_BLOCK_PX = 8


def synthesize(
    picture: np.ndarray,
    method: str,
    *,
    size_px: int = 512,
    block_px: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Grow a uint8 RGB texture into a square one of `size_px` by one of `METHODS`.

    `block_px` is the side of the pieces copied. By default it is the texture's tile size, kept
    between 3/16 and 3/8 of the input's side. Smaller blocks break the structure more often.
    """
    if picture.dtype != np.uint8 or picture.shape[2:] != (3,):
        raise GazerigError("The texture must be a uint8 RGB array, as load_picture returns.")
    for side in picture.shape[:2]:
        check_options([method], side, size_px, block_px, seed)
    return grow(picture, method, size_px, block_px, np.random.default_rng(seed)).picture()


def check_options(
    methods: list[str], input_px: int, size_px: int, block_px: int | None, seed: int
) -> None:
    if not methods or not set(methods) <= set(METHODS):
        unknown = next((name for name in methods if name not in METHODS), "")
        raise GazerigError(f"There is no method {unknown!r}. Choose from {', '.join(METHODS)}.")
    for what, pixels, most in (("input", input_px, MAX_INPUT_PX), ("synthesis", size_px, MAX_PX)):
        if not MIN_INPUT_PX <= pixels <= most:
            raise GazerigError(f"The {what} is {pixels} px wide. Use {MIN_INPUT_PX} to {most} px.")
    if block_px is not None and not MIN_BLOCK_PX <= block_px <= input_px // 2:
        raise GazerigError(
            f"Blocks of {block_px} px do not suit an input of {input_px} px. "
            f"Use {MIN_BLOCK_PX} to {input_px // 2} px."
        )
    if seed < 0:
        raise GazerigError(f"The seed is {seed}. Use 0 or more.")


def grow(
    picture: np.ndarray, method: str, size_px: int, block_px: int | None, rng: np.random.Generator
) -> Canvas:
    """Like `synthesize`, but return the canvas, which also knows where each pixel came from."""
    canvas, side = Canvas(picture, size_px), min(picture.shape[:2])
    lattice = find_lattice(picture) if method == "near-regular" else None
    tile = block_px or (lattice.tile_px if lattice else tile_size(picture))
    block = block_px or int(np.clip(tile, max(side * 3 // 16, MIN_BLOCK_PX), side * 3 // 8))
    if method == "near-regular":
        # An irregular texture is tiled all the same, on a square grid, as the method requires.
        basis = lattice.basis if lattice else np.eye(2) * tile
        near_regular(canvas, block * 4 // 3, rng, basis=basis)
    elif method == "graph-cut":
        graph_cut(canvas, block, rng)
    elif method == "quilting":
        quilting(canvas, block, rng)
    else:
        patch_based(canvas, block, rng)
    return canvas
