import numpy as np
import pytest

from gazerig.analysis import resampling
from gazerig.analysis.complexity import summarize_vac
from gazerig.analysis.maps import fixation_map
from gazerig.analysis.metrics import inter_observer_congruency
from gazerig.analysis.placement import Picture
from gazerig.analysis.vac import entropy

SHAPE, SIGMA = (270, 480), (16.0, 16.0)


def looks(rng, people, spread=40.0):
    """Nine fixations each, around a spot that differs a little from person to person."""
    centres = rng.normal((240, 135), 15, (people, 1, 2))
    x, y = (centres + rng.normal(0, spread, (people, 9, 2))).reshape(-1, 2).T
    return x, y, np.arange(people).repeat(9)


def coarse(x, y, who):
    return resampling.observer_maps(x, y, who, np.ones(len(x)), SHAPE, SIGMA)


def summary(cohorts, sizes):
    records = {}
    for name, (x, y, who) in enumerate(cohorts):
        bits, seen, people = (
            entropy(fixation_map(x, y, SHAPE, SIGMA)),
            coarse(x, y, who),
            who[-1] + 1,
        )
        records[str(name)] = {
            **dict.fromkeys(["entropy_bits", "mask_entropy_bits", "vac"], bits),
            "surface_ratio": 1.0,
            "observers": people,
            "errors": resampling.bootstrap_errors(seen, people=people, resamples=60, seed=name),
            "split": resampling.split_entropy(seen, people=people, sizes=sizes, seed=0),
        }
    return summarize_vac(records, {it: Picture(it, (1, 1), ()) for it in records}, sizes)


def test_the_coarse_grid_gives_the_full_map_s_entropy_and_congruency():
    x, y, who = looks(np.random.default_rng(0), 15, spread=60)
    seen = coarse(x, y, who)
    full = entropy(fixation_map(x, y, SHAPE, SIGMA))
    assert entropy(seen.maps.sum(axis=0)) == pytest.approx(full, abs=0.06)
    exact = inter_observer_congruency(x, y, who, SHAPE, SIGMA)
    assert resampling.congruency(seen) == pytest.approx(exact, abs=0.025)


def test_intervals_cover_the_mean_over_fresh_cohorts():
    rng = np.random.default_rng(1)
    views = summary([looks(rng, 20) for _ in range(100)], []).views
    truth = views["vac"].mean()
    assert ((views["vac_low"] < truth) & (truth < views["vac_high"])).mean() >= 0.9
    half_width = (views["vac_high"] - views["vac_low"]).mean() / 2
    assert 1.5 < half_width / views["vac"].std() < 3.5


def test_reliability_rises_with_observers_only_if_the_pictures_differ():
    rng = np.random.default_rng(2)
    unlike = summary([looks(rng, 16, it) for it in np.linspace(20, 45, 40)], [1, 8]).reliability
    alike = summary([looks(rng, 16) for _ in range(40)], [1, 8]).reliability
    assert list(unlike["observers"]) == [1, 8, 16]
    one, half, whole = unlike["vac_r"]
    assert 0.2 < one < half - 0.1
    assert whole == pytest.approx(2 * half / (1 + half))
    assert alike["vac_r"][:2].abs().max() < 0.3


@pytest.mark.parametrize(
    ("observers", "sizes"), [(1, []), (2, [1]), (9, [1, 2, 3, 4]), (34, [1, 2, 3, 4, 7, 11, 17])]
)
def test_group_sizes(observers, sizes):
    assert resampling.group_sizes(observers) == sizes
