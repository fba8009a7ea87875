"""Recorded fixations on a set of pictures, to score a model against or to fit one on."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gazerig.analysis.maps import fixated_pixels
from gazerig.analysis.placement import match_names
from gazerig.analysis.vac import Vac
from gazerig.analysis.wording import count, some
from gazerig.session.errors import GazerigError
from gazerig.session.tables import read_table
from gazerig.stimuli.pictures import picture_size
from gazerig.stimuli.sets import StimulusSet

if TYPE_CHECKING:
    from gazerig.analysis.cohort import Cohort
    from gazerig.analysis.settings import SettingsSource

log = logging.getLogger(__name__)
DEFAULT_PX_PER_DEG = 64.0
_ALIASES = {"image": "stimulus", "picture": "stimulus", "x": "x_px", "y": "y_px"}


@dataclass(frozen=True)
class Gaze:
    """Everyone's fixations on one picture, and one degree, in the picture's own pixels."""

    x_px: np.ndarray
    y_px: np.ndarray
    px_per_deg: float
    on_screen: Callable[[], Vac] | None = None
    """Gives the VAC that `analyze` measures, if the picture did not fill the sessions' screen."""


@dataclass(frozen=True)
class Observed:
    """The gaze on each picture that has any, by the picture's name."""

    gaze: dict[str, Gaze]
    source: str
    simulated: bool = False


def given_degree(px_per_deg: float | None, rig: Path | str | None) -> float | None:
    """Pixels in one degree, from whichever of the two the user gave."""
    if rig is not None:
        if px_per_deg is not None:
            raise GazerigError("Give --rig or --px-per-deg, not both.")
        from gazerig.session.rig import load_rig

        return load_rig(rig).geometry.px_per_deg
    if px_per_deg is not None and not 2 <= px_per_deg <= 2000:
        raise GazerigError(
            f"--px-per-deg is {px_per_deg:g}. Give the picture's pixels in one degree, 2 to 2000."
        )
    return px_per_deg


def load_observed(
    stimuli: StimulusSet,
    *,
    sessions: Sequence[Path | str] | Path | str = (),
    fixations: Path | str | None = None,
    px_per_deg: float | None = None,
    detector: str | None = None,
    analysis: "SettingsSource" = None,
) -> Observed | None:
    """Gaze from `sessions`, or from a table of `fixations`; None if neither is given.

    Sessions are read as `analyze` reads them with the settings `analysis`, and know their own
    degree. A table has stimulus, x_px and y_px, in the picture's pixels, and takes `px_per_deg`.
    """
    if sessions and fixations:
        raise GazerigError("Give --sessions or --fixations, not both.")
    if (detector or analysis) and not sessions:
        raise GazerigError(
            "--detector and --analysis are for --sessions. Give those, or drop them."
        )
    on_screen = {}
    if fixations:
        table, source, simulated = _read(Path(fixations), stimuli), Path(fixations).name, False
        degrees = dict.fromkeys(stimuli.by_name, px_per_deg or DEFAULT_PX_PER_DEG)
    elif sessions:
        from gazerig.analysis.cohort import load_cohort

        cohort = load_cohort(sessions, stimuli=stimuli.folder, detector=detector, settings=analysis)
        table = cohort.fixations[cohort.fixations["panel"].isin(["picture", "synthesis"])]
        table = table.assign(x_px=table["picture_x_px"], y_px=table["picture_y_px"])
        source = f"the sessions of {count(cohort.quality['included'].sum(), 'participant')}"
        simulated = cohort.simulated
        degrees = {
            name: cohort.screen.px_per_deg * it.size_px[0] / it.place[2]
            for name, it in cohort.pictures.items()
        }
        on_screen = {
            name: partial(_vac_on_screen, cohort, name)
            for name, it in cohort.pictures.items()
            if it.place != (0, 0, *cohort.screen.size_px)
        }
    else:
        return None

    gaze, groups = {}, table.groupby("stimulus").indices
    points = table[["x_px", "y_px"]].to_numpy(float)
    for stimulus in stimuli.main:
        if (name := stimulus.name) in groups:
            x, y = points[groups[name]].T
            *_, inside = fixated_pixels(x, y, picture_size(stimulus.path)[::-1])
            if inside.any():
                gaze[name] = Gaze(x[inside], y[inside], degrees[name], on_screen.get(name))
    if not gaze:
        raise GazerigError(
            f"No fixation in {source} lies on a picture of {stimuli.folder}. Check that the names "
            "are the pictures' file names, that x and y are filled in, and that the trials were "
            "not all excluded."
        )
    listed = sum(len(groups.get(it.name, ())) for it in stimuli.main)
    if fixations and (kept := sum(len(it.x_px) for it in gaze.values())) < 0.9 * listed:
        log.warning(
            "%s: %d of %d fixations are empty or off their picture, and are left out. Check that "
            "x_px and y_px count from the picture's top left, and not from the screen's.",
            *(fixations, listed - kept, listed),
        )
    return Observed(gaze, source, simulated)


def _vac_on_screen(cohort: "Cohort", name: str) -> Vac:
    from gazerig.analysis.pipeline.pictures import PictureJob
    from gazerig.analysis.settings import AnalysisSettings

    own = cohort.fixations.query("stimulus == @name and panel != 'input'")
    rows = np.column_stack([own[["picture_x_px", "picture_y_px"]], np.ones((len(own), 2))])
    job = PictureJob(
        cohort.pictures[name], rows, cohort.screen, AnalysisSettings(), 1, [], False, 0
    )
    return Vac(**job.vac())


def _read(path: Path, stimuli: StimulusSet) -> pd.DataFrame:
    place = ["x_px", "y_px"]
    table = read_table(path, required=["stimulus", *place], aliases=_ALIASES, numeric=place)
    if "panel" in table:
        raise GazerigError(
            f"{path} was written by analyze, so its x_px and y_px are on the screen and not in "
            "the picture. Give the sessions themselves with --sessions."
        )
    if len(table) and not (table[place].abs() > 1.5).to_numpy().any():
        raise GazerigError(f"{path}: x_px and y_px look like fractions. Give them in pixels.")
    names = match_names(table["stimulus"].unique(), stimuli)
    if unknown := [typed for typed, name in names.items() if name not in stimuli]:
        log.warning("%s: no picture in %s is named %s.", path, stimuli.folder, some(unknown))
    return table.assign(stimulus=table["stimulus"].map(names))
