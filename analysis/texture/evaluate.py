"""`gazerig texture evaluate`: the thesis's chapter 5 for any cohort."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from gazerig.analysis.pipeline.parallel import open_workers
from gazerig.analysis.settings import SettingsSource
from gazerig.analysis.texture.report import write_evaluation_report
from gazerig.analysis.texture.settings import TextureSettings, check_seed, load_settings
from gazerig.analysis.texture.study import CACHE, NORMALISATIONS, load_study
from gazerig.analysis.texture.validation import Evaluation, validate
from gazerig.session.errors import GazerigError
from gazerig.session.tables import write_csv
from gazerig.stimuli.ownership import own_files


def evaluate_textures(
    paths: Iterable[Path | str] | Path | str,
    *,
    out: Path | str,
    stimuli: Path | str | None = None,
    settings: TextureSettings | Path | str | None = None,
    analysis: SettingsSource = None,
    normalise: str = "standard",
    shuffle: bool = False,
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Cross-validate the attention and rating models on sessions, and write a report to `out`.

    `normalise` scales errors over each input's syntheses: "standard" to mean 0 and SD 1, "peak" to
    a maximum of 1; "raw" leaves them as `train_textures` does, to test the models that it saves.
    `shuffle` gives each pair the gaze and ratings of another: a control in which no model should
    beat the baselines. `seed` draws the folds and samples. `jobs` is the number of threads
    (default: every core). `analysis` is the settings of `gazerig analyze`, such as who is excluded.
    """
    if normalise not in NORMALISATIONS:
        raise GazerigError(f"normalise is {normalise!r}. Use one of: {', '.join(NORMALISATIONS)}.")
    check_seed(seed)
    chosen = load_settings(settings)
    with (
        own_files(out, "texture evaluate", claims=[Path(out) / "report.html"]) as stage,
        open_workers(jobs=jobs) as workers,
    ):
        study = load_study(
            paths,
            stimuli=stimuli,
            settings=chosen,
            analysis=analysis,
            workers=workers,
            cache=Path(out) / CACHE,
        )
        study = study.normalised(normalise)
        study = study.shuffled(seed) if shuffle else study
        result = validate(study, chosen, workers=workers, seed=seed)
        statistics = [
            result.rating_statistics(test).reset_index().assign(test=test)
            for test in result.ratings["test"].unique()
        ]
        tables = {
            "attention": result.attention,
            "roc": result.roc,
            "rating_predictions": result.ratings,
            "rating_statistics": pd.concat(statistics or [pd.DataFrame(columns=["statistic"])]),
            "rules": result.rules,
            "transitions": result.transitions,
            "edges": study.edge_table(),
        }
        for name, table in tables.items():
            write_csv(table.assign(simulated=study.simulated), stage / f"{name}.csv")
        options = {"normalise": study.normalisation, "shuffle": shuffle, "seed": seed}
        (stage / "texture_settings.json").write_text(
            json.dumps(options | {"settings": chosen.model_dump()}, indent=2), encoding="utf-8"
        )
        write_evaluation_report(result, stage / "report.html", shuffle=shuffle)
    return result
