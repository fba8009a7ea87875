"""Equation 4.1's blind spot: a patch with no edges finds a match with none, and has no error."""

import numpy as np

# Syntheses by the four methods stay well above both shares.
_LEAST_OVERALL, _LEAST_IN_A_WINDOW = 0.75, 0.5
_WINDOW_TILES = 2


def blank_share(input_edges: np.ndarray, synthesis_edges: np.ndarray, tile_px: int) -> float:
    """How much of a synthesis, 0 to 1, lacks the edges that its input has; 0 for any usual one.

    This is the share covered by large windows far emptier than the input's emptiest, or, if it is
    more, a marked shortfall of edges over the whole picture.
    """
    if not input_edges.any():
        return 0.0
    side = min(input_edges.shape)
    window = min(max(_WINDOW_TILES * tile_px, side // 3), side // 2, min(synthesis_edges.shape))
    emptiest = _window_counts(input_edges, window).min()
    bare = _window_counts(synthesis_edges, window) < _LEAST_IN_A_WINDOW * emptiest
    covered = _window_counts(np.pad(bare, window - 1), window) > 0
    overall = synthesis_edges.mean() / input_edges.mean()
    return float(max(covered.mean(), 1 - overall if overall < _LEAST_OVERALL else 0))


def _window_counts(mask: np.ndarray, side: int) -> np.ndarray:
    """The true pixels in each square window that lies wholly inside `mask`."""
    sums = np.pad(mask.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    return sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]
