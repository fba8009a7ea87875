"""Four cameras around a model's equator, and the pictures they take."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from gazerig.session.errors import GazerigError
from gazerig.stimuli.render.model import OPAQUE, Model
from gazerig.stimuli.render.raster import LINEAR, SAMPLES, draw_points, draw_triangles, shade

VIEWS_DEG = (0, 90, 180, 270)
MAX_SIDE_PX = 8192
# Rows of pixels drawn at a time: the samples of a band fit the processor's cache.
_BAND_PX = 24
# The lights travel with the camera (x right, y up, z towards it), so all views are lit alike.
_KEY, _FILL = np.array([-0.54, 0.58, 0.61]), np.array([0.8, -0.1, 0.59])
_LIGHTS = np.array([(0, 0, 1), _KEY + np.array([0, 0, 1]), _KEY, _FILL])
_LIGHTS /= np.linalg.norm(_LIGHTS, axis=1, keepdims=True)


@dataclass(frozen=True, kw_only=True)
class Framing:
    """How the four views are taken.

    `fill` is the share of the picture's width or height that the model reaches in its largest view,
    which sets the one distance; above 1 crops it. `fov_deg` is the vertical field of view.
    `azimuth_deg` turns all four cameras anticlockwise, seen from above. `background` is a grey.
    """

    size_px: tuple[int, int] = (1920, 1080)
    fill: float = 0.9
    fov_deg: float = 30.0
    azimuth_deg: float = 0.0
    background: int = 128

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("width", self.size_px[0], 16, MAX_SIDE_PX),
            ("height", self.size_px[1], 16, MAX_SIDE_PX),
            ("fill", self.fill, 0.05, 4),
            ("field of view", self.fov_deg, 1, 120),
            ("azimuth", self.azimuth_deg, -360, 360),
            ("background", self.background, 0, 255),
        ):
            if not low <= value <= high:
                raise GazerigError(f"The {name} is {value:g}. Give a value from {low} to {high}.")

    @property
    def focal_px(self) -> float:
        return self.size_px[1] / 2 / math.tan(math.radians(self.fov_deg) / 2)

    def turn(self, view_deg: float) -> np.ndarray:
        """The rotation from the model's axes to those of one camera."""
        angle = math.radians(view_deg + self.azimuth_deg)
        sin, cos = math.sin(angle), math.cos(angle)
        return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def camera_distance(model: Model, framing: Framing) -> float:
    """The least distance from the model's centre at which all four views keep within `fill`."""
    x, y, z = abs(framing.turn(0) @ model.positions.T) + model.radii
    width, height = (2 * framing.focal_px / (framing.fill * side) for side in framing.size_px)
    sideways, depth = np.maximum(z + x * width, x + z * width), np.maximum(x, z)
    # However close the framing, the camera stays outside the model.
    return float(max(sideways.max(), (depth + y * height).max(), depth.max() + 0.05))


def render_view(
    model: Model, framing: Framing, distance: float, view_deg: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return one view as uint8 RGB, and its mask: true for every pixel that the model touches."""
    (width, height), turn = framing.size_px, framing.turn(view_deg)
    focal = framing.focal_px * SAMPLES
    x, y, z = turn @ model.positions.T
    near = 1 / (distance - z)
    x = (width * SAMPLES - 1) / 2 + focal * near * x
    y = (height * SAMPLES - 1) / 2 - focal * near * y
    reach = focal * near * model.radii + 1
    # Only the columns that the model spans are drawn.
    left, right = np.clip(
        [(x - reach).min() // SAMPLES, (x + reach).max() // SAMPLES + 1], 0, width
    ).astype(int)
    screen = np.column_stack([x - left * SAMPLES, y, near])
    first, last = (
        ((y + sign * reach) // (_BAND_PX * SAMPLES)).clip(-1, 999).astype(np.int16)
        for sign in (-1, 1)
    )
    first = np.minimum.reduce([first[corner] for corner in model.faces.T])
    last = np.maximum.reduce([last[corner] for corner in model.faces.T])
    is_point = model.radii[model.faces[:, 0]] > 0

    picture = np.full((height, width, 3), framing.background, np.uint8)
    mask = np.zeros((height, width), bool)
    seen = np.full((_BAND_PX * SAMPLES, (right - left) * SAMPLES), -1, np.int32)
    lights, ground = _LIGHTS @ turn, float(LINEAR[framing.background])
    cutoffs = None if (model.cutoffs == OPAQUE).all() else model.cutoffs
    for band in range(max(first.min(), 0), min(last.max() + 1, math.ceil(height / _BAND_PX))):
        chosen, top = np.flatnonzero((first <= band) & (band <= last)), band * _BAND_PX * SAMPLES
        chosen = chosen.astype(np.uint32)
        nearness, points = np.zeros(seen.shape, np.float32), is_point[chosen]
        if not points.all():
            draw_triangles(model, screen, chosen[~points], top, cutoffs, nearness, seen)
        if points.any():
            draw_points(model, screen, chosen[points], top, focal, nearness, seen)
        window = np.s_[band * _BAND_PX : (band + 1) * _BAND_PX, left:right]
        # Contiguous copies keep to one compiled version of `shade`.
        colours, covered = picture[window].copy(), mask[window].copy()
        shade(model, screen, lights, ground, top, seen, colours, covered)
        picture[window], mask[window] = colours, covered
    return picture, mask
