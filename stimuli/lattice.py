"""Find how a texture repeats: its two lattice vectors and its tile size.

The vectors are the pair of autocorrelation peaks whose whole-number combinations best account for
the other peaks (the approach of Liu, Tsin and Lin, "The promise and perils of near-regular
texture", 2005).
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import fft, ndimage

# Larger pictures are reduced to this before the search; the vectors are scaled back.
_WORKING_PX = 512
_CANDIDATES = 7
# Mean correlation at the lattice points below which a texture counts as irregular.
_MIN_STRENGTH = 0.2
_MIN_TILE_PX = 16


@dataclass(frozen=True)
class Lattice:
    """Two shifts, (x, y) in pixels with y down, that carry a texture onto itself.

    `a` is the one nearer the horizontal and points right; `b` points down. `strength` is the mean
    correlation of the texture with its copies shifted to nearby lattice points: 1 is exact.
    """

    a: tuple[float, float]
    b: tuple[float, float]
    strength: float

    @property
    def basis(self) -> np.ndarray:
        """The vectors as the rows of a 2x2 array."""
        return np.array([self.a, self.b])

    @property
    def tile_px(self) -> int:
        """Side of a square patch that spans one repeat: the length of the longer vector."""
        return round(float(np.linalg.norm(self.basis, axis=1).max()))


def find_lattice(picture: np.ndarray) -> Lattice | None:
    """Return the lattice of an RGB or grey picture, or None if it has no regular structure.

    The picture must hold about two repeats or more in each direction. Stripes repeat in one
    direction only: their second vector runs along the stripes and is as long as the first.
    """
    surface, scale = _autocorrelation(picture)
    basis = _grid(surface)
    if basis is None:
        basis = _stripes(surface)
    if basis is None:
        return None
    strength, basis = _strength(surface, basis), basis * scale
    a, b = sorted(basis, key=lambda v: abs(v[1]) / np.hypot(*v))
    a, b = a * np.copysign(1, a[0]), b * np.copysign(1, b[1])
    return Lattice((float(a[0]), float(a[1])), (float(b[0]), float(b[1])), strength)


def tile_size(picture: np.ndarray) -> int:
    """Return the side in pixels of a patch that holds one repeat or one typical element.

    For a near-regular texture this is `Lattice.tile_px`. For an irregular one it is twice the
    distance at which the picture is least like itself. It is kept between 16 px and half the
    picture's shorter side.
    """
    lattice = find_lattice(picture)
    size = lattice.tile_px if lattice else _element_size(picture)
    return min(max(size, _MIN_TILE_PX), max(min(picture.shape[:2]) // 2, 1))


def _autocorrelation(picture: np.ndarray) -> tuple[np.ndarray, int]:
    """Correlation at each shift (zero in the middle), and the factor the picture was reduced by."""
    scale = -(-max(picture.shape[:2]) // _WORKING_PX)
    height, width = (max(n // scale, 1) for n in picture.shape[:2])
    cells = np.atleast_3d(picture)[: height * scale, : width * scale]
    colour = cells.reshape(height, -1, width, scale, cells.shape[2]).mean((1, 3), dtype=np.float32)
    colour = ndimage.gaussian_filter(colour, (0.7, 0.7, 0))
    # Edges repeat where colours don't (bricks of many shades), and colours tell apart cells whose
    # edges are alike (a chessboard). The root keeps a few strong edges from ruling the rest.
    steps = sum(np.diff(colour, axis=i, append=colour.take([-1], i)) ** 2 for i in (0, 1))
    edges = ndimage.gaussian_filter(np.sum(steps, axis=2, keepdims=True) ** 0.25, (0.8, 0.8, 0))
    reach = (int(height * 0.6), int(width * 0.6))
    padded = [
        fft.next_fast_len(n + r + 1, True) for n, r in zip((height, width), reach, strict=True)
    ]
    lags = [np.arange(-r, r + 1) for r in reach]
    overlap = np.outer(1 - abs(lags[0]) / height, 1 - abs(lags[1]) / width)
    surface = np.zeros(overlap.shape)
    for layers, weight in ((edges, 0.6), (colour, 0.4)):
        lighting = ndimage.uniform_filter(layers, (height // 2 + 1, width // 2 + 1, 1))
        power = abs(fft.rfft2(layers - lighting, padded, axes=(0, 1))) ** 2
        sums = fft.irfft2(power.sum(axis=2), padded)
        if sums[0, 0] > 1e-6 * height * width:
            surface += weight * sums[np.ix_(*lags)] / sums[0, 0] / overlap
    return surface, scale


def _at(surface: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The correlation at (x, y) shifts; NaN beyond the surface."""
    rows_columns = shifts[..., ::-1] + np.array(surface.shape) // 2
    return ndimage.map_coordinates(surface, np.moveaxis(rows_columns, -1, 0), order=1, cval=np.nan)


def _peaks(surface: np.ndarray) -> np.ndarray:
    """Shifts (x, y) of the local maxima, one of each opposite pair, to a fraction of a pixel."""
    is_peak = (surface >= ndimage.maximum_filter(surface, 5) - 1e-5) & (surface > 0.15)
    rows, columns = np.nonzero(is_peak[1:-1, 1:-1])
    rows, columns = rows + 1, columns + 1
    shifts = np.column_stack([columns, rows]) - np.array(surface.shape[::-1]) // 2
    keep = (shifts[:, 1] > 0) | ((shifts[:, 1] == 0) & (shifts[:, 0] > 0))
    peaks = shifts.astype(float)
    for axis, (dy, dx) in enumerate(((0, 1), (1, 0))):
        before, after = surface[rows - dy, columns - dx], surface[rows + dy, columns + dx]
        bend = np.maximum(2 * surface[rows, columns] - before - after, 1e-4)
        peaks[:, axis] += np.clip((after - before) / (2 * bend), -0.5, 0.5)
    return peaks[keep]


def _directions(count: int) -> np.ndarray:
    turn = np.linspace(0, np.pi, count, endpoint=False)
    return np.column_stack([np.cos(turn), np.sin(turn)])


def _summits(surface: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """The high peaks that fall away on every side, nearest first.

    Long straight lines (mortar) give ridges, whose small bumps are peaks but not lattice points.
    """
    heights = _at(surface, peaks)
    highest = np.argsort(-heights)[:1000]
    peaks, heights = peaks[highest], heights[highest]
    lines = np.linspace(-14, 14, 13)[:, None, None] * _directions(24)
    around = np.fmin.reduce(_at(surface, peaks[:, None, None] + lines), axis=1)
    drop = heights - around.max(axis=1)
    keep = (drop > max(0.3 * drop.max(initial=0), 0.03)) & (heights > heights.max(initial=0) / 2)
    return peaks[keep][np.argsort(np.hypot(*peaks[keep].T))]


def _grid(surface: np.ndarray) -> np.ndarray | None:
    peaks = _summits(surface, _peaks(surface))
    # The nearest peaks may all lie in one row, or belong to a cloth's weave and not its pattern.
    highest = peaks[_at(surface, peaks) > 0.85 * _at(surface, peaks).max(initial=0)]
    off_row = [peak for peak in peaks if _area((peak, peaks[0])) > 0.2 * (peaks[0] @ peaks[0])]
    tried = [*peaks[:_CANDIDATES], *highest[:_CANDIDATES], *off_row[:2]]
    pairs = [pair for pair in combinations(np.unique(tried, axis=0), 2) if _area(pair) > 20]
    bases = [_reduce(_fit(_reduce(np.array(pair)), peaks)) for pair in pairs]
    bases = [basis for basis in bases if _on_peaks(basis, peaks)]
    strengths = [min(_strength(surface, basis), *_at(surface, basis)) for basis in bases]
    if not bases or np.max(strengths) < _MIN_STRENGTH:
        return None
    # Every second lattice point is a lattice too, and may fit better: prefer the finest good one.
    best = int(np.argmax(strengths))
    span, bar = np.hypot(*bases[best].T).max() + 1, 0.5 * strengths[best]
    good = [best]
    for i, basis in enumerate(bases):
        steps = bases[best] @ np.linalg.inv(basis)
        miss = np.hypot(*((steps - np.rint(steps)) @ basis).T).max()
        if miss < 1 + 0.04 * span and _weakest(surface, basis, span) > bar:
            good.append(i)
    finest = min(_area(bases[i]) for i in good)
    return bases[
        max((i for i in good if _area(bases[i]) < 1.3 * finest), key=strengths.__getitem__)
    ]


def _on_peaks(basis: np.ndarray, peaks: np.ndarray) -> bool:
    """Whether most of the lattice points next to the centre are peaks."""
    points = np.array([(1, 0), (0, 1), (1, 1), (1, -1), (2, 0), (0, 2)]) @ basis
    points = points[np.hypot(*points.T) <= np.hypot(*peaks.T).max() + 1]
    both = np.concatenate([peaks, -peaks])
    miss = np.linalg.norm(points[:, None] - both, axis=2).min(axis=1)
    found = miss < 1 + 0.06 * np.hypot(*points.T)
    return len(found) >= 2 and found[:2].all() and found.mean() > 0.6


def _area(basis: np.ndarray | tuple[np.ndarray, np.ndarray]) -> float:
    return float(abs(basis[0][0] * basis[1][1] - basis[0][1] * basis[1][0]))


def _reduce(basis: np.ndarray) -> np.ndarray:
    """The two shortest vectors that span the same lattice, shorter first (Lagrange's reduction)."""
    a, b = sorted(basis, key=lambda v: v @ v)
    while abs(a @ b) > 0.501 * (a @ a):
        a, b = sorted((a, b - round(a @ b / (a @ a)) * a), key=lambda v: v @ v)
    return np.array([a, b])


def _fit(basis: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Adjust the vectors to the peaks near their lattice points, working outwards."""
    for reach in (2, 4, 8):
        steps = np.rint(peaks @ np.linalg.inv(basis))
        miss = np.hypot(*(peaks - steps @ basis).T)
        near = (miss < 1 + 0.08 * np.hypot(*basis.T).min()) & (abs(steps).max(axis=1) <= reach)
        if near.sum() >= 2 and np.linalg.matrix_rank(steps[near]) == 2:
            refined = np.linalg.lstsq(steps[near], peaks[near], rcond=None)[0]
            basis = refined if _area(refined) > 0.5 * _area(basis) else basis
    return basis


def _strength(surface: np.ndarray, basis: np.ndarray) -> float:
    """Mean correlation at the lattice points around the centre; 0 if too few can be seen."""
    steps = np.array([(i, j) for j in range(3) for i in range(-2, 3) if j or i > 0])
    values = _at(surface, steps @ basis)
    seen = values[np.isfinite(values)]
    return float(min(seen.mean(), 1)) if len(seen) >= 3 else 0.0


def _weakest(surface: np.ndarray, basis: np.ndarray, span: float) -> float:
    """The low end of the correlations at the two vectors and all lattice points within `span`."""
    steps = np.array([(i, j) for j in range(9) for i in range(-8, 9) if j or i > 0])
    points = steps @ basis
    near = (np.hypot(*points.T) <= span) | (abs(steps).sum(axis=1) == 1)
    return float(np.quantile(np.nan_to_num(_at(surface, points[near]), nan=1), 0.1))


def _stripes(surface: np.ndarray) -> np.ndarray | None:
    radii = np.arange(0, min(surface.shape) // 2, 0.25)
    directions = _directions(360)
    x, y = directions[_at(surface, radii[:, None, None] * directions).sum(axis=0).argmax()]
    profile = _at(surface, np.outer(radii, (y, -x)))
    rise = profile - np.minimum.accumulate(profile)
    crests = (profile == ndimage.maximum_filter1d(profile, 9)) & (radii < radii.max(initial=0))
    crests &= rise > max(0.8 * rise.max(initial=0), 0.3)
    if not crests.any():
        return None
    basis = radii[crests.argmax()] * np.array([[y, -x], [x, y]])
    return basis if _strength(surface, basis) > _MIN_STRENGTH else None


def _element_size(picture: np.ndarray) -> int:
    surface, scale = _autocorrelation(picture)
    radii = np.arange(min(surface.shape) // 2)
    profile = _at(surface, radii[:, None, None] * _directions(24)).mean(axis=1)
    levelled = np.flatnonzero((np.diff(profile) > -1e-3) | (profile[1:] < -0.05))
    return 2 * scale * int(levelled[0] if len(levelled) else len(radii))
