"""The frozen DINOv2-small vision transformer (Oquab et al., 2023)."""

from functools import cache

import jax
import jax.numpy as jnp
import numpy as np

from gazerig.analysis.saliency.networks.layers import Weights, download_weights, standardise

NAME = "facebook/dinov2-small"
PATCH_PX = 14
_BLOCKS, _HEADS, _WIDTH = 12, 6, 384


def dinov2(images: np.ndarray) -> list[jax.Array]:
    """Each block's output for a batch of one, as (1 + rows * columns, 384): class token first."""
    embedding, blocks = _weights()
    rows, columns = images.shape[1] // PATCH_PX, images.shape[2] // PATCH_PX
    patches = images.reshape(rows, PATCH_PX, columns, PATCH_PX, 3).transpose(0, 2, 4, 1, 3)
    kernel = embedding["patch_embeddings.projection.weight"].reshape(_WIDTH, -1)
    tokens = _embed(patches.reshape(rows * columns, -1), kernel, _offsets(rows, columns))
    outputs = []
    for block in blocks:
        tokens = _block(block, tokens)
        outputs.append(tokens)
    return outputs


@cache
def _weights() -> tuple[Weights, list[Weights]]:
    tensors = download_weights(NAME)

    def under(prefix: str) -> Weights:
        return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

    blocks = [
        {key: jax.device_put(value.T.copy()) for key, value in under(f"encoder.layer.{n}.").items()}
        for n in range(_BLOCKS)
    ]
    return under("embeddings."), blocks


@cache
def _offsets(rows: int, columns: int) -> np.ndarray:
    """What is added to each projected patch: its position's code, resampled to this grid."""
    embedding, _ = _weights()
    codes = embedding["position_embeddings"][0]
    side = round(np.sqrt(len(codes) - 1))
    grid = codes[1:].reshape(side, side, _WIDTH)
    grid = np.einsum(
        "ri,ijd,cj->rcd", _cubic(rows, side), grid, _cubic(columns, side), optimize=True
    )
    patches = grid.reshape(-1, _WIDTH) + embedding["patch_embeddings.projection.bias"]
    return np.vstack([codes[0] + embedding["cls_token"][0], patches]).astype(np.float32)


def _cubic(new: int, old: int) -> np.ndarray:
    """The cubic resampling that the model was trained with (a = -0.75; JAX and Pillow use -0.5)."""
    at = (np.arange(new)[:, None] + 0.5) * old / new - 0.5
    taps = np.floor(at).astype(int) + np.arange(-1, 3)
    d = np.abs(at - taps)
    weights = np.where(d <= 1, (1.25 * d - 2.25) * d**2 + 1, -0.75 * (d - 1) * (d - 2) ** 2)
    matrix = np.zeros((new, old))
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1)), weights)
    return matrix


@jax.jit
def _embed(patches: jax.Array, kernel: jax.Array, offsets: jax.Array) -> jax.Array:
    return jnp.pad(patches @ kernel.T, ((1, 0), (0, 0))) + offsets


@jax.jit
def _block(weights: Weights, tokens: jax.Array) -> jax.Array:
    def dense(name: str, x: jax.Array) -> jax.Array:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def norm(name: str, x: jax.Array) -> jax.Array:
        return standardise(x) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    x = norm("norm1", tokens)
    query, key, value = (
        dense(f"attention.attention.{part}", x).reshape(len(x), _HEADS, -1).swapaxes(0, 1)
        for part in ("query", "key", "value")
    )
    mixed = jax.lax.map(_attend, (query, key, value)).transpose(2, 0, 1).reshape(x.shape)
    tokens += weights["layer_scale1.lambda1"] * dense("attention.output.dense", mixed)
    hidden = dense("mlp.fc1", norm("norm2", tokens))
    hidden *= (1 + jax.lax.erf(hidden / np.float32(np.sqrt(2)))) / 2
    return tokens + weights["layer_scale2.lambda1"] * dense("mlp.fc2", hidden)


def _attend(head: tuple[jax.Array, ...]) -> jax.Array:
    """One head's softmax attention, transposed. In this form a CPU takes half the usual time."""
    query, key, value = head
    scores = key @ (query / np.sqrt(_WIDTH / _HEADS)).T
    # A channel of ones makes the product give the softmax's denominator as well.
    sums = jnp.pad(value, ((0, 0), (0, 1)), constant_values=1).T @ jnp.exp(scores - scores.max(0))
    return sums[:-1] / sums[-1]
