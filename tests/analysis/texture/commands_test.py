"""`gazerig texture evaluate`, `train` and `score` on a small piloted cohort."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from gazerig.analysis.sonfin import SonfinRegressor
from gazerig.analysis.texture import (
    EdgeSettings,
    TextureSettings,
    evaluate_textures,
    load_texture_model,
    score_texture,
    study,
)
from gazerig.analysis.texture.model import training_cautions
from gazerig.cli.main import main
from gazerig.protocols import run_pilot
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import load_session, save_session
from gazerig.stimuli import load_picture
from gazerig.stimuli.defects import load_defects, plant_defects


def texture(*words):
    return main(["texture", *map(str, words)])


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Two inputs with three syntheses each, three people, and the models trained on them."""
    folder = tmp_path_factory.mktemp("textures")
    stimuli = plant_defects(folder / "set", inputs=2, per_input=3)
    run_pilot("textures", participants=3, out=folder / "sessions", stimuli=stimuli)
    settings = folder / "settings.yaml"
    settings.write_bytes(b"repeats: 1\ntextures: {bricks: {tile_px: 36}}\n")
    words = folder / "sessions", "--settings", settings, "--out", folder / "model"
    assert texture("train", *words) == 0
    return folder


@pytest.fixture
def out(lab, tmp_path, monkeypatch):
    """An output folder that holds the pairs' maps already; computing one again is a failure."""
    shutil.copytree(lab / "model" / study.CACHE, tmp_path / "out" / study.CACHE)
    monkeypatch.setattr(study, "structural_error", None)
    return tmp_path / "out"


def test_evaluate_writes_chapter_5(lab, out, capsys):
    words = lab / "sessions", "--settings", lab / "settings.yaml", "--out", out
    assert texture("evaluate", *words) == 0
    assert "Simulated participants" in capsys.readouterr().out
    attention = pd.read_csv(out / "attention.csv")
    assert attention.groupby("test").size().to_dict() == {
        "new_texture": 6 * 6,
        "new_subject": 6 * 6 * 2,
        "new_input": 6 * 4,
    }
    assert attention["percentile_rate"].between(0, 100).all() and attention["simulated"].all()
    roc = pd.read_csv(out / "roc.csv").query("test == 'new_texture' and model == 'psi'")
    area = attention.query("test == 'new_texture' and model == 'psi'")["auc"].mean()
    assert np.trapezoid(roc["true_rate"], roc["false_rate"]) == pytest.approx(area, abs=0.01)
    assert pd.read_csv(out / "edges.csv", index_col=0)["tile_px"]["inputs/bricks.png"] == 36
    page = (out / "report.html").read_text(encoding="utf-8")
    for part in ("SIMULATED", "Table 5.3", "Table A.1", "A.2 and A.3", "Paired t", "Markov"):
        assert part in page


def test_one_participant_who_rated_nothing(lab, out, tmp_path):
    recording = load_session(min((lab / "sessions").glob("*.h5")))
    recording.trials["rating"] = np.nan
    save_session(recording, tmp_path / "one.h5")
    result = evaluate_textures(tmp_path / "one.h5", out=out, settings=lab / "settings.yaml")
    assert result.ratings.empty and "new_subject" not in result.attention_means().index
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "two or more participants" in page and "too few syntheses were rated" in page


def test_too_few_pairs_leave_no_output(lab, tmp_path, capsys):
    run_pilot("textures", participants=1, out=tmp_path / "short", stimuli=lab / "set", trials=2)
    assert texture("train", tmp_path / "short", "--out", tmp_path / "out") == 1
    assert "need 4 or more" in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_score_finds_and_marks_down_new_defects(lab, tmp_path, capsys):
    new = plant_defects(tmp_path / "new", inputs=1, seed=5)
    defects = load_defects(new).query("not stimulus.str.startswith('practice')")
    damage = defects.groupby("stimulus")["strength"].sum()
    source = lab / "set/inputs/bricks.png"
    words = source, new / damage.idxmax(), "--model", lab / "model", "--out", tmp_path / "out"
    assert texture("score", *words) == 0
    assert "fitted on simulated participants" in capsys.readouterr().err
    summary = json.loads((tmp_path / "out/score.json").read_bytes())
    assert summary["simulated"] and summary["edges"]["tile_px"] == 36
    better = score_texture(source, new / damage.idxmin(), model=lab / "model")
    assert 1 <= summary["rating"] < better.rating - 0.5 <= 4.5

    attention = np.load(tmp_path / "out/attention.npy")
    assert attention.shape == (512, 512) and attention.sum() == pytest.approx(1)
    y, x = np.indices(attention.shape)
    discs = defects[defects["stimulus"] == damage.idxmax()].itertuples()
    inside = np.any([np.hypot(x - d.x_px, y - d.y_px) < d.radius_px for d in discs], axis=0)
    assert attention[inside].mean() > 1.5 * attention[~inside].mean()


def test_a_pair_unlike_any_in_training_gets_a_caution(lab):
    noise = np.random.default_rng(0).integers(0, 2, (25, 25), np.uint8).repeat(4, 0).repeat(4, 1)
    score = score_texture(lab / "set/inputs/bricks.png", 255 * noise, model=lab / "model")
    assert any("unlike those trained on" in caution for caution in score.cautions)


@pytest.mark.parametrize(("side", "most"), [(256, 1.0), (180, 3.3), (120, 4.3)])
def test_a_plain_part_costs_its_share_of_the_rating(lab, caplog, side, most):
    source = lab / "set/inputs/bricks.png"
    picture = load_picture(source)
    picture[:side, :side] = 128
    score = score_texture(source, picture, model=lab / "model")
    assert 1 <= score.rating <= most and "lacks its input's edges" in score.cautions[-1]
    assert "Structural error cannot see that" in caplog.text


def test_only_edge_options_that_differ_from_training_get_a_caution(lab):
    pair = [lab / "set/inputs/bricks.png"] * 2
    same, other = (
        score_texture(*pair, model=lab / "model", edges=EdgeSettings(tile_px=tile)).cautions
        for tile in (36, 8)
    )
    assert "only 6 rated pairs" in same[1] and "edges" not in " ".join(same).lower()
    assert "not found as in training (tile_px 8, not 36)" in " ".join(other)


def test_cautions_go_by_the_features_that_the_rating_uses(lab):
    x = np.random.default_rng(0).random((22, 5)) + np.array([0, 5, 0, 0, -0.1])
    by_f, by_b = (
        SonfinRegressor(**TextureSettings().rating.model_dump()).fit(x, 5 - 4 * x[:, i]).network_
        for i in (0, 4)
    )
    assert training_cautions(by_f, 22) == []
    assert "ignores the synthesis" in training_cautions(by_b, 22)[0]
    model = load_texture_model(lab / "model").model_copy(update={"rating": by_b})
    score = score_texture(*[lab / "set/inputs/bricks.png"] * 2, model=model)
    assert "unlike" not in " ".join(score.cautions), "D is out of range, but has no term"


@pytest.mark.parametrize(
    "change",
    [{"format_version": 2}, {"features": "phi"}, {"rating": []}, {"simulated": None}, {"x": 1}],
)
def test_a_damaged_model_is_refused(lab, tmp_path, change):
    stored = json.loads((lab / "model/texture_model.json").read_bytes())
    (tmp_path / "texture_model.json").write_text(json.dumps(stored | change), encoding="utf-8")
    with pytest.raises(GazerigError, match="not a usable texture model"):
        load_texture_model(tmp_path)


@pytest.mark.parametrize(
    ("action", "name"),
    [
        ("evaluate", "report.html"),
        ("train", "rules.txt"),
        ("error", "error.png"),
        ("score", "score.json"),
    ],
)
def test_files_of_others_are_never_replaced(lab, tmp_path, capsys, action, name):
    (tmp_path / name).write_bytes(b"mine")
    pair = [lab / "set/inputs/bricks.png"] * 2
    words = {"error": pair, "score": [*pair, "--model", lab / "model"]}
    assert texture(action, *words.get(action, [lab / "sessions"]), "--out", tmp_path) == 1
    assert f"{name} was not written by" in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
