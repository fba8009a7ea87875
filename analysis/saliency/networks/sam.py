"""The Saliency Attentive Model's architecture (Cornia et al., 2018), refitted and narrower."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax

from gazerig.analysis.saliency.networks import architecture as parts
from gazerig.analysis.saliency.networks import convnets
from gazerig.analysis.saliency.networks.architecture import head_convolve, normal, zeros
from gazerig.analysis.saliency.networks.layers import Weights, network_input

WIDTH = 16
"""Channels of the ConvLSTM and of the priors' layers; the original has 512."""
_STEPS, _PRIORS = 4, 16
_CELLS = 1200  # 320x240 for a 4:3 picture
# Of a prior's mean x, mean y, SD x and SD y.
_LOWEST, _HIGHEST = np.array([[0.25, 0.35, 0.1, 0.2], [0.75, 0.65, 0.9, 0.8]], "f4")[..., None]


def _start(channels: int, rng: np.random.Generator) -> Weights:
    weights = {
        "inlet": normal(rng, channels, WIDTH, gain=0.5),
        "inlet_bias": zeros(WIDTH),
        "attend_x": normal(rng, 3, 3, WIDTH, WIDTH),
        "attend_h": normal(rng, 3, 3, WIDTH, WIDTH),
        "attend_bias": zeros(WIDTH),
        "attend": zeros(3, 3, WIDTH, 1),
        "gates": normal(rng, 3, 3, 2 * WIDTH, 4 * WIDTH),
        "gates_bias": zeros(4 * WIDTH),
        "outlet": abs(normal(rng, WIDTH, 1)),
        "outlet_bias": zeros(1) + 0.1,
    }
    for n in (1, 2):
        weights[f"priors{n}"] = rng.uniform(_LOWEST, _HIGHEST, (4, _PRIORS)).astype(np.float32)
        weights[f"merge{n}"] = normal(rng, 5, 5, WIDTH + _PRIORS, WIDTH)
        weights[f"merge{n}_bias"] = zeros(WIDTH)
    return weights


def _attentive_lstm(weights: Weights, x: jax.Array) -> jax.Array:
    """Four steps over the same features, each weighting them by where the last one looked."""
    seen = head_convolve(x, weights["attend_x"]) + weights["attend_bias"]
    hidden = cell = jnp.zeros_like(x)
    for _ in range(_STEPS):
        energy = jnp.tanh(seen + head_convolve(hidden, weights["attend_h"]))
        # Scaled to a mean of 1, or the features would shrink with the number of cells.
        attention = parts.spatial_softmax(head_convolve(energy, weights["attend"])) * _CELLS
        gates = head_convolve(jnp.concatenate([attention * x, hidden], -1), weights["gates"])
        enter, keep, leave, update = jnp.split(gates + weights["gates_bias"], 4, -1)
        cell = jax.nn.sigmoid(keep) * cell + jax.nn.sigmoid(enter) * jnp.tanh(update)
        hidden = jax.nn.sigmoid(leave) * jnp.tanh(cell)
    return hidden


def _gaussians(priors: jax.Array, rows: int, columns: int) -> jax.Array:
    mean_x, mean_y, sd_x, sd_y = jnp.clip(priors, _LOWEST, _HIGHEST)
    x = jnp.linspace(0, 1, columns)[None, :, None]
    y = 0.5 + jnp.linspace(-0.5, 0.5, rows)[:, None, None] * rows / columns
    return jnp.exp(-0.5 * (((x - mean_x) / sd_x) ** 2 + ((y - mean_y) / sd_y) ** 2))


def _forward(weights: Weights, features: jax.Array) -> jax.Array:
    x = _attentive_lstm(weights, jax.nn.relu(features @ weights["inlet"] + weights["inlet_bias"]))
    for n in (1, 2):
        priors = _gaussians(weights[f"priors{n}"], *x.shape[1:3])
        both = jnp.concatenate([x, jnp.broadcast_to(priors, (*x.shape[:3], _PRIORS))], -1)
        x = jax.nn.relu(head_convolve(both, weights[f"merge{n}"], 4) + weights[f"merge{n}_bias"])
    return parts.rectified(8 * (x @ weights["outlet"] + weights["outlet_bias"])[..., 0])


def _loss(maps: jax.Array, targets: parts.Targets) -> jax.Array:
    nss = (parts.z_scores(maps) * targets.points).sum((1, 2)).mean()
    cc = parts.correlation(maps, targets.measured)
    return 10 * parts.divergence(maps, targets.measured) - 2 * cc - nss


def _sam(
    title: str, backbone: str, trunk: Callable[[np.ndarray], jax.Array], channels: int
) -> parts.Architecture:
    return parts.Architecture(
        name=f"{title.lower()}-refitted",
        title=f"{title}, refitted",
        backbone=backbone,
        features=lambda rgb: np.asarray(trunk(network_input(rgb, cells=_CELLS, cell_px=8))[0]),
        start=partial(_start, channels),
        forward=_forward,
        loss=_loss,
        optimiser=optax.rmsprop,
        rate=2e-3,
        epochs=8,
        dropout=0.2,
    )


SAM_VGG = _sam("SAM-VGG", convnets.VGG_NAME, partial(convnets.vgg16, dilated=True), 512)
SAM_RESNET = _sam("SAM-ResNet", convnets.RESNET_NAME, convnets.dilated_resnet50, 2048)
