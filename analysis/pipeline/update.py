"""Bring an output folder up to date with a request."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from gazerig.analysis.areas import load_areas
from gazerig.analysis.cohort import Cohort, build_cohorts, stack
from gazerig.analysis.measures import measure_sessions
from gazerig.analysis.pipeline.cache import Cache
from gazerig.analysis.pipeline.manifest import snapshot
from gazerig.analysis.pipeline.outputs import CACHE, Outputs, open_outputs
from gazerig.analysis.pipeline.parallel import open_workers
from gazerig.analysis.pipeline.results import compute_results
from gazerig.analysis.placement import File
from gazerig.analysis.report.study import write_index, write_study_report
from gazerig.analysis.settings import resolve_settings
from gazerig.analysis.wording import SIMULATED, some
from gazerig.session.errors import GazerigError
from gazerig.session.recovery import find_sessions

_LIBRARIES = ("gazerig", "numpy", "scipy", "pandas", "numba", "h5py", "pillow")


def update(
    request: dict[str, Any], out: Path, *, jobs: int | None, scheduler: str | None
) -> dict[str, Any]:
    """Do the work of `analyze`, and return the fields of its result."""
    named = [request["settings"]] if isinstance(request["settings"], str) else []
    # Each input is noted before it is read, so a change made during the run shows in the next.
    watched = snapshot(named, out=out)
    settings = resolve_settings(
        request["settings"], detector=request["detector"], areas=request["areas"]
    )
    watched |= snapshot(request["paths"], out=out)
    paths = find_sessions(request["paths"])
    cache = Cache(out / CACHE)
    with open_workers(jobs=jobs, scheduler=scheduler) as workers, open_outputs(out) as outputs:
        sessions, failed = measure_sessions(paths, settings, cache, workers)
        if not sessions:
            raise GazerigError("\n".join(failed.values()) or "No finished session was found.")
        folders = {request["stimuli"] or it.attrs.get("stimuli_dir") for it in sessions}
        watched |= snapshot([it for it in (*folders, settings.areas) if it], out=out)
        cohorts = build_cohorts(sessions, request["stimuli"], settings, failed)
        shown = {name for cohort in cohorts.values() for name in cohort.pictures}
        areas = load_areas(settings.areas, shown) if settings.areas else []
        watched |= snapshot({area.mask for area in areas if area.mask}, out=out)

        simulated, faults = sessions[0].simulated, list(failed.values())
        notes = []
        for name, cohort in cohorts.items():
            prefix = f"{name}/" if len(cohorts) > 1 else ""
            results = compute_results(cohort, settings, areas, cache, workers, outputs, prefix)
            for file, table in (_session_tables(cohort) | results.tables()).items():
                outputs.table(prefix + file, table, simulated=simulated)
            write_study_report(results, faults, partial(_within, outputs, prefix))
            notes += [f"{name}: {it}" if prefix else it for it in cohort.notes]
        if len(cohorts) > 1:
            _write_unpooled(cohorts, outputs, simulated)
            write_index(outputs.path("report.html"), cohorts, faults)
            notes.insert(
                0,
                "Sessions of different protocols or screens are not pooled. Each kind has its "
                f"own folder of results: {some(cohorts, 8)}.",
            )

        comment = f"{f'{SIMULATED}. ' * simulated}To change a setting, copy this file, edit the "
        yaml = settings.as_yaml(comment + "copy and pass it to --settings.")
        outputs.path("settings.yaml").write_bytes(yaml)
        result = {
            "sessions": sum(len(it.sessions) for it in cohorts.values()),
            "participants": sum(int(it.quality["included"].sum()) for it in cohorts.values()),
            "trials": sum(len(it.trials) for it in cohorts.values()),
            "simulated": simulated,
            "notes": notes,
            "failed": {str(path): reason for path, reason in failed.items()},
        }
        files = [File(it.path, it.sha256) for it in sessions] + [
            file
            for cohort in cohorts.values()
            for picture in cohort.pictures.values()
            for file in (picture.file, picture.mask, picture.input)
            if file
        ]
        outputs.manifest = {
            "format_version": 1,
            "simulated": simulated,
            "versions": {library: version(library) for library in _LIBRARIES},
            "request": request,
            "settings": settings.model_dump(mode="json"),
            "result": result,
            "inputs": {str(it.path): it.sha256 for it in files},
            "watched": watched,
        }
        cache.prune()
    return {**result, "computed": dict(cache.computed)}


def _within(outputs: Outputs, prefix: str, name: str) -> Path:
    return outputs.path(prefix + name)


def _session_tables(cohort: Cohort) -> dict[str, pd.DataFrame]:
    """The tables that pool nothing, by file name."""
    trials, quality, fixations = cohort.all_trials, cohort.quality, cohort.all_fixations
    columns = ["participant", "trial", "attempt", "stimulus", "reason"]
    people = quality.loc[quality["excluded"], ["participant", "reason"]]
    exclusions = [people, trials.loc[~trials["included"], columns].astype(object)]
    return {
        "quality.csv": quality,
        "trials.csv": trials[trials["included"] | trials["excluded"]],
        "exclusions.csv": pd.concat(exclusions)[columns],
        "fixations.csv": cohort.fixations,
        "fixations_left_out.csv": fixations[fixations["reason"] != ""],
        "saccades.csv": cohort.saccades,
        "blinks.csv": cohort.blinks,
    }


def _write_unpooled(cohorts: dict[str, Cohort], outputs: Outputs, simulated: bool) -> None:
    tables = {name: _session_tables(cohort) for name, cohort in cohorts.items()}
    for file in next(iter(tables.values())):
        parts = [own[file].assign(group=name) for name, own in tables.items()]
        outputs.table(file, stack(parts), simulated=simulated)
