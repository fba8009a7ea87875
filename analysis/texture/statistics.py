"""The thesis's Table 5.3: how far each model's scores lie from the users'."""

import numpy as np
import pandas as pd
from scipy.stats import t as student

STATISTICS = {
    "mean": "Mean",
    "sd": "Standard deviation",
    "average_error": "Average error: mean of |model − user|",
    "chi_square": "Chi-square distance: sum of (model − user)² / (model + user)",
    "t_absolute_error": "The thesis's t: one-sample t of |model − user| against 0",
    "p_unpaired": "The thesis's p: unpaired t-test of the means, one-tailed",
    "t_paired": "Paired t of model − user",
    "p_paired": "Its p, two-tailed",
    "pearson_r": "Pearson's r",
}


def rating_statistics(scores: pd.DataFrame, *, user: str = "user_score") -> pd.DataFrame:
    """One row for each of `STATISTICS`, and a column for each numeric column of `scores`.

    The formulas are those that reproduce the thesis's table from its Tables 5.1 and 5.2. Its t and
    its p come from different tests, so the paired test stands beside them. What is undefined, such
    as a constant's correlation, is NaN.
    """
    numbers = scores.select_dtypes("number").astype(float)
    table = {name: _compare(numbers[name].to_numpy(), numbers[user].to_numpy()) for name in numbers}
    table[user] = {key: table[user][key] for key in ("mean", "sd")}
    return pd.DataFrame(table, index=pd.Index(STATISTICS, name="statistic"))


@np.errstate(divide="ignore", invalid="ignore")
def _compare(model: np.ndarray, user: np.ndarray) -> dict[str, float]:
    count, miss = len(user), model - user
    paired = _t(miss)
    unpaired = miss.mean() / np.sqrt((model.var(ddof=1) + user.var(ddof=1)) / count)
    return {
        "mean": model.mean(),
        "sd": model.std(ddof=1),
        "average_error": np.abs(miss).mean(),
        "chi_square": np.nansum(miss**2 / (model + user)),
        "t_absolute_error": _t(np.abs(miss)),
        "p_unpaired": student.sf(abs(unpaired), 2 * count - 2),
        "t_paired": paired,
        "p_paired": 2 * student.sf(abs(paired), count - 1),
        "pearson_r": np.corrcoef(model, user)[0, 1],
    }


def _t(values: np.ndarray) -> float:
    return values.mean() / (values.std(ddof=1) / np.sqrt(len(values)))
