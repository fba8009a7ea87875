"""Frozen ImageNet trunks, VGG-16 and ResNet-50, as SALICON and SAM alter them."""

from functools import cache, partial

import jax
import numpy as np

from gazerig.analysis.saliency.networks.layers import Weights, convolve, download_weights, max_pool

VGG_NAME = "timm/vgg16.tv_in1k"
RESNET_NAME = "timm/resnet50.tv_in1k"

_VGG_BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
# Per stage: blocks, stride, dilation. The last two stages dilate where the classifier strides.
_RESNET_STAGES = ((3, 1, 1), (4, 2, 1), (6, 1, 2), (3, 1, 4))


def vgg16(images: np.ndarray, *, dilated: bool = False) -> jax.Array:
    """The last convolution's 512 channels, at 1/16 of the input's size, or 1/8 if `dilated`."""
    return _vgg16(_vgg_weights(), images, dilated)


def dilated_resnet50(images: np.ndarray) -> jax.Array:
    """The last stage's 2048 channels at 1/8 of the input's size."""
    return _resnet50(_resnet_weights(), images)


@cache
def _vgg_weights() -> Weights:
    tensors = download_weights(VGG_NAME, "features.")
    return jax.device_put(
        {k: v.transpose(2, 3, 1, 0) if v.ndim == 4 else v for k, v in tensors.items()}
    )


@partial(jax.jit, static_argnums=2)
def _vgg16(weights: Weights, x: jax.Array, dilated: bool) -> jax.Array:
    for block, layers in enumerate(_VGG_BLOCKS):
        spread = dilated and block == 4
        if block:
            x = max_pool(x, 2, 1, (0, 1)) if spread else max_pool(x, 2, 2)
        for layer in layers:
            x = convolve(x, weights[f"features.{layer}.weight"], dilation=2 if spread else 1)
            x = jax.nn.relu(x + weights[f"features.{layer}.bias"])
    return x


@cache
def _resnet_weights() -> Weights:
    """Each convolution's kernel and bias, with the batch normalisation after it folded in."""
    tensors = download_weights(RESNET_NAME)
    folded = {}
    for key, kernel in tensors.items():
        if kernel.ndim == 4:
            name = key.removesuffix(".weight")
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            gain = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + 1e-5)
            bias = tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * gain
            folded[name] = kernel.transpose(2, 3, 1, 0) * gain, bias
    return jax.device_put(folded)


@jax.jit
def _resnet50(weights: Weights, x: jax.Array) -> jax.Array:
    def layer(name: str, x: jax.Array, stride: int = 1, dilation: int = 1) -> jax.Array:
        kernel, bias = weights[name]
        return convolve(x, kernel, stride=stride, dilation=dilation) + bias

    x = max_pool(jax.nn.relu(layer("conv1", x, 2)), 3, 2, (1, 1))
    for stage, (blocks, stride, dilation) in enumerate(_RESNET_STAGES, 1):
        for block in range(blocks):
            name = f"layer{stage}.{block}"
            y = jax.nn.relu(layer(f"{name}.conv1", x))
            y = jax.nn.relu(layer(f"{name}.conv2", y, 1 if block else stride, dilation))
            shortcut = x if block else layer(f"{name}.downsample.0", x, stride)
            x = jax.nn.relu(layer(f"{name}.conv3", y) + shortcut)
    return x
