"""What the networks share. Arrays are (batch, rows, columns, channels)."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from PIL import Image
from safetensors import safe_open

from gazerig.session.errors import GazerigError

Weights = dict[str, Any]

_FILE = "model.safetensors"
_ASPECT_STEP = (4 / 3) ** 0.5
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_SD = np.array([0.229, 0.224, 0.225], np.float32)


def download_weights(name: str, prefix: str = "") -> dict[str, np.ndarray]:
    """The tensors of a model on huggingface.co whose keys start with `prefix`, cached on disk."""
    # Asking the hub about a file that is already here would stall a computer that is offline.
    cached = try_to_load_from_cache(name, _FILE)
    try:
        path = cached if isinstance(cached, str) else hf_hub_download(name, _FILE)
    except OSError as error:
        raise GazerigError(
            f"The backbone {name} could not be fetched from huggingface.co ({error}). It is needed "
            "once: connect to the internet, or point HF_HOME at a copy of another computer's "
            "cache, or use --model itti-koch."
        ) from error
    with safe_open(path, "np") as file:
        return {key: file.get_tensor(key) for key in file.keys() if key.startswith(prefix)}  # noqa: SIM118


def network_input(rgb: np.ndarray, *, cells: int, cell_px: int) -> np.ndarray:
    """A batch of one: the picture at about `cells` square cells, standardised.

    It is stretched by at most a tenth, unless it is over eight times as long as it is wide.
    """
    # Each new grid takes seconds to compile, so shapes snap to steps that include 4:3 and 16:9.
    steps = round(np.emath.logn(_ASPECT_STEP, np.clip(rgb.shape[1] / rgb.shape[0], 1 / 8, 8)))
    aspect = _ASPECT_STEP**steps
    size = [round(np.sqrt(cells * ratio)) * cell_px for ratio in (aspect, 1 / aspect)]
    resized = Image.fromarray(rgb).resize((size[0], size[1]), Image.Resampling.BICUBIC)
    return ((np.asarray(resized, np.float32) / 255 - _IMAGENET_MEAN) / _IMAGENET_SD)[None]


def convolve(x: jax.Array, kernel: jax.Array, *, stride: int = 1, dilation: int = 1) -> jax.Array:
    """Zero-padded convolution with a (rows, columns, in, out) kernel."""
    if kernel.shape[0] == 1:
        return x[:, ::stride, ::stride] @ kernel[0, 0]
    pad = dilation * (kernel.shape[0] // 2)
    return jax.lax.conv_general_dilated(
        x,
        kernel,
        (stride, stride),
        [(pad, pad)] * 2,
        rhs_dilation=(dilation, dilation),
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
    )


def max_pool(x: jax.Array, size: int, stride: int, pad: tuple[int, int] = (0, 0)) -> jax.Array:
    window, strides = (1, size, size, 1), (1, stride, stride, 1)
    return jax.lax.reduce_window(
        x, -jnp.inf, jax.lax.max, window, strides, [(0, 0), pad, pad, (0, 0)]
    )


def standardise(x: jax.Array) -> jax.Array:
    """Mean 0 and variance 1 over the channels."""
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-6)
