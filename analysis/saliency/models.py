"""The saliency models by name."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from gazerig.analysis.saliency.grids import gaussian_matrix
from gazerig.session.errors import GazerigError

DEFAULT = "dinov2"
DEEP = (DEFAULT, "salicon", "sam-vgg", "sam-resnet")
HEADS = Path(__file__).parent / "heads"
HASH_CHARS = 12
SCREEN_DEG = 30
"""The width of the 3D study's screen: 1920 px at 64 px a degree."""
INSTALL = "In gazerig's folder, run: python bootstrap.py install deep"


@dataclass(frozen=True)
class Model:
    """`saliency(picture's name, its RGB pixels, px_per_deg)` gives a map of the picture's size.

    The degree is None where nobody gave one; only a model that `needs_degree` reads it.
    `name` is for tables and folders, `about` for people. `fitted_on` holds the starts of the
    hashes of the pictures that the model has learnt from.
    """

    name: str
    about: str
    saliency: Callable[[str, np.ndarray, float | None], np.ndarray]
    fitted_on: frozenset[str] = frozenset()
    simulated: bool = False
    needs_degree: bool = False


def deep_installed() -> bool:
    return all(map(find_spec, ("jax", "optax", "safetensors", "huggingface_hub")))


def plain_name(typed: str | Path) -> str:
    """`SAM_VGG` and `sam-vgg-refitted` are `sam-vgg`. A path is never a model's name."""
    if isinstance(typed, Path):
        return ""
    name = typed.strip().lower().replace("_", "-").removesuffix("-refitted")
    return {"default": DEFAULT, "center": "centre", "itti": "itti-koch"}.get(name, name)


def load_model(typed: str | Path, pictures: list[str]) -> Model:
    """A model by its name, a head that `refit` wrote, or a folder with maps of `pictures`."""
    name, path = plain_name(typed), Path(typed)
    if name == "itti-koch":
        from gazerig.analysis.saliency.itti_koch import itti_koch

        about = "Itti-Koch: contrast in intensity, colour and orientation. Nothing is fitted."
        return Model(name, about, lambda _, rgb, __: itti_koch(rgb))
    if name == "centre":
        about = "Baseline: a central Gaussian whose sigma is a quarter of each side."
        return Model(name, about, _centre)
    if name in DEEP or path.is_file():
        if not deep_installed():
            raise GazerigError(f"The model {typed} needs the deep-learning runtime. {INSTALL}")
        from gazerig.analysis.saliency.networks.heads import load_head

        if name in DEEP:
            return load_head(HEADS / f"{name}.safetensors").as_model()
        return load_head(path).as_model(suffix=f"-{path.stem}")
    if path.is_dir():
        from gazerig.analysis.saliency.user_maps import find_maps, load_map

        files, folder = find_maps(path, pictures), path.resolve().name
        return Model(
            f"maps-{folder}",
            f"Your own maps, from the folder {folder}.",
            lambda picture, rgb, _: load_map(files[picture], rgb.shape[:2]),
        )
    raise GazerigError(
        f"There is no model, head file or folder of maps named {typed}. "
        f"The models are {', '.join(DEEP)}, itti-koch and centre."
    )


def _centre(name: str, rgb: np.ndarray, px_per_deg: float | None) -> np.ndarray:
    down, across = (gaussian_matrix(size, 1, 0.25) for size in rgb.shape[:2])
    return down * across.T
