"""The 3D study's Table 1: how well predicted VAC follows measured VAC."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazerig.analysis.complexity import MIN_PICTURES

SIZE_ONLY = "size-only"
MAP_SCORES = ["nss", "cc", "auc"]


def table_one(views: pd.DataFrame) -> pd.DataFrame:
    """One row per model and one for object size alone, from rows of `model` and `stimulus`.

    `views` also needs `object`, `surface_ratio`, `vac`, `measured_vac` and the `MAP_SCORES`.
    Object-wise figures use each object's mean over its views. The partial correlations hold
    1 / surface_ratio constant, since predicted and measured VAC share that factor.
    """
    views = views.dropna(subset="measured_vac").assign(size=lambda it: 1 / it["surface_ratio"])
    sizes = views.drop_duplicates("stimulus").assign(vac=lambda it: it["size"], model=SIZE_ONLY)
    rows = []
    for model, own in pd.concat([views, sizes.drop(columns=MAP_SCORES)]).groupby(
        "model", sort=False
    ):
        known = own.dropna(subset="vac")
        named = known[known["object"] != ""].groupby("object")
        objects = named[["vac", "measured_vac", "size"]].mean()
        r = pearson(known["vac"], known["measured_vac"])
        low, high = _interval(r, len(known))
        rows.append(
            {
                "model": model,
                "views": len(known),
                "view_r": r,
                "view_r_low": low,
                "view_r_high": high,
                "view_partial_r": _partial(known),
                "objects": len(objects),
                "object_r": pearson(objects["vac"], objects["measured_vac"]),
                "object_partial_r": _partial(objects),
                **own[MAP_SCORES].mean(),
            }
        )
    return pd.DataFrame(rows)


def pearson(first: ArrayLike, second: ArrayLike) -> float:
    """Pearson's r; NaN for too few pairs, or where either side is constant."""
    pairs = np.array([first, second], float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    if pairs.shape[1] < MIN_PICTURES or pairs.std(axis=1).min() < 1e-9:
        return np.nan
    return float(np.corrcoef(pairs)[0, 1])


def _partial(rows: pd.DataFrame) -> float:
    if len(rows) < MIN_PICTURES or np.ptp(rows["size"]) == 0:
        return np.nan
    design = np.vander(rows["size"], 2)
    both = rows[["vac", "measured_vac"]].to_numpy()
    return pearson(*(both - design @ np.linalg.lstsq(design, both)[0]).T)


def _interval(r: float, pairs: int) -> tuple[float, float]:
    """Fisher's 95% interval."""
    if not abs(r) < 1:
        return r, r
    low, high = np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / np.sqrt(pairs - 3))
    return float(low), float(high)
