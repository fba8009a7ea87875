import json
import os
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from recordings import CORNER, SCREEN, make_stimuli, trial, write_recording
from scipy import ndimage, stats

from gazerig.analysis import analyze
from gazerig.analysis.pipeline.results import map_stems
from gazerig.cli.main import main
from gazerig.session import GazerigError, Screen
from gazerig.session.checksums import file_hash

NAMES = ["cat_1.png", "cat_2.png", "dog_1.png"]
SPOTS = [(250, 200), (400, 300), (365, 185)]


def record(folder, participant, **options):
    shift = 6 * int(participant[-1])
    trials = [
        trial(name, [spot, (300 + shift, 330), spot], rating=number + 1)
        for number, (name, spot) in enumerate(zip(NAMES, SPOTS, strict=True))
    ]
    return write_recording(folder / "data", participant, trials, stimuli=folder / "set", **options)


def make_study(folder, **options):
    make_stimuli(folder / "set", NAMES, masks=True)
    rows = "".join(f"{name},{name[:3]},{name[4]}\n" for name in NAMES)
    (folder / "set/stimuli.csv").write_text("stimulus,object,view\n" + rows, encoding="utf-8")
    for participant in ("P1", "P2", "P3"):
        record(folder, participant, **options)
    return folder


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("study"), simulated=True)
    analyze(folder / "data", folder / "out")
    return folder


@pytest.fixture
def study(done, tmp_path):
    """A copy that a test may change, with the cache of a finished analysis."""
    return shutil.copytree(done, tmp_path / "study")


def run(folder, **options):
    return analyze(folder / "data", folder / "out", stimuli=folder / "set", **options)


def files(out):
    visible = (path for path in out.rglob("*") if path.is_file() and ".cache" not in path.parts)
    return {path.relative_to(out).as_posix(): path.stat().st_mtime_ns for path in visible}


def test_maps_peak_where_people_looked(done):
    for name, spot in zip(NAMES, SPOTS, strict=True):
        saliency = np.load(done / "out/maps" / name.replace(".png", ".npy"))
        assert saliency.shape == (240, 320)
        assert saliency.sum() == pytest.approx(1)
        peak = np.unravel_index(saliency.argmax(), saliency.shape)[::-1]
        assert peak == pytest.approx(np.subtract(spot, CORNER), abs=1.5)
        assert saliency[120, 160] < 0.01 * saliency.max()  # where the fixation target was


def test_vac_is_that_of_the_whole_screen_by_scipy(done):
    fixations = pd.read_csv(done / "out/fixations.csv")
    views = pd.read_csv(done / "out/vac.csv", index_col="stimulus")
    for name, own in fixations.groupby("stimulus"):
        counts = np.histogram2d(own["y_px"], own["x_px"], (480, 640), [(0, 480), (0, 640)])[0]
        saliency = ndimage.gaussian_filter(counts, SCREEN.px_per_deg, mode="constant")
        levels = np.round(255 * saliency / saliency.max()).astype(int)
        bits = stats.entropy(np.bincount(levels.ravel()), base=2)
        with Image.open(done / "set" / name.replace(".png", ".mask.png")) as file:
            mask = np.pad(np.asarray(file) > 0, [(120, 120), (160, 160)])
        ratio = (ndimage.distance_transform_edt(~mask) <= SCREEN.px_per_deg / 2).mean()
        found = views.loc[name, ["entropy_bits", "surface_ratio", "vac"]]
        assert list(found) == pytest.approx([bits, ratio, bits / ratio], rel=2e-3)
    objects = pd.read_csv(done / "out/vac_objects.csv", index_col="object")
    assert objects.loc["cat", "vac"] == pytest.approx(views["vac"][:2].mean())
    assert views.loc[views["vac"][:2].idxmax(), "cluster"] == "high"


def test_ratings_and_dwell_on_the_object(done):
    assert list(pd.read_csv(done / "out/ratings.csv")["score"]) == [1, 2, 3]
    areas = pd.read_csv(done / "out/areas.csv").query("area == 'object'")
    assert areas.groupby("stimulus")["fixations"].sum().tolist() == [0, 0, 6]


def test_the_exclusion_log_has_a_row_for_each_thing_left_out_and_no_other(study):
    assert pd.read_csv(study / "out/exclusions.csv").empty
    named = [{"participant": "P1", "trial": 2, "reason": "=coughed"}]
    run(study, settings={"exclusions": {"named": named}})
    log = pd.read_csv(study / "out/exclusions.csv")[["participant", "trial", "reason"]]
    assert log.to_numpy().tolist() == [["P1", 2, "'=coughed"]]
    assert len(pd.read_csv(study / "out/trials.csv")) == 9
    assert len(pd.read_csv(study / "out/fixations.csv")) == 8 * 3


def test_every_file_says_that_the_data_is_simulated(done):
    names = files(done / "out")
    assert {"figures/figure2.png", "figures/figure3.png", "figures/figure4.svg"} < set(names)
    for name in names:
        if name.endswith(".csv"):
            assert pd.read_csv(done / "out" / name)["simulated"].all(), name
        elif name.endswith(".json"):
            assert json.loads((done / "out" / name).read_bytes())["simulated"]
        else:
            assert b"SIMULATED DATA" in (done / "out" / name).read_bytes(), name


def test_inputs_are_recorded_and_left_as_they_were(done):
    inputs = json.loads((done / "out/analysis.json").read_bytes())["inputs"]
    assert len(inputs) == 9
    for session in (done / "data").glob("*.h5"):
        saved = session.with_suffix(".h5.sha256").read_text(encoding="utf-8").split()[0]
        assert inputs[str(session)] == saved == file_hash(session)


def test_an_unchanged_rerun_imports_nothing_heavy_and_writes_nothing(study):
    run(study)
    before = files(study / "out")
    script = (
        "import sys; from gazerig.cli.main import main; code = main(sys.argv[1:]); "
        "sys.exit(code or sorted({'numpy', 'pandas', 'pydantic'} & set(sys.modules)) or 0)"
    )
    words = ["analyze", "data", "--out", "out", "--stimuli", "set"]
    subprocess.run([sys.executable, "-c", script, *words], cwd=study, check=True)
    assert files(study / "out") == before


@pytest.mark.parametrize(
    ("settings", "steps", "same"),
    [
        ({"ratings": {"limit_sd": 2}}, set(), "vac.csv"),
        ({"vac": {"seed": 1}}, {"resample"}, "maps/cat_1.npy"),
        ({"vac": {"dilation_deg": 2}}, {"vac", "on_object", "panels"}, "maps/cat_1.npy"),
        (
            {"maps": {"sigma_deg": 2}},
            {"heat", "write_map", "vac", "resample", "panels"},
            "fixations.csv",
        ),
        (
            {"detector": "clearview"},
            {"events", "heat", "write_map", "vac", "resample", "panels", "on_object"},
            "ratings.csv",
        ),
    ],
)
def test_a_changed_setting_redoes_exactly_what_depends_on_it(study, settings, steps, same):
    before = files(study / "out")
    assert set(run(study, settings=settings).computed) == steps
    assert files(study / "out")[same] == before[same]


def test_reuse_follows_sessions_and_outputs_and_equals_a_fresh_run(study):
    run(study)
    record(study, "P4", simulated=True)
    assert run(study).computed["events"] == 1
    (study / "out/maps/cat_1.npy").unlink()
    next((study / "out/.cache").glob("quality-*")).write_bytes(b"damaged")
    assert run(study).computed == {"quality": 1, "write_map": 1}
    analyze(study / "data", study / "fresh", stimuli=study / "set", jobs=1)
    for name in files(study / "fresh").keys() - {"analysis.json"}:
        assert (study / "out" / name).read_bytes() == (study / "fresh" / name).read_bytes(), name


def test_a_changed_mask_is_noticed_even_with_its_old_date_and_the_results_stay(study):
    run(study)
    before, mask = files(study / "out"), study / "set/cat_1.mask.png"
    status = mask.stat()
    shutil.copy(study / "set/cat_2.mask.png", mask)
    os.utime(mask, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(GazerigError, match="has changed"):
        run(study)
    assert files(study / "out") == before
    with pytest.raises(GazerigError, match="has changed"):
        analyze(study / "data", study / "new", stimuli=study / "set")
    assert not (study / "new").exists()


def test_the_written_settings_and_own_areas_can_be_passed_back(study):
    (study / "aoi.csv").write_text("area,left,top,width,height\nspot,80,70,20,20", encoding="utf-8")
    text = (study / "out/settings.yaml").read_text(encoding="utf-8")
    (study / "mine.yaml").write_text(text.replace("areas:", "areas: aoi.csv"), encoding="utf-8")
    assert run(study, settings=study / "mine.yaml").computed == {}
    areas = pd.read_csv(study / "out/areas.csv").query("area == 'spot'")
    assert areas.groupby("stimulus")["visits"].sum().tolist() == [6, 0, 0]


def test_bad_files_are_reported_and_the_others_go_on(study, capsys):
    (study / "data/torn.h5").write_bytes((study / "data/P1_study.h5").read_bytes()[:5000])
    with h5py.File(study / "data/P2_study.h5", "r+") as file:
        del file.attrs["screen_width_mm"]
    for _ in range(2):
        assert main(["analyze", str(study / "data"), "--out", str(study / "out")]) == 1
        errors = capsys.readouterr().err
        assert "torn.h5" in errors and "P2_study.h5" in errors and "Traceback" not in errors
    assert list(pd.read_csv(study / "out/quality.csv")["participant"]) == ["P1", "P3"]
    assert "torn.h5" in (study / "out/report.html").read_text(encoding="utf-8")


def test_two_protocols_or_screens_get_a_folder_each_and_stale_results_go(study):
    (study / "out/maps/mine.txt").write_text("my own file", encoding="utf-8")
    record(study, "P4", simulated=True, protocol="other")
    record(study, "P5", simulated=True, screen=Screen(640, 480, 320, 240, 1146))
    result = run(study)
    assert "not pooled" in result.notes[0]
    pooled = {"other": 1, "study_640x480_20ppd": 3, "study_640x480_40ppd": 1}
    for folder, observers in pooled.items():
        assert set(pd.read_csv(study / "out" / folder / "vac.csv")["observers"]) == {observers}
        assert f'href="{folder}/report.html"' in result.report.read_text(encoding="utf-8")
    assert pd.read_csv(study / "out/quality.csv")["group"].value_counts().to_dict() == pooled
    assert not (study / "out/vac.csv").exists()
    assert [path.name for path in (study / "out/maps").iterdir()] == ["mine.txt"]


@pytest.mark.parametrize(
    "trials",
    [[], [trial("a.png", SPOTS, lost=1)], [trial("", SPOTS)], [trial("a.png", [(-90, 50)])]],
    ids=["no trials", "never tracked", "no picture named", "gaze off the screen"],
)
def test_a_session_with_nothing_to_map_still_gets_its_report(tmp_path, trials):
    write_recording(tmp_path, "P1", trials)
    result = analyze(tmp_path, tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/vac.csv")["vac"].isna().all()
    assert "SIMULATED" not in result.report.read_text(encoding="utf-8")


def test_gaze_on_the_input_texture_is_not_in_the_synthesis_s_map(tmp_path):
    left = {"input_left_px": 20, "input_top_px": 150, "input_width_px": 100, "input_height_px": 100}
    looks = [(70, 200), (400, 300), (70, 200)]
    write_recording(tmp_path, "P1", [trial("a.png", looks, input="in.png", **left)])
    result = analyze(tmp_path, tmp_path / "out")
    assert np.load(result.out / "maps/a.npy")[:120, :160].sum() < 1e-3
    moves = pd.read_csv(result.out / "transitions.csv")[["from_area", "to_area"]]
    assert moves.to_numpy().tolist() == [["input", "synthesis"], ["synthesis", "input"]]
    assert list(pd.read_csv(result.out / "vac.csv")["surface_ratio"]) == [1]
    assert "surface ratio is 1" in result.report.read_text(encoding="utf-8")


def test_every_picture_gets_a_map_file_of_its_own():
    stems = map_stems(["a.png", "A.jpg", "x/a.png", "b.v2.png", "../c?.png", "a_png.png", ".."])
    assert stems["b.v2.png"] == "b.v2"
    assert len({stem.casefold() for stem in stems.values()}) == 7
    assert not any(set(stem) & set("/\\?") or stem.startswith(".") for stem in stems.values())


@pytest.mark.parametrize(("views", "numbers"), [(["0", "90"], "112"), (["v3", "v7"], "337")])
def test_figure_4_counts_the_views_unless_they_have_numbers(study, views, numbers):
    rows = [f"{name},{name[:3]},{views[int(name[4]) - 1]}" for name in NAMES]
    (study / "set/stimuli.csv").write_text("\n".join(["stimulus,object,view", *rows]), "utf-8")
    run(study)
    chart = (study / "out/figures/figure4.svg").read_text("utf-8")
    assert "".join(sorted(re.findall(r"#ffffff[^>]*>(\d)</text>", chart))) == numbers
