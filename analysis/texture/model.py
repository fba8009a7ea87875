"""Trained texture models: their file, and what they say of a new synthesis."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from PIL import Image
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    model_validator,
)

from gazerig.analysis.sonfin.network import Network
from gazerig.analysis.texture import grid, rating
from gazerig.analysis.texture.edges import choose_settings
from gazerig.analysis.texture.error import Picture, StructuralError, structural_error
from gazerig.analysis.texture.panels import cell_overlay, grid_to_pixels, sheet
from gazerig.analysis.texture.settings import EdgeSettings
from gazerig.session.errors import GazerigError
from gazerig.stimuli.ownership import own_files
from gazerig.stimuli.pictures import file_hash

MODEL_FILE = "texture_model.json"
SIMULATED = "This model was fitted on simulated participants: it says nothing about people."
_FEW_PAIRS = 20  # the thesis trains on 22
_MAX_BYTES = 1 << 24

logger = logging.getLogger(__name__)
_Network = Annotated[
    Network,
    PlainValidator(lambda part: part if isinstance(part, Network) else Network.from_dict(part)),
    PlainSerializer(Network.to_dict),
]


@dataclass(frozen=True, repr=False)
class Score:
    """`attention` has the synthesis's size and sums to 1. `cautions` say when not to trust it."""

    rating: float
    attention: np.ndarray
    features: dict[str, float]
    simulated: bool
    cautions: list[str]

    def __repr__(self) -> str:
        return f"<Score {self.rating:.2f}{', from simulated participants' * self.simulated}>"


class TextureModel(BaseModel):
    """An attention and a rating network over raw structural error, and what they were fitted on.

    `edges_by_input` holds the settings of the training inputs, by the hash of their files.
    `cautions` say why its ratings are weak, and come with every score.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format_version: Literal[1]
    simulated: bool
    participants: int
    pairs: int
    seed: int
    features: Literal["phi", "psi"]
    rating_scale: tuple[float, float]
    centre_radius: float
    edges: EdgeSettings
    edges_by_input: dict[str, EdgeSettings]
    attention: _Network
    rating: _Network
    cautions: list[str] = []

    @model_validator(mode="after")
    def _inputs_fit(self) -> TextureModel:
        sizes = len(self.attention.input_low), len(self.rating.input_low)
        if sizes != (len(grid.FEATURES[self.features]), len(rating.FEATURES)):
            raise ValueError("its networks do not fit its features")
        return self

    def __repr__(self) -> str:
        people = f"{self.participants} {'simulated ' * self.simulated}participants"
        rules = f"{len(self.attention)} attention and {len(self.rating)} rating rules"
        return f"<TextureModel: {rules}, from {self.pairs} pairs and {people}>"

    __str__ = __repr__


def load_texture_model(path: Path | str) -> TextureModel:
    """Read what `train_textures` saved: its folder, or the file in it."""
    file = Path(path) / MODEL_FILE if Path(path).is_dir() else Path(path)
    remedy = "Give --model the folder that `gazerig texture train` wrote."
    if not file.is_file() or file.stat().st_size > _MAX_BYTES:
        raise GazerigError(f"There is no texture model at {file}. {remedy}")
    try:
        return TextureModel.model_validate_json(file.read_bytes())
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join(map(str, [*fault["loc"], fault["msg"]]))
        raise GazerigError(f"{file} is not a usable texture model ({cause}). {remedy}") from None


def score_texture(
    input_texture: Picture,
    synthesis: Picture,
    *,
    model: TextureModel | Path | str,
    out: Path | str | None = None,
    edges: EdgeSettings | None = None,
) -> Score:
    """Predict where people look in a synthesis and how they rate it; no eye tracking is needed.

    Edges are found as in training, but for what `edges` sets. With `out`, this also writes
    score.json, attention.npy and attention.png there.
    """
    trained = model if isinstance(model, TextureModel) else load_texture_model(model)
    usual = trained.edges
    if not isinstance(input_texture, np.ndarray) and Path(input_texture).is_file():
        usual = trained.edges_by_input.get(file_hash(input_texture), usual)
    changes: dict[str, Any] = edges.model_dump(exclude_unset=True) if edges else {}
    result = structural_error(input_texture, synthesis, settings=usual.updated(**changes))

    layers = grid.cell_layers(result.error)
    cells = trained.attention.predict(grid.feature_rows(layers, trained.features))
    cells = rating.as_weights(cells.reshape(layers["E"].shape))
    features = rating.rating_features(
        layers["E"], cells, radius=trained.centre_radius, irregularity=result.irregularity
    )
    attention = grid_to_pixels(cells, result.synthesis.shape, grid.CELL_PX, grid.CELL_PX / 2)
    lowest, highest = trained.rating_scale
    rated = float(np.clip(trained.rating.predict(rating.as_inputs([features]))[0], lowest, highest))
    cautions = [SIMULATED] * trained.simulated + trained.cautions
    cautions += _other_edges(result, usual) if changes else []
    cautions += _extrapolation(trained.rating, features)
    if result.blank:
        cautions.append(
            f"The model's {rated:.2f} overlooks the {result.blank:.0%} of the synthesis that lacks "
            f"its input's edges. That part counts as {lowest:g}, so the rating is a guess."
        )
    score = Score(
        rating=rated - result.blank * (rated - lowest),
        attention=(attention / attention.sum()).astype(np.float32),
        features=dict(zip(rating.FEATURES, features.tolist(), strict=True)),
        simulated=trained.simulated,
        cautions=cautions,
    )
    for caution in score.cautions:
        logger.warning(caution)
    if out is not None:
        mark = " (SIMULATED participants)" * score.simulated
        panels = {
            f"Predicted rating {score.rating:.1f}{mark}": Image.fromarray(result.synthesis),
            f"Predicted attention{mark}": cell_overlay(result.synthesis, cells),
        }
        summary = {name: value for name, value in vars(score).items() if name != "attention"}
        with own_files(out, "texture score") as stage:
            np.save(stage / "attention.npy", score.attention)
            sheet(panels, columns=2).save(stage / "attention.png")
            text = json.dumps(summary | {"edges": result.settings.model_dump()}, indent=2)
            (stage / "score.json").write_text(text, encoding="utf-8")
    return score


def training_cautions(network: Network, rated_pairs: int) -> list[str]:
    """What is wrong with a rating network, or with the data that it was fitted on."""
    cautions = []
    if rated_pairs < _FEW_PAIRS:
        cautions.append(
            f"This model was fitted on only {rated_pairs} rated pairs, so its ratings are rough. "
            f"Train on {_FEW_PAIRS} or more."
        )
    if not _uses(network)[np.isin(rating.FEATURES, ["F", "A", "V"])].any():
        cautions.append(
            "This model's rating ignores the synthesis's structural error (it has no F, A or V). "
            "Train on several syntheses of each input, from good to bad."
        )
    return cautions


def _uses(network: Network) -> np.ndarray:
    """Whether each input has a linear term, or tells one rule from another."""
    return (network.term_slots[:, 1:] >= 0).any(axis=0) | (np.ptp(network.rule_sets, axis=0) > 0)


def _other_edges(result: StructuralError, usual: EdgeSettings) -> list[str]:
    given = result.settings.model_dump()
    trained = choose_settings(result.input, usual).model_dump()
    other = [f"{k} {given[k]:.3g}, not {trained[k]:.3g}" for k in given if given[k] != trained[k]]
    caution = f"Edges are not found as in training ({'; '.join(other)}), so the rating is a guess."
    return [caution] if other else []


def _extrapolation(network: Network, features: np.ndarray) -> list[str]:
    beyond = np.abs(network.scale_inputs(rating.as_inputs(features)) - 0.5) > 0.75
    names = ", ".join(np.array(rating.FEATURES)[beyond & _uses(network)])
    caution = f"This pair is unlike those trained on (in {names}), so its rating is a guess."
    return [caution] if names else []
