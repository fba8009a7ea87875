"""The rig file: what belongs to the lab rather than to a study."""

from pathlib import Path
from typing import Literal

from pydantic import Field, model_validator

from gazerig.session.config import Settings, load_yaml
from gazerig.session.geometry import Screen

TrackerKind = Literal["eyelink", "tobii", "sim", "sim-eyelink", "sim-tobii", "mouse"]
REAL_TRACKERS = ("eyelink", "tobii")


class Monitor(Settings):
    """The participant's screen. The bounds catch centimetres and inches typed as millimetres."""

    index: int = Field(0, ge=0)
    width_px: int = Field(ge=320, le=16384)
    height_px: int = Field(ge=240, le=16384)
    width_mm: float = Field(ge=100, le=10_000)
    height_mm: float = Field(ge=75, le=10_000)
    distance_mm: float = Field(ge=200, le=10_000)
    refresh_hz: float = Field(60, ge=23, le=1000)
    # False in the file that `init` writes, so that nobody records on its example numbers.
    measured: bool = True

    @model_validator(mode="after")
    def _pixels_are_about_square(self) -> "Monitor":
        ratio = (self.width_mm / self.width_px) / (self.height_mm / self.height_px)
        if not 0.85 < ratio < 1.18:
            raise ValueError(
                f"the screen's sizes in mm and px give pixels {ratio:.2f} times as wide as high. "
                "Measure the lit area again, and use the monitor's native resolution"
            )
        return self


class TrackerSettings(Settings):
    """Which tracker, and how to reach it. A rate left out is the paper's for that device."""

    kind: TrackerKind | None = None
    address: str | None = None
    serial: str | None = None
    rate_hz: float | None = Field(None, ge=30, le=2000)
    eyes: Literal["both", "left", "right"] = "both"
    mode: Literal["remote", "head-fixed"] = "remote"
    # The rest is for an EyeLink. Without `mount`, the Host's own is checked and left as it is.
    mount: str | None = Field(None, pattern=r"^[A-Za-z0-9_]{1,16}$")
    saccade_velocity_deg_s: float = Field(30, gt=0, le=1000)
    saccade_acceleration_deg_s2: float = Field(8000, gt=0, le=100_000)
    saccade_motion_deg: float = Field(0.15, ge=0, le=5)


class Rig(Settings):
    screen: Monitor
    tracker: TrackerSettings = TrackerSettings()

    @property
    def geometry(self) -> Screen:
        it = self.screen
        return Screen(it.width_px, it.height_px, it.width_mm, it.height_mm, it.distance_mm)


def load_rig(path: Path | str) -> Rig:
    return load_yaml(path, Rig)
