"""A protocol's numbers and texts, as its YAML file gives them."""

from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, model_validator

from gazerig.session.config import Settings

Level = Annotated[int, Field(ge=0, le=255)]
Points = Literal[3, 5, 9, 13]
Line = Annotated[str, Field(max_length=4000)]


class CalibrationSettings(Settings):
    points: Points = 13
    validation_points: Points = 13
    target_s: float = Field(1.4, ge=0.8, le=10)
    mean_deg: float = Field(1.0, gt=0, le=20)
    worst_deg: float = Field(1.5, gt=0, le=20)
    data_loss: float = Field(0.2, ge=0, le=1)
    both_eyes: bool = False
    final_validation: bool = True

    @model_validator(mode="after")
    def _ordered(self) -> "CalibrationSettings":
        if self.worst_deg < self.mean_deg:
            raise ValueError("`worst_deg` is below `mean_deg`. Raise it")
        return self


class FixationCheckSettings(Settings):
    enabled: bool = True
    radius_deg: float = Field(2.0, gt=0, le=20)
    dwell_s: float = Field(0.3, gt=0, le=10)
    timeout_s: float = Field(4.0, gt=0, le=120)

    @model_validator(mode="after")
    def _passable(self) -> "FixationCheckSettings":
        if self.timeout_s <= self.dwell_s:
            raise ValueError("`timeout_s` is not above `dwell_s`, so no check can pass. Raise it")
        return self


class Texts(Settings):
    """Everything that the participant reads."""

    positioning: Line = "Sit comfortably, with your head inside the frame."
    calibration: Line = "Look at the centre of each dot until it moves."
    instructions: Line = "Look at each picture."
    practice: Line = "First, a few pictures for practice."
    begin: Line = "That was the practice. The experiment begins now."
    rest: Line = "Take a break for as long as you like."
    proceed: Line = "Press SPACE to continue"
    rating: Line = "How would you rate it?"
    rating_low: Line = "worst"
    rating_high: Line = "best"
    wait: Line = "One moment, please."
    thanks: Line = "That was all. Thank you."


class ProtocolSettings(Settings):
    """docs/protocols.md explains each key."""

    name: str = Field(pattern=r"^\w[\w.-]{0,63}$")
    based_on: Literal["views3d", "textures"] = "views3d"
    script: str | None = None
    seed: int = Field(0, ge=0, lt=2**63)
    layout: Literal["single", "pair"] = "single"
    gap_px: int = Field(64, ge=0)
    fit: Literal["none", "shrink", "screen"] = "none"
    background: tuple[Level, Level, Level] = (128, 128, 128)
    viewing_s: float = Field(gt=0, le=3600)
    blank_s: float = Field(0.25, ge=0, le=60)
    blocks: int = Field(1, ge=1, le=1000)
    practice_trials: int = Field(4, ge=0)
    avoid_repeats: bool = False
    rating_steps: int = Field(5, ge=2, le=9)
    vision_check: bool = False
    ask_demographics: bool = True
    distance_mm: tuple[float, float] | None = None
    detector: Literal["eyelink", "clearview", "adaptive", "tracker"] = "adaptive"
    calibration: CalibrationSettings = CalibrationSettings()
    fixation_check: FixationCheckSettings = FixationCheckSettings()
    texts: Texts = Texts()
    extra: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _range_in_mm(self) -> "ProtocolSettings":
        if self.distance_mm and not 200 <= self.distance_mm[0] < self.distance_mm[1]:
            raise ValueError("write `distance_mm` as [nearest, farthest], in millimetres")
        return self


def differences(old: Any, new: Any, name: str = "") -> list[str]:
    """Each setting that differs between two dumps, by its dotted name, with both values."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            line
            for key in old | new
            for line in differences(old.get(key), new.get(key), f"{name}.{key}".lstrip("."))
        ]
    return [] if old == new else [f"`{name}` was {old!r:.60} and is now {new!r:.60}"]
