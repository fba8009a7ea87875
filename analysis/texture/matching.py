"""Equation 4.1: how badly each patch of a synthesis's edges matches the best place in the input."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from gazerig.analysis.texture.grid import STEP_PX
from gazerig.session.progress import progress

_WORD_BITS = 64
_SLOW_PIXEL_PAIRS = 2**37  # some seconds of work


def match_patches(
    input_edges: np.ndarray,
    synthesis_edges: np.ndarray,
    patch_px: tuple[int, int],
    *,
    min_overlap: float = 0.0,
) -> np.ndarray:
    """The raw structural error of two edge pictures, from 0 to 1, on the 10 px grid.

    Entry [i, j] belongs to the patch of `patch_px` (height, width) centred on the synthesis's pixel
    [10 i, 10 j]; a patch of size n starts n // 2 pixels before its centre. It is compared with the
    patch around every pixel of the input. The error is the least share of differing pixels, among
    the pixels that lie inside both pictures.

    `min_overlap` leaves out the places where those pixels are less than this share of the patch's
    part inside the synthesis; the thesis leaves out none. A patch with no place left gets inf.
    """
    height, width = patch_px
    source = _pack_columns(input_edges, height, step=1)
    target = _pack_columns(synthesis_edges, height, step=STEP_PX)
    centres = np.arange(0, synthesis_edges.shape[1], STEP_PX)
    starts = np.maximum(centres - width // 2, 0)
    ends = np.minimum(centres - width // 2 + width, synthesis_edges.shape[1])
    shifts = np.arange(input_edges.shape[1]) - centres[:, None]
    shared_widths = np.minimum(ends[:, None] + shifts, input_edges.shape[1]) - np.maximum(
        starts[:, None] + shifts, 0
    )

    def match_row(columns: np.ndarray, inside: np.ndarray) -> np.ndarray:
        needed = min_overlap * int(np.bitwise_count(inside).sum()) * (ends - starts)
        spans = centres, starts, ends, shared_widths.astype(np.float64)
        return _match_row(*source, columns, inside, *spans, needed)

    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        rows: Iterable[np.ndarray] = pool.map(match_row, *target)
        if input_edges.size * synthesis_edges.size > _SLOW_PIXEL_PAIRS:
            rows = progress(rows, "Matching", total=len(target[0]))
        return np.array(list(rows))


def _pack_columns(edges: np.ndarray, height: int, *, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Each patch-high column as bits, [centre row, word, column], and which bits are inside."""
    words = -(-height // _WORD_BITS)
    with_inside = np.column_stack([edges.astype(bool), np.ones(len(edges), bool)])
    padded = np.pad(with_inside, ((height // 2, height - height // 2 - 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, height, axis=0)[::step]
    packed = np.zeros((*windows.shape[:2], words * 8), np.uint8)
    packed[..., : -(-height // 8)] = np.packbits(windows, axis=-1)
    bits = packed.view(np.uint64).transpose(0, 2, 1)
    return bits[..., :-1].copy(), bits[..., -1].copy()


def _population_count(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


_count_bits: Any = intrinsic(_population_count)  # Numba has no np.bitwise_count


@numba.njit(cache=True, nogil=True)
def _match_row(
    source: np.ndarray,
    source_inside: np.ndarray,
    target: np.ndarray,
    target_inside: np.ndarray,
    centres: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    shared_widths: np.ndarray,
    needed_areas: np.ndarray,
) -> np.ndarray:
    """One row of the grid against every row of the input.

    Neighbouring patches overlap, so differences are summed once along the row, for each horizontal
    shift; a patch's count is that running sum at its end less the sum at its start.
    """
    rows, words, source_width = source.shape
    target_width, patches = target.shape[1], len(centres)
    running = np.empty(target_width + source_width, np.int64)
    at_start = np.empty((patches, source_width), np.int64)
    least = np.full((patches, source_width), np.inf)
    masked = np.empty((words, source_width), np.uint64)
    for row in range(rows):
        shared_height = 0
        for word in range(words):
            inside = source_inside[row, word] & target_inside[word]
            shared_height += _count_bits(inside)
            for x in range(source_width):
                masked[word, x] = source[row, word, x] & inside
        per_row = 1.0 / shared_height
        for x in range(len(running)):
            running[x] = 0
        opened = closed = 0
        for column in range(target_width):
            while opened < patches and starts[opened] == column:
                sums, before = running[target_width - centres[opened] :], at_start[opened]
                for x in range(source_width):
                    before[x] = sums[x]
                opened += 1
            sums = running[target_width - column :]
            for word in range(words):
                bits = target[word, column] & source_inside[row, word]
                others = masked[word]
                for x in range(source_width):
                    sums[x] += _count_bits(bits ^ others[x])
            while closed < patches and ends[closed] == column + 1:
                sums, before = running[target_width - centres[closed] :], at_start[closed]
                best, widths, needed = least[closed], shared_widths[closed], needed_areas[closed]
                for x in range(source_width):
                    error = np.int32(sums[x] - before[x]) * per_row
                    allowed = widths[x] * shared_height >= needed
                    best[x] = error if allowed & (error < best[x]) else best[x]
                closed += 1
    errors = np.full(patches, np.inf)
    for patch in range(patches):
        for x in range(source_width):
            errors[patch] = min(errors[patch], least[patch, x] / shared_widths[patch, x])
    return errors
