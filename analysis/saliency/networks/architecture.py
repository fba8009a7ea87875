"""What a deep model is: a frozen backbone, and a head that can be fitted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from gazerig.analysis.saliency.networks.layers import Weights


class Targets(NamedTuple):
    """What a batch of pictures is fitted to, on the head's output grid. Each map sums to 1."""

    points: jax.Array
    """The fixations, blurred only enough to lie between cells."""
    measured: jax.Array
    """The fixations under a Gaussian of one degree."""
    down: jax.Array
    across: jax.Array
    """`down @ density @ across` is a density blurred as it will be when written."""


@dataclass(frozen=True)
class Architecture:
    """One definition serves fitting and predicting.

    `features` turns a picture into (rows, columns, channels). `forward` takes a batch of those
    and gives maps that sum to 1, `upscale` times finer. Its first layer is the weight `inlet`,
    with the bias `inlet_bias`, so that the features' scaling can be folded into it.
    """

    name: str
    title: str
    backbone: str
    features: Callable[[np.ndarray], np.ndarray]
    start: Callable[[np.random.Generator], Weights]
    forward: Callable[[Weights, jax.Array], jax.Array]
    loss: Callable[[jax.Array, Targets], jax.Array]
    optimiser: Callable[[float], optax.GradientTransformation]
    rate: float
    epochs: int
    upscale: int = 1
    dropout: float = 0.0
    members: int = 1
    """More than one makes an ensemble that sees mirrored pictures too, and learns its entropy."""


def normal(rng: np.random.Generator, *shape: int, gain: float = 1.0) -> np.ndarray:
    """Starting weights that keep the variance of their input."""
    return (rng.normal(size=shape) * gain / np.sqrt(np.prod(shape[:-1]))).astype(np.float32)


def zeros(*shape: int) -> np.ndarray:
    return np.zeros(shape, np.float32)


def head_convolve(x: jax.Array, kernel: jax.Array, dilation: int = 1) -> jax.Array:
    """`layers.convolve` as one matrix product, whose gradient is far quicker on a CPU."""
    size, (rows, columns) = len(kernel), x.shape[1:3]
    pad = (dilation * (size // 2),) * 2
    padded = jnp.pad(x, ((0, 0), pad, pad, (0, 0)))
    starts = range(0, size * dilation, dilation)
    shifted = [padded[:, i : i + rows, j : j + columns] for i in starts for j in starts]
    return jnp.concatenate(shifted, -1) @ kernel.reshape(-1, kernel.shape[-1])


def spatial_softmax(logits: jax.Array) -> jax.Array:
    return jax.nn.softmax(logits, axis=(1, 2))


def rectified(outputs: jax.Array) -> jax.Array:
    """Maps that sum to 1. A ReLU would give no gradient where it wrongly says zero."""
    maps = jax.nn.softplus(outputs) + 1e-12
    return maps / maps.sum((1, 2), keepdims=True)


def z_scores(maps: jax.Array) -> jax.Array:
    centred = maps - maps.mean((1, 2), keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean((1, 2), keepdims=True) + 1e-14)


def divergence(predicted: jax.Array, measured: jax.Array) -> jax.Array:
    """Mean Kullback-Leibler divergence over the batch."""
    return (measured * jnp.log((measured + 1e-9) / (predicted + 1e-9))).sum((1, 2)).mean()


def correlation(predicted: jax.Array, measured: jax.Array) -> jax.Array:
    return (z_scores(predicted) * z_scores(measured)).mean()
