import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gazerig.analysis.texture import rating_statistics

# Table 5.3 as printed: user, predicted, random and uniform fixation models. It cuts off some cells
# instead of rounding them. Its 0.61 is a misprint: its own t of 7.08 comes from 0.68.
PRINTED = {
    "mean": [2.79, 2.56, 2.41, 2.32],
    "sd": [1.27, 1.28, 0.54, 0.83],
    "average_error": [0.30, 0.38, 0.68, 0.73],
    "chi_square": [3.14, 3.98, 6.95, 7.62],
    "t_absolute_error": [3.85, 5.20, 7.08, 8.24],
    "p_unpaired": [0.47, 0.22, 0.03, 0.02],
}


def test_reproduces_table_5_3(shared_papers):
    table = rating_statistics(pd.read_csv(shared_papers / "texture-attention-ratings.csv"))
    assert table["user_score"].dropna().round(2).to_dict() == {"mean": 2.77, "sd": 1.22}
    for name, printed in PRINTED.items():
        for ours, theirs in zip(table.loc[name].iloc[1:], printed, strict=True):
            assert theirs in (round(ours, 2), np.floor(100 * ours) / 100)


def test_agrees_with_scipy():
    user, model = np.random.default_rng(0).integers(1, 6, (2, 30))
    ours = rating_statistics(pd.DataFrame({"user_score": user, "model": model}))["model"]
    assert (ours["t_paired"], ours["p_paired"]) == pytest.approx(stats.ttest_rel(model, user)[:2])
    assert ours["p_unpaired"] == pytest.approx(stats.ttest_ind(model, user).pvalue / 2)


def test_perfect_and_constant_models_need_no_special_care():
    table = rating_statistics(pd.DataFrame({"user_score": [1, 3], "same": [1, 3], "flat": [2, 2]}))
    assert table.loc["average_error", ["same", "flat"]].tolist() == [0, 1]
    assert np.isnan([table.loc["p_paired", "same"], table.loc["pearson_r", "flat"]]).all()
