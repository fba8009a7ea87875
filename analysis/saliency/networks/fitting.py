"""Fit a head on stored features."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import jax
import numpy as np
import optax

from gazerig.analysis.maps import fixation_map
from gazerig.analysis.saliency.grids import gaussian_matrix
from gazerig.analysis.saliency.networks.architecture import Architecture, Targets
from gazerig.analysis.saliency.networks.heads import ARCHITECTURES, Details, Head
from gazerig.analysis.saliency.networks.layers import Weights
from gazerig.analysis.saliency.observed import Gaze
from gazerig.analysis.saliency.spread import BLUR_DEG, expected_entropy
from gazerig.analysis.vac import entropy
from gazerig.session.errors import GazerigError
from gazerig.session.progress import progress

_BATCH = 4
_POINT_SIGMA_CELLS = 0.8
_MIN_FOR_SLOPE = 50


@dataclass(frozen=True)
class Example:
    """One picture. `file` holds its features, then perhaps its mirror image's, each of `grid`.

    Pictures of one `group` (the views of an object) are left out together.
    """

    file: Path
    grid: tuple[int, ...]
    shape: tuple[int, ...]
    gaze: Gaze
    group: int

    def features(self) -> np.ndarray:
        return np.load(self.file, mmap_mode="r")

    def measured(self) -> np.ndarray:
        return fixation_map(self.gaze.x_px, self.gaze.y_px, self.shape, self.gaze.px_per_deg)


def fit_head(
    examples: Sequence[Example], details: Details, *, start: Head | None, epochs: int, seed: int
) -> Head:
    """Fit from `start`, at a third of the usual rate, or from random weights.

    Each member of an ensemble leaves out its own share of the groups. Its predictions for those
    give the line from expected to measured entropy.
    """
    it, rng = ARCHITECTURES[details.model], np.random.default_rng(seed)
    groups = np.unique([example.group for example in examples], return_inverse=True)[1]
    folds = groups % it.members if it.members > 1 else np.full(len(examples), -1)
    sample = (example.features()[0] for example in examples[:: -(-len(examples) // 32)])
    cells = np.concatenate([f.reshape(-1, f.shape[-1])[::3] for f in sample], dtype=np.float32)
    mean, sd = cells.mean(axis=0), cells.std(axis=0)
    sd += sd.mean() / 10  # a channel may be silent on these pictures and not on others

    members = []
    for member in range(it.members):
        if start:
            weights = {key: value[member] for key, value in start.weights.items()}
            weights = _rescale(weights, -mean / sd, 1 / sd)
        else:
            weights = it.start(rng)
        own = [example for example, fold in zip(examples, folds, strict=True) if fold != member]
        batches = list(_batches(own, epochs, rng))
        rates = optax.warmup_cosine_decay_schedule(0, it.rate, len(batches) // 10, len(batches))
        rates = np.asarray(rates(np.arange(len(batches)))) / (3 if start else 1)
        state = it.optimiser(0.0).init(weights)
        label = f"Fitting head {member + 1} of {it.members}"
        for batch, rate in progress(zip(batches, rates, strict=True), label, total=len(rates)):
            kept = (rng.random(len(sd)) >= it.dropout) / np.float32(1 - it.dropout)
            inputs = _inputs(it, batch, rng)
            weights, state = jax.block_until_ready(
                _step(it, weights, state, rate, mean, sd, kept, *inputs)
            )
        members.append(_rescale(jax.device_get(weights), mean, sd))

    stacked = {key: np.stack([member[key] for member in members]) for key in members[0]}
    if not all(np.isfinite(value).all() for value in stacked.values()):
        raise GazerigError("The fit diverged. Try another --seed, or fewer --epochs.")
    head = Head(stacked, details)
    return head if it.members == 1 else _with_entropy_line(head, examples, folds)


def _rescale(weights: Weights, mean: np.ndarray, sd: np.ndarray) -> Weights:
    """Weights that give for `x` what these give for `(x - mean) / sd`."""
    inlet = weights["inlet"] / sd[:, None]
    return weights | {"inlet": inlet, "inlet_bias": weights["inlet_bias"] - mean @ inlet}


def _batches(
    examples: Sequence[Example], epochs: int, rng: np.random.Generator
) -> Iterator[list[Example]]:
    """Shuffled batches, each of pictures on one grid."""
    grids = defaultdict(list)
    for index, example in enumerate(examples):
        grids[example.grid].append(index)
    for _ in range(epochs):
        filled = [
            np.resize(rng.permutation(indices), (-(-len(indices) // _BATCH), _BATCH))
            for indices in grids.values()
        ]
        for batch in rng.permutation(np.concatenate(filled)):
            yield [examples[index] for index in batch]


def _inputs(
    it: Architecture, batch: list[Example], rng: np.random.Generator
) -> tuple[np.ndarray, Targets]:
    rows, columns = (it.upscale * size for size in batch[0].grid[:2])
    features, targets = [], []
    for example in batch:
        views, gaze = example.features(), example.gaze
        mirrored = rng.integers(len(views))
        height, width = example.shape
        x, y = gaze.x_px * columns / width, gaze.y_px * rows / height
        degree = np.maximum(np.array([rows / height, columns / width]) * gaze.px_per_deg, 0.5)
        maps = [
            fixation_map(x, y, (rows, columns), sigma)[:, :: -1 if mirrored else 1]
            for sigma in (_POINT_SIGMA_CELLS, tuple(degree))
        ]
        down = gaussian_matrix(rows, rows, BLUR_DEG * degree[0] / rows)
        across = gaussian_matrix(columns, columns, BLUR_DEG * degree[1] / columns)
        features.append(views[mirrored])
        targets.append((*maps, down, across))
    return np.stack(features), Targets._make(map(np.stack, zip(*targets, strict=True)))


@partial(jax.jit, static_argnums=0)
def _step(
    it: Architecture,
    weights: Weights,
    state: optax.OptState,
    rate: float,
    mean: np.ndarray,
    sd: np.ndarray,
    kept: np.ndarray,
    features: jax.Array,
    targets: Targets,
) -> tuple[Weights, optax.OptState]:
    def loss(weights: Weights) -> jax.Array:
        # Scaling and dropping channels in the weights is far cheaper than in the features.
        dropped = weights | {"inlet": weights["inlet"] * kept[:, None]}
        return it.loss(it.forward(_rescale(dropped, mean, sd), features.astype("float32")), targets)

    updates, state = it.optimiser(rate).update(jax.grad(loss)(weights), state, weights)
    return optax.apply_updates(weights, updates), state


def _with_entropy_line(head: Head, examples: Sequence[Example], folds: np.ndarray) -> Head:
    pairs = []
    for example, fold in progress(zip(examples, folds, strict=True), "Entropy", total=len(folds)):
        unseen = head.densities(example.features()[0])[[fold]]
        degree, fixations = example.gaze.px_per_deg, head.details.fixations
        guess = expected_entropy(unseen, example.shape, degree, fixations)
        pairs.append((guess, entropy(example.measured())))
    expected, measured = np.transpose(pairs)
    # With few pictures, or pictures all alike, a fitted slope would be mostly chance.
    slope = np.polyfit(expected, measured, 1)[0] if len(pairs) >= _MIN_FOR_SLOPE else 1.0
    slope = float(np.clip(slope, 0.5, 1.5))
    line = (slope, float(measured.mean() - slope * expected.mean()))
    return replace(head, details=head.details.model_copy(update={"entropy_line": line}))
