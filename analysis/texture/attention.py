"""The visual attention model (section 4.3), and the models that it is compared with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gazerig.analysis.metrics import percentile_rate
from gazerig.analysis.sonfin.regressor import SonfinRegressor
from gazerig.analysis.texture.grid import feature_rows
from gazerig.analysis.texture.settings import TextureSettings
from gazerig.analysis.texture.study import Pair

MODELS = {
    "centre": "Centre only",
    "itti_koch": "Itti-Koch",
    "modified_saliency": "Modified saliency",
    "mlp": "MLP",
    "phi": "SONFIN Φ",
    "psi": "SONFIN Ψ",
}
_FEATURES = {"modified_saliency": "saliency", "mlp": "phi", "phi": "phi", "psi": "psi"}

Layers = dict[str, np.ndarray]


@dataclass(frozen=True)
class Learnt:
    """A regressor from one of the feature vectors to fixation intensity."""

    regressor: Any
    features: str

    def __call__(self, layers: Layers) -> np.ndarray:
        rows = feature_rows(layers, self.features)
        return self.regressor.predict(rows).reshape(layers["E"].shape)


def sample_cells(intensity: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Flat indices of `count` positive cells, then of `count` negative ones.

    Positive cells reach the median of those that were fixated; all others are negative. A side with
    too few cells gives some twice.
    """
    values = intensity.ravel()
    positive = values >= (np.median(values[values > 0]) if values.any() else np.inf)
    sides = [np.flatnonzero(side) for side in (positive, ~positive) if side.any()]
    return np.concatenate([np.resize(random.permutation(side), count) for side in sides])


def fit_attention(
    model: str, pairs: Sequence[Pair], settings: TextureSettings, *, seed: int = 0
) -> Callable[[Layers], np.ndarray]:
    """Fit one of `MODELS` to the pairs' fixations; the result turns a pair's layers into a map."""
    if model == "itti_koch":
        return lambda layers: layers["S"]
    if model == "centre":
        return _fit_centre(pairs)
    return learn_attention(model, pairs, settings, seed=seed)


def learn_attention(
    model: str, pairs: Sequence[Pair], settings: TextureSettings, *, seed: int = 0
) -> Learnt:
    """Sample and train `settings.repeats` times; keep the best on these same, training, pairs."""
    features, tries = _FEATURES[model], []
    rows = [feature_rows(pair.layers, features) for pair in pairs]
    for repeat in range(settings.repeats):
        # The stream does not depend on the model, so all of them learn from the same cells.
        random = np.random.default_rng([seed, repeat])
        cells = [sample_cells(pair.intensity, settings.samples, random) for pair in pairs]
        x = np.concatenate([own[at] for own, at in zip(rows, cells, strict=True)])
        y = np.concatenate([p.intensity.flat[at] for p, at in zip(pairs, cells, strict=True)])
        state = int(random.integers(2**31))
        if model == "mlp":
            network = MLPRegressor(
                hidden_layer_sizes=(16,), solver="lbfgs", max_iter=100, random_state=state
            )
            regressor = make_pipeline(StandardScaler(), network)
        else:
            regressor = SonfinRegressor(**settings.attention.model_dump(), random_state=state)
        tries.append(Learnt(regressor.fit(x, y), features))
    return max(
        tries,
        key=lambda learnt: sum(percentile_rate(learnt(p.layers), *p.fixated_cells) for p in pairs),
    )


def _fit_centre(pairs: Sequence[Pair]) -> Callable[[Layers], np.ndarray]:
    """A Gaussian with the mean and SD of the fixations' places, blind to the picture."""
    places = np.concatenate(
        [np.column_stack(pair.fixated_cells) / pair.saliency.shape[::-1] for pair in pairs]
    )
    (mean_x, mean_y), (sd_x, sd_y) = places.mean(axis=0), np.maximum(places.std(axis=0), 0.02)
    return lambda layers: np.exp(
        -0.5 * (((layers["X"] - mean_x) / sd_x) ** 2 + ((layers["Y"] - mean_y) / sd_y) ** 2)
    )
