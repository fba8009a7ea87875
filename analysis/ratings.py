"""From participants' ratings to one score per picture (section 4.4 of the texture study)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

COLUMNS = ["stimulus", "score", "sd", "ratings_used", "ratings_dropped", "response_time_s"]


def keep_ratings(ratings: ArrayLike, *, limit_sd: float = 3.0) -> NDArray[np.bool_]:
    """Which ratings survive recursive outlier removal. NaN (no rating) never does.

    Ratings more than `limit_sd` sample standard deviations from the mean are dropped, and this is
    repeated on the rest until none is. The study says "3 times variance", read here as 3 SD.
    """
    ratings = np.asarray(ratings, dtype=float)
    keep = np.isfinite(ratings)
    while keep.sum() > 2:
        kept = ratings[keep]
        outlier = keep & (np.abs(ratings - kept.mean()) > limit_sd * kept.std(ddof=1) + 1e-12)
        if not outlier.any():
            break
        keep &= ~outlier
    return keep


def score_ratings(trials: pd.DataFrame, *, limit_sd: float = 3.0) -> pd.DataFrame:
    """One row per rated picture, from a table with the columns `stimulus` and `rating`.

    `score` and `sd` describe the ratings that `keep_ratings` keeps; `response_time_s` is the
    median over all of them, where the table has that column.
    """
    rows = []
    rated = trials[trials["rating"].notna()]
    for stimulus, group in rated.groupby("stimulus", observed=True):
        kept = group["rating"][keep_ratings(group["rating"], limit_sd=limit_sd)]
        times = group["response_time_s"].dropna() if "response_time_s" in group else []
        median = np.median(times) if len(times) else np.nan
        rows.append((stimulus, kept.mean(), kept.std(), len(kept), len(group) - len(kept), median))
    return pd.DataFrame(rows, columns=COLUMNS)
