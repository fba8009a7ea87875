"""SALICON's architecture (Huang et al., 2015), refitted: one VGG-16 at two scales."""

import jax
import numpy as np
import optax

from gazerig.analysis.saliency.networks import architecture as parts
from gazerig.analysis.saliency.networks.convnets import VGG_NAME, vgg16
from gazerig.analysis.saliency.networks.layers import Weights, network_input

# 384x288 and 192x144 for a 4:3 picture: about half the original's sizes.
_FINE_CELLS, _COARSE_CELLS = 432, 108


def _features(rgb: np.ndarray) -> np.ndarray:
    fine, coarse = (
        vgg16(network_input(rgb, cells=cells, cell_px=16))[0]
        for cells in (_FINE_CELLS, _COARSE_CELLS)
    )
    return np.concatenate([fine, jax.image.resize(coarse, fine.shape, "linear")], -1)


def _start(rng: np.random.Generator) -> Weights:
    return {"inlet": parts.normal(rng, 1024, 1, gain=0.01), "inlet_bias": parts.zeros(1)}


def _forward(weights: Weights, features: jax.Array) -> jax.Array:
    return parts.rectified((features @ weights["inlet"] + weights["inlet_bias"])[..., 0])


SALICON = parts.Architecture(
    name="salicon-refitted",
    title="SALICON, refitted",
    backbone=VGG_NAME,
    features=_features,
    start=_start,
    forward=_forward,
    loss=lambda maps, targets: parts.divergence(maps, targets.measured),
    optimiser=optax.adam,
    rate=2e-3,
    epochs=10,
)
