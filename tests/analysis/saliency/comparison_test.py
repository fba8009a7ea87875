import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

from gazerig.analysis.saliency.comparison import table_one


def views(*, skill, ratio=None):
    rng = np.random.default_rng(1)
    ratio = rng.uniform(0.12, 0.45, 84) if ratio is None else np.full(84, ratio)
    bits, other = rng.normal(3, 0.3, (2, 84))
    return pd.DataFrame(
        {
            "stimulus": [f"{n}.png" for n in range(84)],
            "object": [f"object{n // 4}" for n in range(84)],
            "model": "mine",
            "surface_ratio": ratio,
            "measured_vac": bits / ratio,
            "vac": (skill * bits + (1 - skill) * other) / ratio,
            **dict.fromkeys(["nss", "cc", "auc"], 0.5),
        }
    )


def test_correlations_match_scipy_and_the_textbook_partial():
    rows = views(skill=0.6)
    mine, size = table_one(rows).itertuples()
    expected = pearsonr(rows.vac, rows.measured_vac)
    assert mine.view_r == pytest.approx(expected.statistic)
    assert (mine.view_r_low, mine.view_r_high) == pytest.approx(
        expected.confidence_interval(), abs=1e-4
    )
    r = np.corrcoef([rows.vac, rows.measured_vac, 1 / rows.surface_ratio])
    partial = (r[0, 1] - r[0, 2] * r[1, 2]) / np.sqrt((1 - r[0, 2] ** 2) * (1 - r[1, 2] ** 2))
    assert mine.view_partial_r == pytest.approx(partial)
    means = [column.to_numpy().reshape(21, 4).mean(1) for column in (rows.vac, rows.measured_vac)]
    assert (mine.objects, mine.object_r) == (21, pytest.approx(pearsonr(*means).statistic))
    assert (size.model, size.view_r) == ("size-only", pytest.approx(r[1, 2]))
    assert np.isnan([size.view_partial_r, size.nss]).all()


def test_a_model_that_knows_only_size_is_unmasked_by_the_partial():
    mine = table_one(views(skill=0)).iloc[0]
    assert mine.view_r > 0.85
    assert abs(mine.view_partial_r) < 0.25


def test_without_masks_size_explains_nothing():
    mine, size = table_one(views(skill=0.6, ratio=1.0)).itertuples()
    assert mine.view_r > 0.6
    assert np.isnan([mine.view_partial_r, size.view_r]).all()
