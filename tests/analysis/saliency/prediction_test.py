import numpy as np
import pandas as pd
import pytest
from PIL import Image
from recordings import CORNER, make_recording, make_stimuli, trial

from gazerig.analysis import analyze, predict
from gazerig.analysis.maps import fixation_map
from gazerig.analysis.saliency import models
from gazerig.analysis.vac import vac
from gazerig.cli.main import main
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import save_session
from gazerig.stimuli.pictures import load_mask

NAMES = [f"p{n}.png" for n in range(6)]
SHAPE = (240, 320)
# Gaze is more spread on each picture than on the last.
LOOKS = {
    name: [(40.5 + 45 * k, 60.5 + 20 * k) for k in range(n + 1)] for n, name in enumerate(NAMES)
}


@pytest.fixture
def pictures(tmp_path):
    return make_stimuli(tmp_path / "set", NAMES, masks=True)


@pytest.fixture
def maps(tmp_path):
    (tmp_path / "mine").mkdir()
    for name, looks in LOOKS.items():
        np.save(tmp_path / "mine" / name[:2], fixation_map(*np.transpose(looks), SHAPE, 20))
    return tmp_path / "mine"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_the_vac_written_is_that_of_the_map_written(pictures, maps, out):
    predict(pictures, out=out, model=[maps, "centre"], px_per_deg=30)
    table = pd.read_csv(out / "vac.csv")
    assert list(table.stimulus) == NAMES
    for row in table.itertuples():
        mask, stem = load_mask(pictures / f"{row.stimulus[:2]}.mask.png"), row.stimulus[:2]
        own = vac(np.load(out / f"{stem}.npy"), mask, px_per_deg=30)
        centre = vac(np.load(out / "centre" / f"{stem}.npy"), mask, px_per_deg=30)
        assert (row.vac, row.surface_ratio, row.centre_vac, row.size_only) == pytest.approx(
            (own.vac, own.surface_ratio, centre.vac, 1 / own.surface_ratio)
        )


def test_without_the_extra_the_default_is_itti_koch_and_says_so(tmp_path, out, monkeypatch, capsys):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    rng = np.random.default_rng(0)
    for name, size in {"a.png": (50, 70), "a.jpg": (90, 40), "v1.2.png": (30, 30)}.items():
        Image.fromarray(rng.integers(0, 256, (*size, 3), np.uint8)).save(tmp_path / name)
    assert main(["predict", str(tmp_path), "--out", str(out)]) == 0
    for text in (capsys.readouterr().out, (out / "report.html").read_text(encoding="utf-8")):
        assert "itti-koch because the extra" in text
        assert "One degree is 64 px, the default" in text
        assert "no masks" in text
    shapes = {path.name: np.load(path).shape for path in out.glob("*.npy")}
    assert shapes == {"a.png.npy": (50, 70), "a.jpg.npy": (90, 40), "v1.2.npy": (30, 30)}
    with pytest.raises(GazerigError, match="install deep"):
        predict(tmp_path, out=out, model="salicon")


def test_the_true_maps_score_perfectly_against_sessions(pictures, maps, out, tmp_path):
    trials = [trial(name, np.add(looks, CORNER)) for name, looks in LOOKS.items()]
    for code in ("A", "B"):
        recording = make_recording(code, trials, stimuli=pictures, simulated=True)
        save_session(recording, tmp_path / f"{code}.h5")
    result = predict(pictures, out=out, model=maps, sessions=sorted(tmp_path.glob("*.h5")))
    measured = analyze(sorted(tmp_path.glob("*.h5")), out=tmp_path / "measured")
    truth = pd.read_csv(measured.out / "vac.csv").vac
    np.testing.assert_allclose(result.vac.measured_vac, truth, rtol=1e-4)
    assert any("6 pictures did not fill" in note for note in result.notes)
    table = result.table1.set_index("model")
    assert list(table.index) == ["maps-mine", "centre", "size-only"]
    assert table.loc["maps-mine", "cc"] > 0.99
    assert table.loc["maps-mine", "view_r"] == pytest.approx(result.vac.vac.corr(truth), abs=1e-4)
    assert table.loc["maps-mine", ["view_r", "view_partial_r"]].min() > 0.95
    assert table.loc["centre", "cc"] < 0.7
    assert result.vac.px_per_deg[0] == pytest.approx(20, abs=0.01)
    assert pd.read_csv(out / "table1.csv").simulated.all()
    assert "SIMULATED" in (out / "report.html").read_text(encoding="utf-8")
    predict(pictures, out=out, model="centre")
    assert not (out / "table1.csv").exists()


def test_a_table_of_fixations_as_a_spreadsheet_saves_it(pictures, maps, out, tmp_path):
    rows = [f"{name.upper()};{x};{y}" for name, looks in LOOKS.items() for x, y in looks]
    text = "Our study\r\nImage;X;Y\r\n" + "\r\n".join(rows).replace(".5", ",5")
    (tmp_path / "gaze.csv").write_text(text, encoding="utf-8-sig")
    result = predict(pictures, out=out, model=maps, fixations=tmp_path / "gaze.csv", px_per_deg=20)
    np.testing.assert_allclose(result.vac.measured_vac, result.vac.vac, rtol=1e-4)
    np.testing.assert_allclose(result.vac.cc, 1, rtol=1e-5)


def test_fixations_off_the_picture_are_counted_aloud(pictures, out, tmp_path, caplog):
    (tmp_path / "gaze.csv").write_text("stimulus,x,y\np0,10,10\np0,900,500", encoding="utf-8")
    predict(pictures, out=out, model="centre", fixations=tmp_path / "gaze.csv")
    assert "1 of 2 fixations" in caplog.text


@pytest.mark.parametrize("name", ["salicon", "all"])
def test_a_folder_of_maps_may_have_a_models_name(pictures, maps, out, tmp_path, monkeypatch, name):
    maps.rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert main(["predict", str(pictures), "--maps", name, "--out", str(out)]) == 0
    assert set(pd.read_csv(out / "models.csv").model) == {f"maps-{name}", "centre"}


def test_the_degree_from_a_rig(pictures, out, tmp_path):
    screen = "width_px: 640, height_px: 480, width_mm: 320, height_mm: 240, distance_mm: 573"
    (tmp_path / "rig.yaml").write_text(f"screen: {{{screen}}}", encoding="utf-8")
    result = predict(pictures, out=out, model="centre", rig=tmp_path / "rig.yaml")
    assert result.vac.px_per_deg[0] == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize(("dtype", "peak"), [(np.uint8, 255), (np.uint16, 300)])
def test_a_map_may_be_a_smaller_grey_image(pictures, maps, out, dtype, peak):
    true = np.load(maps / "p3.npy")
    (maps / "p3.npy").unlink()
    Image.fromarray((true[1::2, 1::2] * peak / true.max()).astype(dtype)).save(maps / "P3.PNG")
    predict(pictures, out=out, model=maps)
    assert np.corrcoef(np.load(out / "p3.npy").ravel(), true.ravel())[0, 1] > 0.998


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (-np.ones(SHAPE), "log density"),
        (np.full(SHAPE, np.nan), "finite"),
        (np.ones(SHAPE[::-1]), "on its side"),
        (np.ones((*SHAPE, 3)), "shape"),
        (np.array([{}]), "not an array of numbers"),
    ],
)
def test_a_bad_map_is_named_and_nothing_is_written(pictures, maps, out, values, message):
    np.save(maps / "p4.npy", values)
    with pytest.raises(GazerigError, match=rf"p4\.npy.*{message}"):
        predict(pictures, out=out, model=maps)
    assert not out.exists()


@pytest.mark.parametrize(
    ("options", "remove", "message"),
    [
        ({"model": "salcion"}, None, "no model"),
        ({"px_per_deg": float("nan")}, None, "px-per-deg"),
        ({"px_per_deg": 30, "rig": "rig.yaml"}, None, "not both"),
        ({}, "set/p2.mask.png", "mask of p2.png"),
        ({}, "mine/p2.npy", "no map for p2.png"),
    ],
)
def test_refusals(pictures, maps, out, tmp_path, options, remove, message):
    if remove:
        (tmp_path / remove).unlink()
    with pytest.raises(GazerigError, match=message):
        predict(pictures, out=out, **{"model": maps} | options)


def test_a_users_maps_and_tables_are_never_overwritten(pictures, maps, out):
    out.mkdir()
    (out / "table1.csv").write_text("mine", encoding="utf-8")
    for folder, model in [(maps, maps), (maps, "centre"), (out, "centre")]:
        with pytest.raises(GazerigError, match="would be lost"):
            predict(pictures, out=folder, model=model)


def test_a_second_prediction_leaves_none_of_the_firsts_maps(pictures, maps, out, tmp_path):
    predict(pictures, out=out, model=[maps, "centre"])
    other = make_stimuli(tmp_path / "other", ["a.jpg", "a.png", "a.jpg.png"])
    predict(other, out=out, model="centre")
    assert {it.name for it in out.rglob("*.npy")} == {"a.jpg.npy", "a.png.npy", "a.jpg.png.npy"}


def test_the_analysts_exclusions_hold(pictures, out, tmp_path):
    for code, shift in (("A", 0), ("B", 30)):
        trials = [trial(name, np.add(looks, CORNER) + shift) for name, looks in LOOKS.items()]
        save_session(make_recording(code, trials, stimuli=pictures), tmp_path / f"s/{code}.h5")
    rules = {"exclusions": {"named": [{"participant": "B", "reason": "asleep"}]}}
    both = predict(pictures, out=out, model="centre", sessions=tmp_path / "s", analysis=rules)
    alone = predict(pictures, out=out, model="centre", sessions=tmp_path / "s/A.h5")
    assert list(both.vac["measured_vac"]) == list(alone.vac["measured_vac"])


def test_a_map_of_another_shape_is_stretched_aloud(pictures, maps, out, caplog):
    np.save(maps / "p0.npy", np.ones((108, 192)))
    predict(pictures, out=out, model=maps)
    assert "is 192x108, and is stretched over its 320x240 picture" in caplog.text
