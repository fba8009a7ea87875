"""Every setting of an analysis. `settings.yaml` in the output holds them, ready to edit."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError
from ruamel.yaml import YAML

from gazerig.analysis import events
from gazerig.analysis.events.detect import DETECTORS
from gazerig.analysis.exclusions import ExclusionRules
from gazerig.session.config import Settings, load_yaml
from gazerig.session.errors import GazerigError


class Include(Settings):
    """What stays out of the results unless it is asked for."""

    practice: bool = False
    superseded: bool = False
    early_fixations: bool = False


class MapSettings(Settings):
    sigma_deg: float = Field(1.0, ge=0.05, le=20)
    weight: Literal["count", "duration"] = "count"


class VacSettings(Settings):
    dilation_deg: float = Field(1.0, ge=0, le=20)
    resamples: int = Field(200, ge=20, le=10_000)
    seed: int = Field(0, ge=0)


class RatingSettings(Settings):
    limit_sd: float = Field(3.0, ge=1)


class AnalysisSettings(Settings):
    """With no `detector`, each session's protocol names its own, and imports get `adaptive`."""

    detector: str | None = None
    thresholds: dict[str, float] = Field(default_factory=dict)
    """Keyword options of the detector's `label_...` function, such as `radius_px`."""
    exclusions: ExclusionRules = ExclusionRules()
    include: Include = Include()
    maps: MapSettings = MapSettings()
    vac: VacSettings = VacSettings()
    ratings: RatingSettings = RatingSettings()
    areas: Path | None = None
    """A table of the analyst's own areas of interest."""

    def as_yaml(self, comment: str) -> bytes:
        """A file that `resolve_settings` reads back as these settings."""
        text, yaml = io.BytesIO(f"# {comment}\n".encode()), YAML()
        text.seek(0, io.SEEK_END)
        yaml.dump(self.model_dump(mode="json"), text)
        return text.getvalue()


SettingsSource = AnalysisSettings | Mapping[str, Any] | Path | str | None


def resolve_settings(
    source: SettingsSource, *, detector: str | None = None, areas: Path | str | None = None
) -> AnalysisSettings:
    """Settings from a YAML file or a mapping. `detector` and `areas`, where given, win."""
    if isinstance(source, Path | str):
        settings, folder = load_yaml(source, AnalysisSettings), Path(source).parent
    else:
        try:
            settings, folder = AnalysisSettings.model_validate(source or {}), Path()
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            raise GazerigError(f"The setting `{key}` is wrong: {fault['msg']}.") from None
    detector = (detector or settings.detector or "").strip().lower() or None
    if detector not in (None, *DETECTORS):
        raise GazerigError(f"There is no detector {detector!r}. Use {', '.join(DETECTORS)}.")
    table = Path(areas) if areas else settings.areas and folder / settings.areas
    settings = settings.model_copy(
        update={"detector": detector, "areas": table and table.resolve()}
    )
    if settings.thresholds:
        _check_thresholds(settings)
    return settings


def _check_thresholds(settings: AnalysisSettings) -> None:
    if settings.detector is None:
        raise GazerigError("`thresholds` belong to one detector. Name it with `detector`.")
    known = detector_thresholds(settings.detector)
    for name, value in settings.thresholds.items():
        if name not in known:
            raise GazerigError(
                f"The {settings.detector} detector has no threshold `{name}`. "
                f"It has: {', '.join(known) or 'none'}."
            )
        if value < 0:
            raise GazerigError(f"The threshold `{name}` is {value:g}. Give 0 or more.")


def detector_thresholds(detector: str) -> dict[str, float]:
    """The thresholds that a detector takes, with their defaults."""
    defaults = getattr(getattr(events, f"label_{detector}", None), "__kwdefaults__", None) or {}
    return {name: value for name, value in defaults.items() if isinstance(value, float)}
