"""Features, samples, folds and transitions, on pairs small enough to work out by hand."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gazerig.analysis.pipeline.parallel import Workers
from gazerig.analysis.texture import EdgeSettings, TextureSettings, grid
from gazerig.analysis.texture.attention import sample_cells
from gazerig.analysis.texture.rating import rating_features
from gazerig.analysis.texture.study import Pair, Study
from gazerig.analysis.texture.transitions import STEPS, count_transitions, relate_to_score
from gazerig.analysis.texture.validation import make_folds, validate
from gazerig.stimuli.sets import Stimulus


def make_study(inputs=3, per_input=4, people="abcd"):
    random, pairs = np.random.default_rng(0), []
    for number in range(inputs * per_input):
        fixations = pd.DataFrame(random.uniform(0, 120, (40, 2)), columns=["x_px", "y_px"]).assign(
            participant=np.resize(list(people), 40), row=0, order=range(40), duration_s=0.3
        )
        stimulus = Stimulus(f"s{number}", Path(), input=f"i{number % inputs}")
        maps = random.random((12, 12)) * (number + 1), random.random((6, 6))
        pairs.append(Pair(stimulus, EdgeSettings(), (120, 120), *maps, fixations, 1 + number / 4))
    return Study(pairs, list(people), (1, 5), True, [])


def test_gradients_are_taken_on_the_fine_grid_and_then_averaged():
    layers = grid.cell_layers(np.array([[0.0, 1, 3], [2, 5, 3], [4, 4, 8]]))
    assert layers["E"].tolist() == [[2, 3], [4, 8]]
    assert layers["Gx"].tolist() == [[1, 0], [2, 0]]
    assert layers["Gy"].tolist() == [[1.75, 2.5], [0, 0]]
    assert grid.feature_rows(layers, "phi")[1].tolist() == [3, 0.75, 0.25]
    assert grid.feature_rows(layers, "psi")[2].tolist() == [2, 0, 0.25, 0.75]


def test_intensity_sums_whole_tenths_of_a_second_in_20_px_cells():
    cells = grid.intensity_map(
        [0, 19.9, 20, 45], [0, 19, 0, 21], [0.299, 0.7 - 0.4, 0.2, 1], (2, 3)
    )
    assert cells.tolist() == [[5, 2, 0], [0, 0, 10]]


def test_samples_are_half_above_and_half_below_the_median_fixated_cell():
    intensity = np.concatenate([np.zeros(100), np.arange(1, 61)]).reshape(10, 16)
    cells = sample_cells(intensity, 50, np.random.default_rng(0))
    assert set(intensity.flat[cells[:50]]) == set(range(31, 61))
    assert len(set(cells[50:])) == 50 and intensity.flat[cells[50:]].max() <= 30


def test_rating_features():
    error, gaze = np.zeros((2, 4, 4))
    error[0, 0], gaze[0, 0], gaze[1, 1], gaze[3, 3] = 0.8, 30, 10, -5
    same = {"radius": 0.25, "irregularity": 0.1}
    assert rating_features(error, gaze, **same) == pytest.approx([0.6, 0.25, 0.05, 0.0375, 0.1])
    assert rating_features(error, np.ones((4, 4)), **same)[0] == pytest.approx(0.05)


def test_errors_are_normalised_within_each_input():
    study = make_study()
    peaks = np.reshape([pair.error.max() for pair in study.normalised("peak").pairs], (4, 3))
    assert (peaks[-1] == 1).all() and (peaks[:-1] < 1).all()
    raw, standard = (
        np.reshape([pair.error for pair in it.pairs], (4, 3, -1))
        for it in (study, study.normalised())
    )
    np.testing.assert_allclose(standard[:, 1].ravel(), stats.zscore(raw[:, 1].ravel()))


def test_lone_syntheses_keep_their_raw_errors():
    study = make_study(inputs=5, per_input=1)
    kept = study.normalised()
    assert kept.pairs == study.pairs and kept.normalisation == "raw"
    assert "Errors stay raw" in kept.notes[0]


def test_shuffling_moves_every_pairs_gaze_and_score_together():
    study = make_study()
    by_score = {pair.score: pair for pair in study.pairs}
    for own, mixed in zip(study.pairs, study.shuffled(0).pairs, strict=True):
        assert mixed.score != own.score and mixed.error is own.error
        assert mixed.fixations.equals(by_score.pop(mixed.score).fixations)


def test_folds_keep_apart_what_they_test():
    held = {
        "new_texture": lambda pairs: {pair.stimulus.name for pair in pairs},
        "new_subject": lambda pairs: {p for pair in pairs for p in pair.fixations["participant"]},
        "new_input": lambda pairs: {pair.stimulus.input for pair in pairs},
    }
    folds = make_folds(make_study(), seed=1)
    assert [len(fold.testing) for fold in folds] == [6, 6, 12, 12, 4, 4, 4]
    assert all(not held[f.test](f.training) & held[f.test](f.testing) for f in folds)
    assert sorted(pair.stimulus.input for pair in folds[0].testing) == sorted(
        ["i0", "i1", "i2"] * 2
    )
    assert {fold.test for fold in make_folds(make_study(1, 4, "a"), 0)} == {"new_texture"}


def test_held_out_gaze_and_scores_do_not_reach_the_models():
    study = make_study()
    held = make_folds(study, 0)[0].testing
    changed = [
        replace(pair, score=5, fixations=pair.fixations.assign(x_px=3.0)) if pair in held else pair
        for pair in study.pairs
    ]
    before, after = (
        validate(it, TextureSettings(samples=10), workers=Workers(1), tests=["new_texture"])
        for it in (study, replace(study, pairs=changed))
    )
    name, layers = held[0].stimulus.name, held[0].layers
    np.testing.assert_array_equal(before.psi[name](layers), after.psi[name](layers))
    blind = ["predicted_fixation_model", "uniform_fixation_model", "constant"]
    assert before.ratings[:6][blind].equals(after.ratings[:6][blind])
    assert not before.ratings[6:][blind].equals(after.ratings[6:][blind])


def test_steps_stay_within_a_trial_and_on_the_synthesis():
    error = np.zeros((12, 12))
    error[:, 6:] = 1
    fixations = pd.DataFrame(
        {
            "x_px": [10, 10, 90, 90, 10, 90, 10],
            "y_px": 10,
            "row": [0, 0, 0, 0, 0, 1, 1],
            "order": [0, 1, 2, 3, 5, 6, 7],
        }
    )
    (row,) = count_transitions(
        [replace(make_study().pairs[0], error=error, fixations=fixations)]
    ).to_dict("records")
    assert [row[step] for step in STEPS] == [1, 1, 1, 1]
    assert (row["broken_share"], row["switch_rate"]) == (0.5, 0.5)


def test_partial_correlation_removes_what_broken_area_explains():
    area, noise, other = np.random.default_rng(0).normal(size=(3, 200))
    measure = area + noise / 3
    table = pd.DataFrame({"broken_share": area, "score": other / 3 - area, "switch_rate": measure})
    row = relate_to_score(table.assign(p_regular_to_broken=0, p_broken_to_broken=np.nan)).iloc[2]
    assert (row["rho"], row["p"]) == pytest.approx(tuple(stats.spearmanr(measure, table["score"])))
    assert row["rho"] < -0.8 and abs(row["partial_rho"]) < 0.25
