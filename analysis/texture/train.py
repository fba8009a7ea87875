"""`gazerig texture train`: fit both models on a whole cohort and save them."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from gazerig.analysis.pipeline.parallel import open_workers
from gazerig.analysis.settings import SettingsSource
from gazerig.analysis.sonfin.regressor import SonfinRegressor
from gazerig.analysis.texture import grid, rating
from gazerig.analysis.texture.attention import learn_attention
from gazerig.analysis.texture.model import MODEL_FILE, SIMULATED, TextureModel, training_cautions
from gazerig.analysis.texture.settings import TextureSettings, check_seed, load_settings
from gazerig.analysis.texture.study import CACHE, MIN_PAIRS, load_study
from gazerig.session.errors import GazerigError
from gazerig.stimuli.ownership import own_files
from gazerig.stimuli.pictures import file_hash

logger = logging.getLogger(__name__)


def train_textures(
    paths: Iterable[Path | str] | Path | str,
    *,
    out: Path | str,
    stimuli: Path | str | None = None,
    settings: TextureSettings | Path | str | None = None,
    analysis: SettingsSource = None,
    features: Literal["phi", "psi"] = "psi",
    seed: int = 0,
    jobs: int | None = None,
) -> TextureModel:
    """Fit the attention and rating models to every pair; write them and their rules to `out`.

    Both use raw structural error, and the rating model uses predicted fixations, because those are
    all that `score_texture` has of a lone new pair. The other options are `evaluate_textures`'s.
    """
    check_seed(seed)
    chosen = load_settings(settings)
    with (
        own_files(out, "texture train", claims=[Path(out) / "rules.txt"]) as stage,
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
        rated = [pair for pair in study.pairs if np.isfinite(pair.score)]
        if len(rated) < MIN_PAIRS:
            raise GazerigError(
                f"Only {len(rated)} syntheses were rated in these sessions, and the rating model "
                f"needs {MIN_PAIRS} or more. Give sessions of the textures protocol."
            )
        attention = learn_attention(features, study.pairs, chosen, seed=seed)
        x = [p.rating_inputs(attention(p.layers), chosen.centre_radius) for p in rated]
        rater = SonfinRegressor(**chosen.rating.model_dump(), random_state=seed)
        rater.fit(x, [pair.score for pair in rated])
        inputs = {pair.stimulus.input_path: pair.edges for pair in study.pairs}
        model = TextureModel(
            format_version=1,
            simulated=study.simulated,
            participants=len(study.participants),
            pairs=len(study.pairs),
            seed=seed,
            features=features,
            rating_scale=study.rating_scale,
            centre_radius=chosen.centre_radius,
            edges=chosen.edges,
            edges_by_input={file_hash(path): edges for path, edges in inputs.items() if path},
            attention=attention.regressor.network_,
            rating=rater.network_,
            cautions=training_cautions(rater.network_, len(rated)),
        )
        cautions = [SIMULATED] * study.simulated + model.cautions
        rules = [
            *cautions,
            "Attention model",
            *attention.regressor.rules(list(grid.FEATURES[features]), "intensity"),
            "Rating model",
            *rater.rules(list(rating.INPUTS), "rating"),
        ]
        (stage / MODEL_FILE).write_text(model.model_dump_json(), encoding="utf-8")
        (stage / "rules.txt").write_text("\n".join(rules) + "\n", encoding="utf-8")
    for caution in cautions:
        logger.warning(caution)
    return model
