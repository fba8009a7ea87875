"""Fit the adaptive detector's network: `python benchmarks/fit_adaptive.py LUND2013_FOLDER`."""

import argparse
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import binary_dilation
from scipy.signal import lfilter
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from gazerig.analysis.events.adaptive import WEIGHTS, Network
from gazerig.analysis.events.features import describe_gaze
from gazerig.analysis.events.labels import DROPOUT_S, runs, sample_interval
from gazerig.session.geometry import Screen
from gazerig.session.progress import progress

LUND_SCREEN = Screen(1024, 768, 380, 300, 670)
FIXATION, SACCADE, PSO, BLINK = range(4)
# By Lund's codes. On a still picture its "pursuit" is a drifting fixation, which users want kept.
_CLASSES = np.array([-1, FIXATION, SACCADE, PSO, FIXATION, BLINK, BLINK])
COPIES = 96
Examples = tuple[np.ndarray, np.ndarray]


class Labelled(NamedTuple):
    time_s: np.ndarray
    gaze_deg: np.ndarray
    """x + iy, NaN where lost."""
    codes: np.ndarray
    """Lund's label codes, a row for each coder."""


def read_lund(path: Path) -> Labelled:
    table = pd.read_csv(path)
    x, y = LUND_SCREEN.to_degrees(table["x_px"], table["y_px"])
    gaze = np.where((table["x_px"] == 0) & (table["y_px"] == 0), np.nan, x + 1j * y)
    codes = table[["label_RA", "label_MN"]].to_numpy().T
    return Labelled(table["time_ms"].to_numpy() / 1000, gaze, codes)


def synthetic_scanpath(rng: np.random.Generator) -> Labelled:
    """Ten seconds of main-sequence saccades with no oscillation, as smoothing trackers give."""
    parts, codes, position = [], [], 0j
    drift = rng.uniform(0, 0.008) * (rng.random() < 0.8)
    # Some sources jump from place to place; others smear each saccade.
    pace = rng.choice([0, 0.5, 0.5, 0.5, 0.5, 0.8])
    while sum(map(len, parts)) < 5000:
        count = int(np.clip(rng.lognormal(np.log(130), 0.5), 40, 600))
        parts.append(position + np.cumsum(drift * _white(rng, count)))
        size = np.exp(rng.uniform(np.log(0.6), np.log(35)))
        u = np.linspace(0, 1, 2 + int((2.2 * size + 21) * pace * rng.uniform(0.7, 1.2)))[1:]
        u = u if pace else np.repeat([0.0, 1.0], 3)
        move = size * np.exp(2j * np.pi * rng.random())
        parts.append(parts[-1][-1] + move * u**3 * (10 - 15 * u + 6 * u**2))
        position = parts[-1][-1]
        codes += [1] * count + [2] * u.size
    gaze = np.concatenate(parts)
    return Labelled(np.arange(gaze.size) / 500, gaze, np.array([codes]))


def _white(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.normal(size=count) + 1j * rng.normal(size=count)


def vary_blinks(source: Labelled, rng: np.random.Generator) -> Labelled:
    """The recording with each blink at another pace and depth: there are few to learn from."""
    gaze, pace = source.gaze_deg.copy(), np.ones(source.time_s.size)
    for start, stop in zip(*runs((source.codes == 5).any(axis=0)), strict=True):
        pace[start:stop] = np.exp(rng.normal(0, 0.3))
        ends = gaze[max(start - 1, 0)], gaze[min(stop, gaze.size - 1)]
        if np.isfinite(ends).all():
            line = np.linspace(*ends, stop - start)
            gaze[start:stop] = line + (gaze[start:stop] - line) * np.exp(rng.normal(-0.15, 0.4))
    place = np.interp(np.arange(1, pace.sum()), np.cumsum(pace), np.arange(pace.size))
    time = np.arange(place.size) * sample_interval(source.time_s)
    pick = np.rint(place).astype(int)
    # Elsewhere samples are taken whole, so that the noise keeps its character.
    between = np.interp(place, np.arange(pace.size), gaze)
    return Labelled(time, np.where(pace[pick] == 1, gaze[pick], between), source.codes[:, pick])


def degrade(source: Labelled, rng: np.random.Generator, *, mild: bool) -> Labelled:
    """The recording as another person and tracker might give it. `mild` keeps it high-speed."""
    source = vary_blinks(source, rng)
    time = source.time_s * np.exp(rng.normal(0, 0.1))
    gaze = source.gaze_deg if rng.random() < 0.5 else -source.gaze_deg.conj()
    turn = rng.normal(0, 0.3) if (source.codes == 5).any() else rng.uniform(0, 2 * np.pi)
    gaze = gaze * np.exp(rng.normal(0, 0.2) + 1j * turn)
    rate = rng.choice([500, 500, 500, 250, 200] if mild else [50, 60, 60, 90, 120, 120, 300, 500])
    step = max(1, round(1 / rate / sample_interval(time)))
    pick = slice(rng.integers(step), None, step)
    time, gaze, codes = time[pick], gaze[pick], source.codes[:, pick].copy()

    if not mild and rng.random() < 0.35:
        # Some trackers average several frames, which spreads a saccade over more of them.
        side = rng.uniform(0.15, 0.33)
        gaze = np.convolve(np.pad(gaze, 1, "edge"), [side, 1 - 2 * side, side], "valid")
        codes[binary_dilation(codes == 2, [[1, 1, 1]]) & (codes == 1)] = 2

    low, high = (0.002, 0.05) if mild else (0.02, 0.6)
    colour = rng.choice([0, rng.uniform(0, 0.8)])
    noise = lfilter([np.sqrt(1 - colour**2)], [1, -colour], _white(rng, time.size))
    # Noise comes and goes with the gaze direction, and differs between the axes.
    swell = np.interp(time, np.linspace(0, time[-1], 16), np.exp(rng.normal(0, 0.35, 16)))
    noise = noise.real + 1j * noise.imag * np.exp(rng.normal(0, 0.3))
    noise *= np.where(rng.random(time.size) < rng.choice([0, 0.005]), 5, 1)
    noise *= swell * np.exp(rng.uniform(np.log(low), np.log(high))) * (rng.random() < 0.93)
    if mild and rng.random() < 0.4:
        # Bursts in which the tracker wavers between two readings of the pupil.
        burst = np.interp(time, np.linspace(0, time[-1], 80), rng.random(80)) > 0.75
        flips = np.convolve(rng.random(time.size) < rng.uniform(0.05, 0.3), [1, 1], "same") > 0
        noise += burst * flips * rng.uniform(0.1, 0.5) * np.exp(2j * np.pi * rng.random())
    gaze = gaze + noise

    if rng.random() < (0.25 if mild else 0.6):
        for _ in range(rng.integers(1, 25)):
            start, lasts = rng.uniform(0, time[-1]), np.exp(rng.uniform(np.log(0.004), np.log(0.3)))
            span = slice(*np.searchsorted(time, [start, start + lasts]))
            gaze[span] = np.nan
            if lasts >= DROPOUT_S:
                codes[:, span] = 5
    return Labelled(time, gaze, codes)


def examples(source: Labelled | None, seed: int) -> Examples:
    """Features and classes from degraded copies of a recording, or of synthetic scanpaths."""
    rng = np.random.default_rng(seed)
    rows, classes = [], []
    for copy in range(COPIES):
        time, gaze, codes = degrade(source or synthetic_scanpath(rng), rng, mild=copy % 2 == 0)
        grid, _, features = describe_gaze(time, gaze.real, gaze.imag, sample_interval(time))
        nearest = np.searchsorted((time[1:] + time[:-1]) / 2, grid)
        found = _CLASSES[codes[:, nearest]]
        # Most moments lie deep in a fixation and teach little. More are kept near events.
        near = np.convolve((found != FIXATION).any(axis=0), np.ones(15), "same") > 0
        chosen = np.flatnonzero(rng.random(grid.size) < np.where(near, 0.6, 0.25))
        rows.append(features[:, chosen].T)
        classes.append(found[rng.integers(len(found), size=chosen.size), chosen])
    return np.concatenate(rows), np.concatenate(classes)


def fit(sets: list[Examples], seed: int = 0) -> Network:
    """A network of two hidden layers, with the scaling of its inputs folded into the first."""
    features, classes = (np.concatenate(part) for part in zip(*sets, strict=True))
    mean, spread = features.mean(axis=0), features.std(axis=0)
    features = (features - mean) / spread
    model = MLPClassifier((64, 32), alpha=0.05, batch_size=512, warm_start=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the schedule is fixed on purpose
        for rate, epochs in ((3e-3, 4), (1e-3, 2), (2e-4, 1)):
            model.set_params(learning_rate_init=rate, max_iter=epochs).fit(features, classes)
    weights, biases = [w.T for w in model.coefs_], list(model.intercepts_)
    weights[0] = weights[0] / spread
    biases[0] = biases[0] - weights[0] @ mean
    return [
        np.column_stack(layer).astype(np.float32) for layer in zip(weights, biases, strict=True)
    ]


def all_examples(recordings: list[Labelled]) -> list[Examples]:
    """One set for each recording, in order, and a last one that is synthetic."""
    sources = progress([*recordings, None], "Making examples")
    return [examples(source, seed) for seed, source in enumerate(sources)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    recordings = [read_lund(path) for path in sorted(parser.parse_args().folder.glob("*.csv"))]
    if not recordings:
        parser.error("the folder holds no CSV files")
    np.savez(WEIGHTS, *fit(all_examples(recordings)))
    print(f"Wrote {WEIGHTS}, from {len(recordings)} recordings")


if __name__ == "__main__":
    main()
