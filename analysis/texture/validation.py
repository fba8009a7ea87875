"""Chapter 5's experiments: fit on one part of a study, and test on the rest."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from gazerig.analysis.metrics import auc, nss, percentile_rate, roc_curve
from gazerig.analysis.pipeline.parallel import Workers
from gazerig.analysis.sonfin.regressor import SonfinRegressor
from gazerig.analysis.texture.attention import MODELS, Layers, Learnt, fit_attention
from gazerig.analysis.texture.rating import whole_scores
from gazerig.analysis.texture.settings import TextureSettings
from gazerig.analysis.texture.statistics import rating_statistics
from gazerig.analysis.texture.study import Pair, Study
from gazerig.analysis.texture.transitions import count_transitions
from gazerig.session.progress import progress

TESTS = {
    "new_texture": "New textures",
    "new_subject": "New subjects",
    "new_input": "New inputs",
}
RATING_MODELS = {
    "user_fixation_model": "User fixations",
    "predicted_fixation_model": "Predicted fixations",
    "random_fixation_model": "Random fixations",
    "uniform_fixation_model": "Uniform fixations",
    "constant": "Constant",
}
MAX_INPUT_FOLDS = 20
_FALSE_RATES = np.linspace(0, 1, 101)

Attention = Callable[[Layers], np.ndarray]


@dataclass(frozen=True)
class Fold:
    test: str
    number: int
    training: list[Pair]
    testing: list[Pair]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Held-out results. Each table has a `test` column, one of `TESTS`.

    `attention` has a row per fold, model and pair; `roc` the mean curves; `ratings` the user's
    and each model's unrounded score per pair; `rules` the size of each SONFIN. `psi` gives each
    synthesis the attention model that did not see it.
    """

    study: Study
    attention: pd.DataFrame
    roc: pd.DataFrame
    ratings: pd.DataFrame
    rules: pd.DataFrame
    transitions: pd.DataFrame
    psi: dict[str, Learnt]

    def attention_means(self, measure: str = "percentile_rate") -> pd.DataFrame:
        """[test, model] of `percentile_rate`, `auc` or `nss`."""
        return self.attention.pivot_table(measure, "test", "model", sort=False)

    def rating_errors(self) -> pd.DataFrame:
        """[test, model] of the mean absolute error of the unrounded scores."""
        misses = self.ratings[list(RATING_MODELS)].sub(self.ratings["user_score"], axis=0)
        return misses.abs().groupby(self.ratings["test"], sort=False).mean()

    def rating_table(self, test: str = "new_texture") -> pd.DataFrame:
        """Tables 5.1 and 5.2: whole scores, by stimulus."""
        rows = self.ratings[self.ratings["test"] == test].set_index("stimulus").sort_index()
        return rows[["user_score", *RATING_MODELS]].apply(whole_scores).astype(int)

    def rating_statistics(self, test: str = "new_texture") -> pd.DataFrame:
        """Table 5.3."""
        return rating_statistics(self.rating_table(test))

    def __repr__(self) -> str:
        text = f"Percentile rate (%)\n{self.attention_means().round(1).to_string()}"
        if len(self.ratings):
            text += f"\n\nRating error\n{self.rating_errors().round(2).to_string()}"
        return text


def make_folds(study: Study, seed: int) -> list[Fold]:
    """Two folds of each input's syntheses, two of the participants, and one for each input.

    A test that the study is too small for has no folds. Beyond 20 inputs, several are left out at
    a time, so that the work grows with the study and not with its square.
    """
    random = np.random.default_rng(seed)
    mixed = [study.pairs[place] for place in random.permutation(len(study.pairs))]
    mixed.sort(key=lambda pair: pair.stimulus.input)
    splits = {"new_texture": [(mixed[::2], mixed[1::2]), (mixed[1::2], mixed[::2])]}

    people = random.permutation(study.participants)
    first, second = (
        [seen for pair in study.pairs if len((seen := pair.seen_by(group)).fixations)]
        for group in (people[::2], people[1::2])
    )
    splits["new_subject"] = [(second, first), (first, second)]

    inputs = sorted({pair.stimulus.input for pair in study.pairs})
    splits["new_input"] = [
        (
            [pair for pair in study.pairs if pair.stimulus.input not in held],
            [pair for pair in study.pairs if pair.stimulus.input in held],
        )
        for held in (inputs[start::MAX_INPUT_FOLDS] for start in range(MAX_INPUT_FOLDS))
    ]
    return [
        Fold(test, number, training, testing)
        for test, parts in splits.items()
        for number, (training, testing) in enumerate(parts, 1)
        if training and testing
    ]


def validate(
    study: Study,
    settings: TextureSettings,
    *,
    workers: Workers,
    seed: int = 0,
    tests: Sequence[str] = tuple(TESTS),
) -> Evaluation:
    """Run `tests` on the study. Nothing of a fold's testing part reaches its models."""
    tasks = [
        (fold, model)
        for fold in make_folds(study, seed)
        for model in MODELS
        # The two further rivals would double the time of the test that has the most folds.
        if fold.test in tests
        and not (fold.test == "new_input" and model in ("mlp", "modified_saliency"))
    ]
    scores, curves, ratings, rules = [], [], [], []
    psi: dict[str, Learnt] = {}
    with warnings.catch_warnings():
        # The MLP's steps are limited on purpose.
        warnings.simplefilter("ignore", ConvergenceWarning)
        fitted = workers.map(
            lambda fold, model: fit_attention(model, fold.training, settings, seed=seed),
            tasks,
            task_bytes=50_000 * settings.samples * len(study.pairs) // 10,
            total_s=0,
        )
        for (fold, model), attention in zip(progress(tasks, "Models"), fitted, strict=True):
            where = fold.test, fold.number, model
            for pair in fold.testing:
                seen = attention(pair.layers), *pair.fixated_cells
                measures = percentile_rate(*seen), auc(*seen), nss(*seen)
                scores.append((*where, pair.stimulus.name, pair.stimulus.input, *measures))
                curves.append((fold.test, model, *np.interp(_FALSE_RATES, *roc_curve(*seen))))
            if isinstance(attention, Learnt) and model != "mlp":
                rules.append((*where, attention.regressor.n_rules_))
                if model == "psi" and fold.test != "new_subject":
                    rated, sizes = _rate(fold, attention, settings, study.rating_scale, seed)
                    ratings += rated
                    rules += sizes
                    if fold.test == "new_texture":
                        psi |= {pair.stimulus.name: attention for pair in fold.testing}
    keys = ["test", "fold", "model"]
    roc = pd.DataFrame(curves, columns=["test", "model", *_FALSE_RATES.round(2)])
    roc = roc.groupby(["test", "model"], sort=False).mean().rename_axis(columns="false_rate")
    return Evaluation(
        study=study,
        attention=pd.DataFrame(
            scores, columns=[*keys, "stimulus", "input", "percentile_rate", "auc", "nss"]
        ),
        roc=roc.stack().rename("true_rate").reset_index(),
        ratings=pd.DataFrame(
            ratings, columns=["test", "fold", "stimulus", "user_score", *RATING_MODELS]
        ),
        rules=pd.DataFrame(rules, columns=[*keys, "rules"]),
        transitions=count_transitions(study.pairs),
        psi=psi,
    )


def _rate(
    fold: Fold,
    attention: Attention,
    settings: TextureSettings,
    scale: tuple[float, float],
    seed: int,
) -> tuple[list[tuple], list[tuple]]:
    """Rows of `Evaluation.ratings` and `.rules`, for the rating model with each fixation map."""
    training, testing = (
        [pair for pair in part if np.isfinite(pair.score)] for part in (fold.training, fold.testing)
    )
    if min(len(training), 2 * len(testing)) < 2:
        return [], []
    random = np.random.default_rng([seed, fold.number])
    maps: dict[str, Callable[[Pair], np.ndarray]] = {
        "user_fixation_model": lambda pair: pair.intensity,
        "predicted_fixation_model": lambda pair: attention(pair.layers),
        "random_fixation_model": lambda pair: random.random(pair.saliency.shape),
        "uniform_fixation_model": lambda pair: np.ones(pair.saliency.shape),
    }
    known, predicted, sizes = [pair.score for pair in training], [], []
    for name, fixation_map in maps.items():
        x = [
            pair.rating_inputs(fixation_map(pair), settings.centre_radius)
            for pair in training + testing
        ]
        model = SonfinRegressor(**settings.rating.model_dump(), random_state=seed)
        model.fit(x[: len(training)], known)
        predicted.append(np.clip(model.predict(x[len(training) :]), *scale))
        sizes.append((fold.test, fold.number, name, model.n_rules_))
    # The median of so few scores swings between folds, and would be an easier baseline to beat.
    rows = [
        (fold.test, fold.number, pair.stimulus.name, pair.score, *own, np.mean(known))
        for pair, own in zip(testing, np.transpose(predicted), strict=True)
    ]
    return rows, sizes
