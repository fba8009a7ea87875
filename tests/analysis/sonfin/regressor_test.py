import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.utils.estimator_checks import check_estimator
from sonfin_problems import mackey_glass, plant

from gazerig.analysis.sonfin import SonfinRegressor, draw_rules
from gazerig.session.errors import GazerigError


def rmse(model, x, y):
    return np.sqrt(np.mean((model.predict(x) - y) ** 2))


def test_is_a_scikit_learn_regressor():
    results = check_estimator(SonfinRegressor(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("problem", [plant, mackey_glass])
def test_defaults_solve_the_standard_problems(problem, seed):
    x, y, *test = problem()
    assert rmse(SonfinRegressor(random_state=seed).fit(x, y), *test) <= 0.01


def test_learns_a_stream_one_sample_at_a_time():
    x, y, *test = mackey_glass()
    model, counts = SonfinRegressor(), []
    for at in np.tile(np.arange(len(x)), 2):
        counts.append(model.partial_fit(x[[at]], y[[at]]).n_rules_)
    assert counts[0] == 1 < counts[-1]
    assert rmse(model, *test) < 0.1 * y.std()


def test_batch_boundaries_do_not_matter_once_the_scales_are_set():
    x, y, test, _ = plant()
    whole, parts = (SonfinRegressor().partial_fit(x[:70], y[:70]) for _ in range(2))
    whole.partial_fit(x[70:], y[70:])
    for start in range(70, 200, 13):
        parts.partial_fit(x[start : start + 13], y[start : start + 13])
    np.testing.assert_allclose(parts.predict(test), whole.predict(test))


def test_a_higher_threshold_gives_more_rules_up_to_the_limit():
    x, y, *_ = mackey_glass()
    counts = [
        SonfinRegressor(threshold=level, max_iter=1, max_rules=40).fit(x, y).n_rules_
        for level in (1e-6, 0.003, 0.5)
    ]
    assert counts[0] < counts[1] < counts[2] == 40


def test_backpropagation_lowers_the_error():
    x, y, *test = mackey_glass()
    fixed, moved = (SonfinRegressor(learning_rate=rate).fit(x, y) for rate in (0, 0.004))
    assert rmse(moved, *test) < 0.9 * rmse(fixed, *test)


def test_no_fuzzy_set_is_narrower_than_the_floor():
    x, y, *_ = plant()
    free, held = (SonfinRegressor(min_width=w).fit(x, y).network_.widths for w in (0.01, 0.2))
    assert free.min() < 0.2 <= held.min()


def test_terms_are_added_for_the_inputs_that_matter():
    random = np.random.default_rng(0)
    x = random.random((500, 3))
    model = SonfinRegressor(beta=1).fit(x, 2 + 3 * x[:, 1] + random.normal(0, 0.01, 500))
    assert model.network_.term_slots.tolist() == [[-1, -1, 1, -1]]


def test_units_do_not_matter():
    x, y, test, _ = plant()
    scaled = SonfinRegressor().fit(x * [1e4, 1e-4] + 7, y * 1e-3 + 5)
    np.testing.assert_allclose(
        (scaled.predict(test * [1e4, 1e-4] + 7) - 5) * 1e3,
        SonfinRegressor().fit(x, y).predict(test),
        atol=1e-5,
    )


def test_degenerate_data_gives_finite_answers():
    constant = SonfinRegressor().fit(np.ones((30, 2)), np.full(30, 0.1))
    np.testing.assert_allclose(constant.predict([[1, 1], [1e6, -1e6]]), 0.1)


def test_the_written_rules_are_the_model():
    x, y, test, _ = plant()
    model = SonfinRegressor().fit(pd.DataFrame(x, columns=["level", "drive"]), y)
    columns = dict(zip(["level", "drive"], test.T, strict=True))
    firing, answers = [], []
    for sentence in model.rules():
        premise, consequent = sentence.split(": IF ")[1].split(" THEN y = ")
        sets = [part.split()[::2] for part in premise.split(" AND ")]
        firing.append(np.exp(-sum(((columns[n] - float(m)) / float(s)) ** 2 for n, m, s in sets)))
        constant, *words = consequent.split()
        terms = zip(words[::3], words[1::3], words[2::3], strict=True)
        answers.append(sum((float(s + a) * columns[n] for s, a, n in terms), np.zeros(len(test))))
        answers[-1] += float(constant)
    by_hand = np.average(answers, axis=0, weights=firing)
    np.testing.assert_allclose(by_hand, model.predict(pd.DataFrame(columns)), atol=0.01)


def test_the_first_ellipse_is_the_rule_that_the_samples_fire():
    x, y, *_ = plant()
    axes = Figure().subplots()
    draw_rules(axes, SonfinRegressor().fit(x, y).network_, x[[25]], most=3)
    assert len(axes.patches) == 3
    assert np.hypot(*(axes.patches[0].center - x[25])) < 0.3


def test_a_saved_model_predicts_and_learns_on_alike(tmp_path):
    x, y, more_x, more_y = plant()
    model = SonfinRegressor().fit(x, y)
    model.save(tmp_path / "model.json")
    loaded = SonfinRegressor.load(tmp_path / "model.json")
    assert loaded.get_params() == model.get_params()
    np.testing.assert_array_equal(loaded.predict(x), model.predict(x))
    for each in (model, loaded):
        each.partial_fit(more_x + 0.3, more_y)
    np.testing.assert_allclose(loaded.predict(x), model.predict(x))


@pytest.mark.parametrize(
    ("part", "value"),
    [("rule_sets", [[0, 99]]), ("widths", [0, 1]), ("weights", "text"), ("anchors", None)],
)
def test_a_damaged_file_is_refused(tmp_path, part, value):
    path = tmp_path / "model.json"
    SonfinRegressor().fit([[0, 0]], [1]).save(path)
    stored = json.loads(path.read_bytes())
    stored["network"][part] = value
    path.write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(GazerigError, match="cannot be read as a SONFIN"):
        SonfinRegressor.load(path)
