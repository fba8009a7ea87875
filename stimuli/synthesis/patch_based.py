"""Patch-based sampling (Liang, Liu, Xu, Guo and Shum, 2001)."""

from __future__ import annotations

import numpy as np

from gazerig.stimuli.synthesis.canvas import Canvas, choose


def patch_based(
    canvas: Canvas, block_px: int, rng: np.random.Generator, *, tolerance: float = 0.2
) -> None:
    """Fill the canvas with patches whose border zones, a sixth wide, are feathered together.

    Each patch is drawn at random from those whose RMS distance from the border zone exceeds the
    least by at most `tolerance` times the zone's own RMS. That RMS is taken about the zone's mean
    colour: from black, every patch of a pale texture would pass.
    """
    overlap = max(block_px // 6, 2)
    for window in canvas.blocks(block_px, overlap):
        distance = np.sqrt(canvas.mismatch(window))
        zone = canvas.colour[window][canvas.filled[window]]
        contrast = np.sqrt(zone.var(axis=0).mean()) if len(zone) else 0
        corner = choose(distance <= distance.min() + tolerance * contrast, rng)
        down, across = (
            np.minimum(
                np.arange(1, 1 + span.stop - span.start) / (overlap + 1) + (not span.start), 1
            )
            for span in window
        )
        canvas.paste(window, corner, np.outer(down, across))
