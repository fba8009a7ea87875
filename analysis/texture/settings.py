"""The texture study's numbers. Defaults are the thesis's where it gives any."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, model_validator

from gazerig.session.config import Settings, load_yaml
from gazerig.session.errors import GazerigError


class EdgeSettings(Settings):
    """How a texture's structure is found and compared. None is chosen from the input texture.

    The Canny thresholds are slopes of brightness (0 to 1) per pixel, after smoothing.
    """

    tile_px: int | None = Field(default=None, ge=2, le=512)
    sigma_px: float | None = Field(default=None, ge=0, le=50)
    low_threshold: float | None = Field(default=None, gt=0, le=1)
    high_threshold: float | None = Field(default=None, gt=0, le=1)
    dilation_px: int | None = Field(default=None, ge=0, le=20)
    min_overlap: float = Field(default=0.0, ge=0, le=1)

    @model_validator(mode="after")
    def _ordered(self) -> EdgeSettings:
        if (self.low_threshold or 0) > (self.high_threshold or 1):
            raise ValueError("low_threshold is above high_threshold: swap them")
        return self

    def updated(self, **changes: Any) -> EdgeSettings:
        """A copy with these values, checked."""
        try:
            return EdgeSettings(**self.model_dump(exclude_unset=True) | changes)
        except ValidationError as error:
            fault = error.errors()[0]
            place = "".join(f"{name} is {fault['input']}. " for name in fault["loc"])
            raise GazerigError(f"{place}{fault['msg'].removeprefix('Value error, ')}.") from None


class SonfinSettings(Settings):
    """Arguments of `SonfinRegressor`."""

    threshold: float = Field(default=0.003, gt=0, lt=1)
    learning_rate: float = Field(default=0.004, ge=0, le=1)
    target_error: float = Field(default=0.01, ge=0)
    max_iter: int = Field(default=5000, ge=1)
    beta: float | None = Field(default=None, gt=0)
    min_width: float = Field(default=0.1, gt=0)
    ridge: float = Field(default=1.0, gt=0)
    n_iter_no_change: int = Field(default=4, ge=1)


class RatingSonfinSettings(SonfinSettings):
    """With one sample per pair, there is data for a few broad rules only."""

    beta: float | None = Field(default=0.12, gt=0)
    ridge: float = Field(default=0.02, gt=0)


class TextureSettings(Settings):
    """`edges` holds for every texture; `textures` overrides it by the input picture's name."""

    edges: EdgeSettings = EdgeSettings()
    textures: dict[str, EdgeSettings] = Field(default_factory=dict)
    samples: int = Field(default=50, ge=1, le=5000)
    repeats: int = Field(default=3, ge=1, le=100)
    centre_radius: float = Field(default=0.25, gt=0, le=1)
    attention: SonfinSettings = SonfinSettings()
    rating: RatingSonfinSettings = RatingSonfinSettings()

    def edges_for(self, inputs: list[str]) -> dict[str, EdgeSettings]:
        """Settings for each input. A name under `textures` may leave out folder and suffix."""
        chosen = dict.fromkeys(inputs, self.edges)
        for typed, own in self.textures.items():
            wanted = typed.strip().replace("\\", "/").casefold()
            named = [
                name
                for name in inputs
                if wanted in map(str.casefold, (name, Path(name).name, Path(name).stem))
            ]
            if len(named) != 1:
                raise GazerigError(
                    f"The settings name the texture {typed!r}, which fits {len(named)} inputs. "
                    f"Use one of: {', '.join(inputs)}."
                )
            chosen[named[0]] = self.edges.updated(**own.model_dump(exclude_unset=True))
        return chosen


def load_settings(settings: TextureSettings | Path | str | None) -> TextureSettings:
    """The settings themselves, those in a YAML file, or the defaults."""
    if isinstance(settings, Path | str):
        return load_yaml(settings, TextureSettings)
    return settings or TextureSettings()


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise GazerigError(f"The seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")
