from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage, stats
from sittings import SCREEN, noise, picture, show, sit

from gazerig.analysis.maps import fixation_map
from gazerig.experiment.scenes import Blank, HeadPosition, Positioning, Rating, Target, Text
from gazerig.hardware_sim import EYELINK, Participant
from gazerig.session.errors import GazerigError


def fixations(scene, seeds, seconds=3.0):
    """Those that begin on `scene`, with x and y in its picture."""
    tables = []
    for seed in seeds:
        person = Participant(SCREEN, seed)
        person.see(scene, 0.0)
        tables.append(person.truth(seconds).query("kind == 'fixation' and onset_s > 0"))
    table = pd.concat(tables)
    return table.assign(x=table.x_px - scene.panel.left_px, y=table.y_px - scene.panel.top_px)


def ratings(scene, seeds=range(30), steps=5):
    return np.array([Participant(SCREEN, seed).rate(scene.stimulus, steps) for seed in seeds])


def disc(x, y, radius, size=(900, 700)):
    rows, columns = np.indices(size[::-1])
    return np.hypot(columns - x, rows - y) < radius


def test_the_seed_alone_makes_the_person(tmp_path):
    scene = picture(tmp_path, "a.png", noise(0))
    first, resumed, other = (Participant(SCREEN, seed) for seed in (5, 5, 6))
    first.see(Target(10, 10), 0.0)
    resumed.see(Blank(), 86_400.0)
    assert first.traits == resumed.traits != other.traits
    assert first.intake() == resumed.intake()
    assert first.rate(scene.stimulus, 5) == resumed.rate(scene.stimulus, 5)


def test_now_and_then_a_seed_gives_someone_untrackable():
    drawn = [Participant(SCREEN, seed, trackable=None).trackable for seed in range(150)]
    assert 1 <= drawn.count(False) <= 15
    assert Participant(SCREEN, drawn.index(False)).trackable


@pytest.mark.parametrize("seed", range(8))
def test_a_target_is_reached_after_a_latency_and_held(seed):
    person = Participant(SCREEN, seed)
    person.see(Target(960, 540), 0.0)
    person.see(Target(200, 900), 2.0)
    time_s = np.arange(1.5, 8, 0.002)
    off_deg = np.abs(person.gaze_px(time_s) - (200 + 900j)) / 64
    assert np.nanmin(off_deg[time_s < 2.08]) > 10
    assert np.nanmedian(off_deg[(time_s > 2.7) & (time_s < 3)]) < 0.6
    assert np.nanpercentile(off_deg[time_s > 3], 90) < 0.6


def test_truth_is_unbroken_and_is_what_the_eyes_did():
    person = Participant(SCREEN, 2)
    for number in range(40):
        person.see([Text("Read this. " * 30), Blank(), Target(300, 300)][number % 3], 1.7 * number)
    truth = person.truth(70)
    assert set(truth.kind) == {"fixation", "saccade", "oscillation", "blink"}
    assert (truth.offset_s > truth.onset_s).all()
    np.testing.assert_array_equal(truth.onset_s[1:], truth.offset_s[:-1])
    np.testing.assert_allclose(truth.x_px[1:], truth.end_x_px[:-1])
    gaze = person.gaze_px(((truth.onset_s + truth.offset_s) / 2).to_numpy())
    np.testing.assert_array_equal(np.isnan(gaze), truth.kind == "blink")
    assert np.abs(gaze - (truth.x_px + 1j * truth.y_px))[truth.kind == "fixation"].max() < 50


def test_fixations_are_skewed_and_saccades_follow_the_main_sequence(tmp_path):
    person = Participant(SCREEN, 3, steady=True)
    person.see(picture(tmp_path, "a.png", noise(0, (1100, 800))), 0.0)
    truth = person.truth(120).eval("seconds = offset_s - onset_s")
    assert stats.skew(truth.query("kind == 'fixation'").seconds) > 1
    saccades = truth.query("kind == 'saccade'")
    peaks = [
        np.abs(np.diff(person.gaze_px(np.arange(row.onset_s, row.offset_s, 0.001)))).max() / 0.064
        for row in saccades.itertuples()
    ]
    assert stats.spearmanr(saccades.amplitude_deg, peaks).statistic > 0.9
    assert 300 < np.median(np.array(peaks)[saccades.amplitude_deg.between(8, 12)]) < 550


def test_people_differ_more_than_one_person_does_between_pictures(tmp_path):
    scenes = [picture(tmp_path, f"{n}.png", noise(n, (600, 600))) for n in range(2)]
    medians = [
        [fixations(scene, [seed], 60).eval("offset_s - onset_s").median() for seed in range(15)]
        for scene in scenes
    ]
    assert np.corrcoef(medians)[0, 1] > 0.6


@pytest.mark.parametrize("masked", [True, False])
def test_gaze_goes_to_the_object(tmp_path, masked):
    inside = disc(650, 220, 170)
    rgb = np.where(inside[..., None], noise(1, (900, 700)), np.uint8(128))
    table = fixations(picture(tmp_path, "a.png", rgb, mask=inside if masked else None), range(10))
    assert (np.hypot(table.x - 650, table.y - 220) < 170 + 32).mean() > 0.85


def test_people_agree_on_a_picture_and_pictures_differ(tmp_path):
    scenes = [picture(tmp_path, f"{n}.png", noise(n, (900, 700))) for n in range(2)]
    halves = [fixations(scene, range(n, 30, 2)) for scene in scenes for n in range(2)]
    alike = np.corrcoef([fixation_map(t.x, t.y, (700, 900), 40).ravel() for t in halves])
    assert min(alike[0, 1], alike[2, 3]) > 0.8
    assert alike[0, 2] < 0.6


def test_a_pair_is_compared(tmp_path):
    scene = picture(tmp_path, "a.png", noise(0, (512, 512)), input_rgb=noise(1))
    on_input = (fixations(scene, range(10), 10).x_px < 400).to_numpy()
    assert 0.15 < on_input.mean() < 0.45
    assert np.count_nonzero(np.diff(on_input)) > 10 * 5


def test_planted_defects_draw_gaze_and_lower_ratings(tmp_path):
    scenes = [
        picture(tmp_path, name, noise(0, (512, 512)), input_rgb=noise(1))
        for name in ("clean.png", "faint.png", "strong.png")
    ]
    (tmp_path / "defects.csv").write_text(
        "stimulus,x_px,y_px,radius_px,strength\nfaint.png,70,440,50,0.3\nstrong.png,70,440,50,1\n",
        encoding="utf-8",
    )
    tables = [fixations(scene, range(12), 10) for scene in scenes]
    clean, faint, strong = ((np.hypot(t.x - 70, t.y - 440) < 70).mean() for t in tables)
    assert clean + 0.1 < faint < strong
    clean, faint, strong = (ratings(scene)[:, 0].mean() for scene in scenes)
    assert clean > faint + 0.15 > strong + 0.6


def test_blur_and_wrong_colours_lower_ratings(tmp_path):
    good = noise(0)
    versions = good, ndimage.gaussian_filter(good, (1, 1, 0)), good + np.uint8([50, 0, 0])
    scenes = [picture(tmp_path, f"{n}.png", v, input_rgb=noise(1)) for n, v in enumerate(versions)]
    good, blurred, tinted = (ratings(scene)[:, 0] for scene in scenes)
    assert good.mean() > max(blurred.mean(), tinted.mean()) + 1
    assert 0.3 < tinted.std() < 1.2


@pytest.mark.parametrize("steps", [2, 5, 9])
@pytest.mark.parametrize("size", [(1, 1), (3, 500), (256, 256)])
def test_any_picture_can_be_viewed_and_rated(tmp_path, size, steps):
    flat = np.full((*size[::-1], 3), 7, np.uint8)
    scene = picture(tmp_path, "a.png", flat, mask=np.zeros(size[::-1], bool), input_rgb=flat)
    assert np.isfinite(fixations(scene, [1]).x).all()
    given, seconds = ratings(scene, range(8), steps).T
    assert set(given) <= set(range(1, steps + 1))
    assert ((seconds > 0.3) & (seconds < 10)).all()


def test_an_edited_picture_is_read_again_and_a_prepared_one_is_not(tmp_path, monkeypatch):
    scene = picture(tmp_path, "a.png", noise(0), input_rgb=noise(1))
    before = ratings(scene)[:, 0].mean()
    Image.new("RGB", (256, 256)).save(scene.panel.path)
    person = Participant(SCREEN, 1)
    person.prepare(scene.stimulus)
    monkeypatch.delattr("gazerig.hardware_sim.interest.load_picture")
    person.see(scene, 0.0)
    assert ratings(scene)[:, 0].mean() < before - 2


def test_a_corrupt_picture_is_reported_when_it_is_shown(tmp_path):
    scene = picture(tmp_path, "a.png", noise(0))
    scene.panel.path.write_bytes(b"no picture")
    with pytest.raises(GazerigError, match=r"a\.png is corrupt"):
        Participant(SCREEN, 1).see(scene, 0.0)


def test_a_test_can_put_gaze_on_a_known_spot(tmp_path):
    scene = picture(tmp_path, "a.png", noise(0))
    scene = replace(scene, panel=replace(scene.panel, width_px=512, height_px=512, scale=2.0))
    device = sit(EYELINK.perfect(), person={"spot_px": (40, 200), "steady": True})
    for shown, (x, y) in [(Target(300, 900), (300, 900)), (scene, (780, 600))]:
        settled = show(device, shown, 3)[400:]
        for eye in ("left", "right"):
            np.testing.assert_array_equal(settled[f"{eye}_x_px"], x)
            np.testing.assert_array_equal(settled[f"{eye}_y_px"], y)


def test_the_pupil_narrows_before_a_bright_picture(tmp_path):
    sizes = []
    for level in (0, 255):
        person = Participant(SCREEN, 1)
        person.see(picture(tmp_path, f"{level}.png", np.full((9, 9, 3), level, np.uint8)), 0.0)
        sizes.append(person.pupil_mm(np.array([0.2, 3.0])))
    dark, bright = sizes
    assert bright[0] == dark[0]
    assert 2 < bright[1] < 0.8 * dark[1] < 8


def test_redrawing_a_screen_does_not_freeze_the_eyes(tmp_path):
    stimulus = picture(tmp_path, "a.png", noise(0)).stimulus
    person = Participant(SCREEN, 1)
    for frame in range(300):
        head = HeadPosition(0.5, 0.5, 600 + frame, True, True)
        person.see(Positioning("Sit still", head, True, ()), frame / 60)
    for frame in range(300, 600):
        person.see(Rating(stimulus, "?", "low", "high", 5, chosen=frame % 5 + 1), frame / 60)
    onsets_s = person.truth(10).query("kind == 'saccade'").onset_s
    assert min((onsets_s < 5).sum(), (onsets_s > 5).sum()) > 5


@pytest.mark.parametrize("text", ["word " * 100, "请" * 200])
def test_reading_takes_a_plausible_time_in_any_script(text):
    assert 15 < Participant(SCREEN, 1).reading_time_s(text) < 45
