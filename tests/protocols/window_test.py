"""Both studies on real pictures, in a PsychoPy window, driven and watched through X."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from driving import FORM, Driven, command, journal_rows, wait_until
from PIL import Image
from rehearsal import attempts, make_pictures
from xvfb import virtual_screen

from gazerig.cli.main import main
from gazerig.session import load_session

BRIEF = """\
viewing_s: 2.5
calibration: {points: 3, validation_points: 3, target_s: 1.1, final_validation: false, %s}
"""
RIG = "screen: {width_px: 1280, height_px: 1024, width_mm: 338, height_mm: 270, distance_mm: 650}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rig.yaml").write_text(RIG, "utf-8")


def count(out, column):
    return len({row["trial"] for row in journal_rows(out, "trials") if column in row})


def assert_shown(screenshot, picture, left, top):
    pixels, left, top = np.asarray(Image.open(picture).convert("RGB")), int(left), int(top)
    height, width, _ = pixels.shape
    assert np.array_equal(screenshot[top : top + height, left : left + width], pixels)
    assert (screenshot[top : top + height, [left - 1, left + width]] == 128).all()


def test_photographs_and_gaze_at_a_known_spot(tmp_path, shared_data, x_display):
    (tmp_path / "pictures").mkdir()
    for photo in sorted((shared_data / "scenes/images").iterdir())[:2]:
        shutil.copy(photo, "pictures")
    (tmp_path / "study.yaml").write_text("blocks: 1\n" + BRIEF % "", "utf-8")
    words = "run study.yaml --participant P01 --stimuli pictures --out out --tracker mouse"
    out, shots, spot = tmp_path / "out", [], (70, 190)
    with Driven(x_display, command(*words.split(), "--no-console", *FORM)) as it:
        it.until(lambda: journal_rows(out, "runs"))
        it.xdotool("mousemove", 961, 540)
        # The mouse stays at the centre, so validation fails and is overridden.
        it.press_until("space", lambda: journal_rows(out, "validations"))
        it.press_until("o k Return", lambda: "overridden" in str(journal_rows(out, "validations")))
        for number in (1, 2):
            it.xdotool("mousemove", 960, 540)
            it.press_until("space", lambda n=number: count(out, "onset_s") == n)
            shots.append(it.screenshot())
            # The picture's corner comes from the screenshot alone, below the simulation mark.
            rows, columns = np.nonzero((shots[-1][28:] != 128).any(axis=2))
            it.xdotool("mousemove", columns.min() + spot[0], 28 + rows.min() + spot[1])
            it.until(
                lambda n=number: (
                    not out.joinpath("P01_study.journal").exists() or count(out, "offset_s") == n
                )
            )
        assert it.finish()[0] == 0
    trials = load_session("out/P01_study.h5").trials
    for shot, trial in zip(shots, trials.itertuples(), strict=True):
        assert_shown(shot, f"pictures/{trial.stimulus}", trial.left_px, trial.top_px)
    (tmp_path / "lenient.yaml").write_text("exclusions: {max_accuracy_deg: null}", "utf-8")
    assert main(["analyze", "out", "--out", "results", "--settings", "lenient.yaml"]) == 0
    fixations = pd.read_csv("results/fixations.csv")
    assert sorted(set(fixations["stimulus"])) == sorted(trials["stimulus"])
    for name in trials["stimulus"]:
        heat = np.load(f"results/maps/{name.removesuffix('.jpg')}.npy")
        assert np.unravel_index(heat.argmax(), heat.shape)[::-1] == pytest.approx(spot, abs=1)


@contextmanager
def program(display, *words):
    env = os.environ | {"DISPLAY": display}
    with subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


TEXTURES = """
from gazerig.hardware_sim import Participant
from gazerig.protocols import run_session
from gazerig.session import load_rig

person = Participant(load_rig("rig.yaml").geometry, 1, spot_px=(150, 350), steady=True)
given = dict(participant="P01", out="out", stimuli="pictures", rig="rig.yaml", tracker="sim")
form = dict.fromkeys("glasses lighting distance_mm age sex earlier_exposure".split(), "")
run_session("study.yaml", person=person, form=form | {"operator": "AB"}, console=None, **given)
"""


def test_texture_pairs_rated_by_key_keypad_and_mouse(tmp_path, shared_data):
    (pictures := tmp_path / "pictures").mkdir()
    rows = ["stimulus,input"]
    for number, file in enumerate(sorted((shared_data / "textures").glob("*.jpg"))[:5]):
        with Image.open(file) as texture:
            texture.crop((0, 0, 255, 256)).save(pictures / f"in {number}.png")
            texture.crop((9, 9, 500, 500)).save(pictures / f"合成{number}.png")
        rows.append(f"合成{number}.png,in {number}.png")
    (pictures / "stimuli.csv").write_text("\n".join(rows), "utf-8")
    settings = "based_on: textures\ntexts: {rating: 評価してください / قيّم الصورة}\n"
    (tmp_path / "study.yaml").write_text(settings + BRIEF % "mean_deg: 3, worst_deg: 4", "utf-8")
    out, shots = tmp_path / "out", []

    def view(number):
        it.until(lambda: count(out, "onset_s") == number)
        shots.append(it.screenshot())
        it.key("1")

    def prompted():
        # The left edge of the first answer's square, where no picture is black.
        return it.screenshot()[530:600, 272:279].min(axis=1).max() < 40

    def rate(number, *action):
        it.until(lambda: count(out, "offset_s") == number and prompted())
        it.until(lambda: it.xdotool(*action) or count(out, "rating") == number, every_s=0.5)

    with (
        virtual_screen(1280, 1024) as display,
        program(display, "openbox"),
        Driven(display, [sys.executable, "-c", TEXTURES]) as it,
    ):
        it.until(lambda: journal_rows(out, "runs"))
        it.press_until("y Return", lambda: "intake" in str(journal_rows(out, "attrs")))
        it.press_until("space", lambda: count(out, "onset_s"))
        actions = ["key", "4"], ["key", "KP_Down"], ["mousemove", 947, 563, "click", 1]
        for number, action in enumerate(actions, 1):
            view(number)
            rate(number, *action)
        view(4)
        with program(display, "xev", "-name", "operator"):
            window = wait_until(lambda: it.xdotool("search", "--name", "operator"))
            it.xdotool("windowactivate", window)
            it.until(lambda: "held" in str(journal_rows(out, "messages")))
            it.key("1", "1", "1")
            rate(4, "key", "3")
        it.until(lambda: count(out, "onset_s") == 5)
        it.key("alt+F4")
        assert it.finish()[0] == 0
    session = load_session("out/P01_study.h5")
    assert session.runs["ending"][0] == "the window was closed"
    assert session.attrs["intake"] == {"operator": "AB", "consent": "yes"}
    assert attempts(session)[3:] == [(4, 1, "complete"), (5, 1, "interrupted")]
    done = session.trials[:4]
    assert list(done["rating"]) == [4, 2, 5, 3]
    assert list(done["response_device"]) == ["keyboard", "keyboard", "mouse", "keyboard"]
    for shot, trial in zip(shots, done.itertuples(), strict=True):
        assert_shown(shot, pictures / trial.stimulus, trial.left_px, trial.top_px)
        assert_shown(shot, pictures / trial.input, trial.input_left_px, trial.input_top_px)


def test_a_window_of_another_size_than_the_rigs_is_refused(tmp_path, x_display):
    make_pictures(tmp_path / "pictures")
    words = "run views3d --participant P01 --stimuli pictures --out out --tracker sim"
    with Driven(x_display, command(*words.split(), "--rig", "rig.yaml", "--no-console")) as it:
        code, output = it.finish()
    assert code == 1 and "1920x1080 px, and the rig file says 1280x1024" in output
    assert "Traceback" not in output and not list(tmp_path.glob("out/[!.]*"))
