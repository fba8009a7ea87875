"""Screen geometry: pixels to millimetres to degrees."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazerig.session.errors import GazerigError

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Screen:
    """A flat screen, seen from `distance_mm` in front of its centre.

    Pixels count from the top left corner, y down, and need not be square. The centre is at
    (width_px / 2, height_px / 2).
    """

    width_px: int
    height_px: int
    width_mm: float
    height_mm: float
    distance_mm: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise GazerigError(f"The screen's {name} is {value}. Give a positive number.")

    @property
    def size_px(self) -> tuple[int, int]:
        return self.width_px, self.height_px

    @property
    def centre_px(self) -> tuple[float, float]:
        return self.width_px / 2, self.height_px / 2

    @property
    def px_per_deg(self) -> float:
        """Width in pixels of one degree at the centre."""
        return 2 * self.distance_mm * math.tan(math.radians(0.5)) * self.width_px / self.width_mm

    def to_mm(self, x_px: ArrayLike, y_px: ArrayLike) -> tuple[Floats, Floats]:
        """Millimetres right of and below the centre."""
        x, y = np.asarray(x_px, np.float64), np.asarray(y_px, np.float64)
        return (
            (x - self.width_px / 2) * (self.width_mm / self.width_px),
            (y - self.height_px / 2) * (self.height_mm / self.height_px),
        )

    def to_degrees(
        self, x_px: ArrayLike, y_px: ArrayLike, distance_mm: ArrayLike | None = None
    ) -> tuple[Floats, Floats]:
        """Fick azimuth (rightward) and elevation (downward) from the centre, in degrees.

        `distance_mm` is a measured distance; where it is absent or NaN the screen's own is used.
        """
        x, y = self.to_mm(x_px, y_px)
        distance = self._distance(distance_mm)
        slant = np.sqrt(distance * distance + x * x)  # np.hypot takes several times as long.
        return np.degrees(np.arctan2(x, distance)), np.degrees(np.arctan2(y, slant))

    def to_pixels(
        self, azimuth_deg: ArrayLike, elevation_deg: ArrayLike, distance_mm: ArrayLike | None = None
    ) -> tuple[Floats, Floats]:
        """The inverse of `to_degrees`."""
        distance = self._distance(distance_mm)
        x = distance * np.tan(np.radians(azimuth_deg))
        y = np.hypot(distance, x) * np.tan(np.radians(elevation_deg))
        return (
            x * (self.width_px / self.width_mm) + self.width_px / 2,
            y * (self.height_px / self.height_mm) + self.height_px / 2,
        )

    def angle_deg(
        self,
        x1_px: ArrayLike,
        y1_px: ArrayLike,
        x2_px: ArrayLike,
        y2_px: ArrayLike,
        distance_mm: ArrayLike | None = None,
    ) -> Floats:
        """The angle at the eye between two points on the screen."""
        (x1, y1), (x2, y2) = self.to_mm(x1_px, y1_px), self.to_mm(x2_px, y2_px)
        distance = self._distance(distance_mm)
        cross = np.hypot(distance * np.hypot(x1 - x2, y1 - y2), x1 * y2 - y1 * x2)
        return np.degrees(np.arctan2(cross, x1 * x2 + y1 * y2 + distance**2))

    def _distance(self, distance_mm: ArrayLike | None) -> Floats | float:
        if distance_mm is None:
            return self.distance_mm
        measured = np.asarray(distance_mm, np.float64)
        return np.where(measured > 0, measured, self.distance_mm)
