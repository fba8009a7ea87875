"""A fitted head: its file, and the maps that it gives."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import jax
import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from gazerig.analysis.saliency.grids import blur
from gazerig.analysis.saliency.models import SCREEN_DEG, Model
from gazerig.analysis.saliency.networks.architecture import Architecture
from gazerig.analysis.saliency.networks.dinov2_head import DINOV2
from gazerig.analysis.saliency.networks.layers import Weights
from gazerig.analysis.saliency.networks.salicon import SALICON
from gazerig.analysis.saliency.networks.sam import SAM_RESNET, SAM_VGG
from gazerig.analysis.saliency.spread import expected_entropy, spread
from gazerig.session.atomic import atomic_file
from gazerig.session.errors import GazerigError

ARCHITECTURES = {"dinov2": DINOV2, "salicon": SALICON, "sam-vgg": SAM_VGG, "sam-resnet": SAM_RESNET}


class Details(BaseModel):
    """What a head's file says of itself, as JSON in its `gazerig` metadata."""

    format_version: Literal[1] = 1
    model: str
    credit: str
    """The data that it was fitted on."""
    simulated: bool
    fitted_on: list[str]
    """The starts of those pictures' hashes."""
    fixations: int = Field(ge=1, le=10**7)
    """Their median number of fixations."""
    entropy_line: tuple[FiniteFloat, FiniteFloat] = (1.0, 0.0)
    """Slope and offset from `expected_entropy` to measured entropy."""


@dataclass(frozen=True)
class Head:
    """Each array of `weights` has the ensemble's members along its first axis."""

    weights: Weights
    details: Details

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.details.model]

    def densities(self, features: np.ndarray) -> np.ndarray:
        """Each member's output for one picture's features."""
        return np.asarray(_ensemble(self.architecture, self.weights, features.astype(np.float32)))

    def saliency(
        self, features: np.ndarray, shape: tuple[int, ...], px_per_deg: float | None
    ) -> np.ndarray:
        densities = self.densities(features)
        if self.architecture.members == 1:
            # The paper's models know no degree: their output is only enlarged and smoothed.
            return blur(densities[0], shape, (0, 0))
        px_per_deg = px_per_deg or max(shape) / SCREEN_DEG
        expected = expected_entropy(densities, shape, px_per_deg, self.details.fixations)
        slope, offset = self.details.entropy_line
        return spread(densities.mean(axis=0), shape, px_per_deg, slope * expected + offset)

    def as_model(self, suffix: str = "") -> Model:
        it = self.architecture
        return Model(
            it.name + suffix,
            f"{it.title}, on the frozen backbone {it.backbone}. Fitted on {self.details.credit}",
            lambda _, rgb, degree: self.saliency(it.features(rgb), rgb.shape[:2], degree),
            frozenset(self.details.fitted_on),
            self.details.simulated,
            needs_degree=it.members > 1,
        )

    def save(self, path: Path) -> None:
        tensors = {key: np.ascontiguousarray(value) for key, value in self.weights.items()}
        with atomic_file(path) as partial_file:
            partial_file.write_bytes(save(tensors, {"gazerig": self.details.model_dump_json()}))


def load_head(path: Path) -> Head:
    """Read a head. The file holds arrays and text alone, so reading it runs no code."""
    remedy = "Give a .safetensors file that this version's `gazerig refit` wrote."
    try:
        with safe_open(path, "np") as file:
            details = Details.model_validate_json((file.metadata() or {})["gazerig"])
            it = ARCHITECTURES[details.model]
            weights = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, ValueError):
        raise GazerigError(f"{path} is not a saliency head. {remedy}") from None
    wanted = {k: (it.members, *v.shape) for k, v in it.start(np.random.default_rng(0)).items()}
    shapes = {key: value.shape for key, value in weights.items()}
    if shapes != wanted or not all(np.isfinite(value).all() for value in weights.values()):
        raise GazerigError(f"The weights in {path} do not fit {it.name}. {remedy}")
    return Head(weights, details)


@partial(jax.jit, static_argnums=0)
def _ensemble(it: Architecture, weights: Weights, features: jax.Array) -> jax.Array:
    return jax.lax.map(lambda member: it.forward(member, features[None])[0], weights)
