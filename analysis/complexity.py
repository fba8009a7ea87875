"""The 3D study's tables: VAC per view and per object, and its reliability."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from gazerig.analysis.placement import Picture
from gazerig.analysis.vac import Vac, two_clusters

MIN_PICTURES = 5
"""A correlation over fewer pictures than this says too little to report."""


@dataclass(frozen=True)
class Complexity:
    """`vac.csv`, `vac_objects.csv` and `reliability.csv`. The last two may be empty."""

    views: pd.DataFrame
    objects: pd.DataFrame
    reliability: pd.DataFrame


def summarize_vac(
    records: Mapping[str, dict[str, Any]], pictures: Mapping[str, Picture], sizes: list[int]
) -> Complexity:
    """Gather each picture's `Vac` fields, `observers`, bootstrap `errors` and `split` entropies."""
    measures = [field.name for field in fields(Vac)]
    views = pd.DataFrame(
        [
            (
                name,
                pictures[name].object,
                pictures[name].view,
                it["observers"],
                *map(it.get, measures),
            )
            for name, it in records.items()
        ],
        columns=["stimulus", "object", "view", "observers", *measures],
    )
    if views.empty:
        return Complexity(views, pd.DataFrame(), pd.DataFrame())
    ratio = views["surface_ratio"].to_numpy()
    errors = np.array([it["errors"] for it in records.values()]) / ratio[:, None]
    views["vac_low"], views["vac_high"] = _interval(views["vac"], errors, views["observers"])
    views["cluster"] = ""

    objects = []
    for name, own in views[(views["object"] != "") & views["vac"].notna()].groupby("object"):
        if len(own) > 1:
            views.loc[own.index, "cluster"] = np.where(two_clusters(own["vac"]), "high", "low")
        mean = own["vac"].mean()
        low, high = _interval(mean, errors[own.index].mean(axis=0), own["observers"].min())
        objects.append(
            {
                "object": name,
                "views": len(own),
                **own[measures].mean(),
                "vac_low": low[0],
                "vac_high": high[0],
                "vac_range": own["vac"].max() - own["vac"].min(),
            }
        )
    split = np.array([it["split"] for it in records.values()])
    everyone = int(views["observers"].median())
    return Complexity(views, pd.DataFrame(objects), _reliability(split, ratio, sizes, everyone))


def _interval(estimate: Any, errors: NDArray, observers: Any) -> tuple[NDArray, NDArray]:
    """95% interval: the estimate, plus or minus Student's t times the bootstrap's RMS error.

    A resample holds fewer different people than the cohort, so its map has less entropy.
    Percentiles are therefore off centre, and the resamples' SD alone gives too narrow an interval.
    """
    error = np.sqrt(pd.DataFrame(np.atleast_2d(errors) ** 2).mean(axis=1).to_numpy())
    reach = stdtrit(np.asarray(observers) - 1, 0.975) * error
    return np.asarray(estimate) - reach, np.asarray(estimate) + reach


def _reliability(split: NDArray, ratio: NDArray, sizes: list[int], everyone: int) -> pd.DataFrame:
    """Pearson's r over pictures between two separate groups, for each group size.

    The last row is for the whole cohort, which has no second group: it is the Spearman-Brown
    projection from the largest size.
    """
    rows: list[dict[str, Any]] = []
    for place, size in enumerate(sizes):
        row: dict[str, Any] = {"observers": size, "basis": "split"}
        for measure, divisor in (("vac", ratio), ("entropy", np.ones_like(ratio))):
            values = split[:, place] / divisor[:, None, None]
            r = pd.Series([_pearson(values[:, draw]) for draw in range(values.shape[1])])
            row |= {f"{measure}_r": r.mean(), f"{measure}_r_sd": r.std()}
        if np.isfinite(row["vac_r"]):
            rows.append(row)
    if rows:
        times = everyone / rows[-1]["observers"]
        largest = {key: max(rows[-1][key], 0) for key in ("vac_r", "entropy_r")}
        projected = {key: times * r / (1 + (times - 1) * r) for key, r in largest.items()}
        rows.append({"observers": everyone, "basis": "projected", **projected})
    return pd.DataFrame(rows)


def _pearson(pairs: NDArray) -> float:
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if len(pairs) < MIN_PICTURES or not np.ptp(pairs, axis=0).all():
        return np.nan
    return float(np.corrcoef(pairs.T)[0, 1])
