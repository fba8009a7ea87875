"""Everything that is pooled over a cohort: maps, VAC, areas of interest and ratings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd
from pathvalidate import sanitize_filename

from gazerig.analysis.areas import Area, measure_areas, own_areas
from gazerig.analysis.cohort import Cohort, stack
from gazerig.analysis.complexity import Complexity, summarize_vac
from gazerig.analysis.pipeline.cache import Cache, Record
from gazerig.analysis.pipeline.outputs import Outputs
from gazerig.analysis.pipeline.parallel import Workers
from gazerig.analysis.pipeline.pictures import PREVIEW_PX, PictureJob
from gazerig.analysis.ratings import score_ratings
from gazerig.analysis.resampling import group_sizes
from gazerig.analysis.settings import AnalysisSettings
from gazerig.session.errors import GazerigError

_MAP_COLUMNS = ["observers", "fixations", "sigma_px", "congruency"]
_FIGURE_VIEWS = 4


@dataclass(frozen=True)
class Results:
    """What the report shows and the pooled tables hold."""

    cohort: Cohort
    settings: AnalysisSettings
    records: dict[str, dict[str, Record]]
    """For each picture, what each step of `PictureJob` gave."""
    maps: pd.DataFrame
    complexity: Complexity
    panels: dict[str, Record]
    """The views that figures 2 and 3 show."""
    dwell: pd.DataFrame
    transitions: pd.DataFrame
    ratings: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        """By file name. Those that do not apply to this study are left out."""
        optional = {
            "vac_objects.csv": self.complexity.objects,
            "reliability.csv": self.complexity.reliability,
            "ratings.csv": self.ratings,
        }
        areas = {"areas.csv": self.dwell, "transitions.csv": self.transitions}
        return {
            "maps.csv": self.maps,
            "vac.csv": self.complexity.views,
            **{name: table for name, table in optional.items() if len(table)},
            **(areas if len(self.dwell) else {}),
        }


def compute_results(
    cohort: Cohort,
    settings: AnalysisSettings,
    areas: list[Area],
    cache: Cache,
    workers: Workers,
    outputs: Outputs,
    prefix: str,
) -> Results:
    """Run the picture steps, writing each map as it arrives, and gather the rest."""
    jobs, sizes = _picture_jobs(cohort, settings)
    stems = map_stems(name for name, job in jobs.items() if "heat" in job.steps)
    files = {
        name: [f"{prefix}maps/{it}.{end}" for end in ("npy", "png")] for name, it in stems.items()
    }
    for name, own in files.items():
        if not outputs.keep(own, jobs[name].key("write_map")):
            jobs[name].steps += ("write_map",)
    records = {}
    for name, made in _run(jobs, cache, workers, "Pictures"):
        if written := made.pop("write_map", None):
            (array, picture), key = files[name], jobs[name].key("write_map")
            outputs.array(array, jobs[name].full_map(), key, simulated=cohort.simulated)
            outputs.path(picture, key).write_bytes(written["png"])
        records[name] = made

    maps = pd.DataFrame(
        [
            (name, f"maps/{stem}.npy", *map(records[name]["heat"].get, _MAP_COLUMNS))
            for name, stem in stems.items()
        ],
        columns=["stimulus", "map", *_MAP_COLUMNS],
    )
    measured = {name: it["vac"] | it["resample"] for name, it in records.items() if "vac" in it}
    complexity = summarize_vac(measured, cohort.pictures, sizes)
    shown = {name: replace(jobs[name], steps=("panels",)) for name in _example(complexity, cohort)}
    return Results(
        cohort,
        settings,
        records,
        maps,
        complexity,
        {name: made["panels"] for name, made in _run(shown, cache, workers, "Figures")},
        *_area_tables(cohort, records, areas),
        score_ratings(cohort.trials, limit_sd=settings.ratings.limit_sd),
    )


def map_stems(names: Iterable[str]) -> dict[str, str]:
    """A file stem for each picture: its own, unless another has the same or no system allows it."""
    plain = {name: _safe(PureWindowsPath(name).stem) for name in sorted(names)}
    uses = Counter(stem.casefold() for stem in plain.values())
    stems: dict[str, str] = {}
    for name, stem in plain.items():
        if uses[stem.casefold()] > 1:
            stem = _safe(name.replace(".", "_"))
            while uses[stem.casefold()]:
                stem += "_"
            uses[stem.casefold()] = 1
        stems[name] = stem
    return stems


def _safe(text: str) -> str:
    return sanitize_filename(text, "_", max_len=180).strip(". ") or "picture"


def _picture_jobs(
    cohort: Cohort, settings: AnalysisSettings
) -> tuple[dict[str, PictureJob], list[int]]:
    fixations, trials = cohort.fixations, cohort.trials
    people = pd.Index(cohort.quality.loc[cohort.quality["included"], "participant"])
    by_duration = settings.maps.weight == "duration"
    table = np.column_stack(
        [
            fixations[["picture_x_px", "picture_y_px"]],
            fixations["duration_s"] if by_duration else np.ones(len(fixations)),
            people.get_indexer(fixations["participant"]),
        ]
    ).astype(float)
    # These are in the input's pixels. NaN keeps them off the synthesis's map, and in their rows.
    table[fixations["panel"] == "input", :2] = np.nan
    rows = fixations.groupby("stimulus").indices
    viewers = trials[trials["stimulus"] != ""].groupby("stimulus")["participant"].nunique()
    sizes = group_sizes(int(viewers.quantile(0.25)) if len(viewers) else 0)
    masks = any(picture.mask for picture in cohort.pictures.values())
    thumbnail_px = PREVIEW_PX if len(cohort.pictures) <= 200 else 400
    jobs = {}
    for name, picture in cohort.pictures.items():
        steps = ["thumbnail"]
        if name in viewers:
            steps += ["heat"]
            # Among masked views, a picture from outside the set has no ratio to compare by.
            steps += ["vac", "resample"] * (masks == bool(picture.mask))
            steps += ["on_object"] * bool(picture.mask)
        own = table[rows.get(name, [])]
        jobs[name] = PictureJob(
            picture,
            own,
            cohort.screen,
            settings,
            len(people),
            sizes,
            cohort.simulated,
            thumbnail_px,
        )
        jobs[name].steps = tuple(steps)
    return jobs, sizes


def _run(
    jobs: dict[str, PictureJob], cache: Cache, workers: Workers, label: str
) -> Iterator[tuple[str, dict[str, Record]]]:
    for name, made in zip(jobs, cache.run(list(jobs.values()), workers, label), strict=True):
        if isinstance(made, GazerigError):
            raise made
        yield name, made


def _example(complexity: Complexity, cohort: Cohort) -> list[str]:
    """The views of the object whose VAC varies most; with no objects, views across the range."""
    views = complexity.views.dropna(subset="vac")
    if not any(cohort.pictures[name].mask for name in views["stimulus"]):
        return []
    if len(objects := complexity.objects) and objects["views"].max() > 1:
        views = views[views["object"] == objects.loc[objects["vac_range"].idxmax(), "object"]]
    else:
        views = views.sort_values("vac", kind="stable")
    picks = np.unique(np.linspace(0, len(views) - 1, _FIGURE_VIEWS).round().astype(int))
    return list(views["stimulus"].iloc[picks])


def _area_tables(
    cohort: Cohort, records: dict[str, dict[str, Record]], areas: list[Area]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Dwell and transitions for each set of areas: `panels`, `mask` and the analyst's `own`."""
    rows, parts = cohort.fixations.groupby("stimulus").indices, []
    for name, trials in cohort.trials[cohort.trials["stimulus"] != ""].groupby("stimulus"):
        fixations = cohort.fixations.iloc[rows.get(name, [])]
        sets = {}
        if (trials["input_width_px"] > 0).any():
            panel = fixations["panel"].to_numpy()
            sets["panels"] = {side: panel == side for side in ("input", "synthesis")}
        if "on_object" in records[name]:
            sets["mask"] = {"object": records[name]["on_object"]["hits"]}
        if own := [area for area in areas if area.stimulus in ("", name)]:
            sets["own"] = own_areas(own, fixations, cohort.pictures[name].size_px)
        for kind, hits in sets.items():
            tables = measure_areas(hits, fixations, trials)
            for table in tables:
                table.insert(3, "area_set", kind)
            parts.append(tables)
    if not parts:
        return pd.DataFrame(), pd.DataFrame()
    dwell, transitions = (
        stack(list(tables)).sort_values(["participant", "trial"], ignore_index=True)
        for tables in zip(*parts, strict=True)
    )
    return dwell, transitions
