"""Refitting on a planted rule: these observers look at the blue square and never at the red."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from recordings import CORNER, make_recording, trial

from gazerig.analysis import predict, refit
from gazerig.analysis.saliency.networks import heads
from gazerig.cli.main import main
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import save_session


@pytest.fixture(autouse=True)
def colours_for_features(monkeypatch):
    """Backbones have their own tests; here each cell's features are a projection of its colour."""
    for name, it in heads.ARCHITECTURES.items():
        channels = len(it.start(np.random.default_rng(0))["inlet"])
        mix = np.random.default_rng(1).normal(size=(3, channels)).astype(np.float32) / 255

        def features(rgb, mix=mix):
            return (rgb[10::20, 10::20] - np.float32(128)) @ mix

        monkeypatch.setitem(heads.ARCHITECTURES, name, replace(it, features=features))


@pytest.fixture
def looks(tmp_path):
    (tmp_path / "set").mkdir()
    rng, looks = np.random.default_rng(0), {}
    for number in range(12):
        picture = np.full((240, 320, 3), 128, np.uint8)
        for cell, colour in zip(rng.permutation(12), [(255, 0, 0), (0, 0, 255)], strict=False):
            y, x = 80 * (cell // 4) + 20, 80 * (cell % 4) + 20
            picture[y : y + 40, x : x + 40] = colour
        Image.fromarray(picture).save(tmp_path / "set" / f"p{number:02}.png")
        looks[f"p{number:02}.png"] = [(x + 8, y + 20), (x + 32, y + 20)]
    rows = [(name, *point) for name, points in looks.items() for point in points]
    table = pd.DataFrame(rows, columns=["stimulus", "x_px", "y_px"])
    table.to_csv(tmp_path / "gaze.csv", index=False)
    return looks


@pytest.fixture
def options(looks, tmp_path):
    gaze = {"fixations": tmp_path / "gaze.csv", "px_per_deg": 20}
    return {"pictures": tmp_path / "set", "out": tmp_path / "lab.safetensors", **gaze}


@pytest.mark.parametrize(("model", "epochs"), [("dinov2", 8), ("salicon", 8), ("sam-vgg", 20)])
def test_a_head_learns_the_rule_and_predict_gives_its_score(options, tmp_path, model, epochs):
    scores = refit(**options, model=model, from_scratch=True, epochs=epochs).iloc[0]
    assert scores.cc > 0.7
    result = predict(**options | {"out": tmp_path / "out"}, model=options["out"])
    assert result.vac.nss[[0, 6]].mean() == pytest.approx(scores.nss, rel=0.01)
    assert any("was fitted on 10 pictures" in note for note in result.notes)


def test_the_same_seed_gives_the_same_file(options):
    files = []
    for seed in (3, 3, 4):
        refit(**options, model="salicon", from_scratch=True, epochs=2, seed=seed, overwrite=True)
        files.append(options["out"].read_bytes())
    assert files[0] == files[1] != files[2]


def test_sessions_move_the_shipped_head_and_simulated_ones_mark_it(looks, tmp_path, capsys):
    pictures, session, head = (str(tmp_path / it) for it in ("set", "A.h5", "lab.safetensors"))
    trials = [trial(name, np.add(points, CORNER)) for name, points in looks.items()]
    save_session(make_recording("A", trials, stimuli=tmp_path / "set", simulated=True), session)
    words = ["refit", pictures, "--sessions", session, "--model", "salicon", "--out", head]
    assert main(words) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.strip()]
    cc = {row[0]: float(row[3]) for row in rows if row[0] in ("new", "shipped")}
    assert cc["new"] > cc["shipped"]
    result = predict(pictures, out=tmp_path / "out", model=head)
    assert pd.read_csv(result.out / "vac.csv").simulated.all()
    assert "OSIE" in (result.out / "report.html").read_text(encoding="utf-8")
    assert main(words) == 1, "a head is not replaced unasked"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "itti-koch"}, "cannot be refitted"),
        ({"out": "head.pkl"}, "ends in .safetensors"),
        ({"fixations": None}, "no gaze"),
        ({"max_pictures": 3}, "Only 3"),
        ({"epochs": 0}, "--epochs is 0"),
    ],
)
def test_refusals(options, change, message):
    with pytest.raises(GazerigError, match=message):
        refit(**options | change)
    assert not options["out"].exists()
