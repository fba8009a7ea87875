"""Our own model: small convolutional heads on four blocks of DINOv2-small."""

from functools import partial

import jax
import numpy as np
import optax

from gazerig.analysis.saliency.networks import architecture as parts
from gazerig.analysis.saliency.networks import dinov2
from gazerig.analysis.saliency.networks.architecture import head_convolve, normal, zeros
from gazerig.analysis.saliency.networks.layers import Weights, network_input, standardise

_CELLS = 768  # 448x336 for a 4:3 picture
_BLOCKS = (6, 8, 10, 12)
_WIDTH = 32
_standardise = jax.jit(standardise)


def _features(rgb: np.ndarray) -> np.ndarray:
    images = network_input(rgb, cells=_CELLS, cell_px=dinov2.PATCH_PX)
    outputs = dinov2.dinov2(images)
    stacked = np.hstack([_standardise(outputs[block - 1]) for block in _BLOCKS])[1:]
    return stacked.reshape(images.shape[1] // dinov2.PATCH_PX, -1, stacked.shape[1])


def _start(rng: np.random.Generator) -> Weights:
    return {
        "inlet": normal(rng, 384 * len(_BLOCKS), _WIDTH, gain=0.3),
        "inlet_bias": zeros(_WIDTH),
        "place": normal(rng, 4, _WIDTH, gain=0.3),
        "near": normal(rng, 3, 3, _WIDTH, _WIDTH),
        "scene": normal(rng, _WIDTH, _WIDTH, gain=0.3),
        "far": normal(rng, 3, 3, _WIDTH, _WIDTH),
        "outlet": normal(rng, 3, 3, _WIDTH, 4, gain=0.1),
        "prior": zeros(4, 1),
    }


def _forward(weights: Weights, features: jax.Array) -> jax.Array:
    batch, rows, columns, _ = features.shape
    x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    place = np.stack([x, y, x**2, y**2], -1).astype(np.float32)
    h = jax.nn.gelu(features @ weights["inlet"] + weights["inlet_bias"] + place @ weights["place"])
    scene = h.mean((1, 2), keepdims=True) @ weights["scene"]
    h += jax.nn.gelu(head_convolve(h, weights["near"]) + scene)
    h += jax.nn.gelu(head_convolve(h, weights["far"], 3))
    # Each patch gives a value for each of its four quarters.
    quarters = head_convolve(h, weights["outlet"]) + place @ weights["prior"]
    logits = quarters.reshape(batch, rows, columns, 2, 2).swapaxes(2, 3)
    return parts.spatial_softmax(logits.reshape(batch, 2 * rows, 2 * columns))


def _loss(density: jax.Array, targets: parts.Targets) -> jax.Array:
    cc = parts.correlation(targets.down @ density @ targets.across, targets.measured)
    return parts.divergence(density, targets.points) - 2 * cc


DINOV2 = parts.Architecture(
    name="dinov2",
    title="gazerig's own model",
    backbone=dinov2.NAME,
    features=_features,
    start=_start,
    forward=_forward,
    loss=_loss,
    optimiser=partial(optax.adamw, weight_decay=0.05),
    rate=3e-3,
    epochs=7,
    upscale=2,
    dropout=0.3,
    members=5,
)
