import shutil

import numpy as np
import pytest
from PIL import Image
from recordings import CORNER, make_recording, make_stimuli, trial, write, write_recording

from gazerig.analysis import load_cohort
from gazerig.session import GazerigError, Recording, Screen
from gazerig.session.recording import conform

LOOKS = [(200, 200), (400, 300)]
BOTH = [trial("a.png", LOOKS), trial("b.png", LOOKS)]
UNPLACED = dict.fromkeys(
    ["left_px", "top_px", "width_px", "height_px", "picture_width_px", "picture_height_px"], np.nan
)


def positions(cohort, prefix=""):
    return cohort.fixations[[f"{prefix}x_px", f"{prefix}y_px"]].to_numpy()


@pytest.mark.parametrize("detector", ["adaptive", "eyelink", "clearview"])
def test_gaze_comes_out_where_it_was_without_the_look_at_the_target(tmp_path, detector):
    write_recording(tmp_path, "P1", [trial("a.png", LOOKS)], detector=detector)
    cohort = load_cohort(tmp_path)
    assert list(cohort.quality["detector"]) == [detector]
    assert positions(cohort) == pytest.approx(np.array(LOOKS), abs=3)
    assert positions(cohort, "picture_") == pytest.approx(np.subtract(LOOKS, CORNER), abs=3)
    assert list(cohort.all_fixations["reason"]) == ["left by the fixation check", "", ""]


def test_a_blink_at_the_onset_does_not_let_the_target_fixation_in(tmp_path):
    recording = make_recording("P1", [trial("a.png", [*LOOKS, (320, 240)])])
    hidden = (recording.samples["time_s"] - recording.trials["onset_s"][0]).between(-0.08, 0.03)
    recording.samples.loc[hidden, ["left_x_px", "right_x_px"]] = np.nan
    write(tmp_path, recording)
    # A later return to the centre is the participant's own choice, and counts.
    assert positions(load_cohort(tmp_path)) == pytest.approx(np.array([*LOOKS, (320, 240)]), abs=1)


def test_practice_superseded_and_early_stay_out_unless_asked_for(tmp_path):
    trials = [
        trial("practice/p.png", LOOKS, practice=True),
        trial("a.png", LOOKS, trial=2, status="superseded"),
        trial("a.png", LOOKS, trial=2, attempt=2, seen_before=True, fixation_check=False),
    ]
    write_recording(tmp_path, "P1", trials)
    cohort = load_cohort(tmp_path)
    assert cohort.trials[["trial", "attempt", "seen_before"]].to_numpy().tolist() == [[2, 2, True]]
    assert len(cohort.fixations) == 2
    assert cohort.all_fixations["reason"].iloc[-3] == "begun before the picture appeared"
    everything = dict.fromkeys(["practice", "superseded", "early_fixations"], True)
    assert len(load_cohort(tmp_path, settings={"include": everything}).fixations) == 9


def test_a_scaled_pair_maps_gaze_into_each_panel_s_own_pixels(tmp_path):
    place = {"left_px": 300, "top_px": 100, "width_px": 160, "height_px": 120}
    left = {"input_left_px": 50, "input_top_px": 150, "input_width_px": 100, "input_height_px": 100}
    looks = [(60, 170), (400, 130), (220, 400)]
    write_recording(tmp_path, "P1", [trial("a.png", looks, input="in.png", **place, **left)])
    cohort = load_cohort(tmp_path)
    assert list(cohort.fixations["panel"]) == ["input", "synthesis", ""]
    assert positions(cohort, "picture_")[:2] == pytest.approx(
        np.array([(20, 40), (200, 60)]), abs=1
    )


@pytest.mark.parametrize("written", ["a.png", "A.PNG", "a", r"C:\study\pictures\a.png"])
def test_a_picture_with_no_place_is_centred_at_its_own_size(tmp_path, written):
    stimuli = make_stimuli(tmp_path / "set", size=(400, 300))
    write_recording(tmp_path / "data", "P1", [trial(written, LOOKS, **UNPLACED)])
    cohort = load_cohort(tmp_path / "data", stimuli=stimuli)
    assert set(cohort.fixations["stimulus"]) == {"a.png"}
    assert positions(cohort, "picture_") == pytest.approx(np.subtract(LOOKS, (120, 90)), abs=1)
    assert "centred at its own size" in " ".join(cohort.notes)


def test_pictures_of_one_name_in_two_folders_stay_apart(tmp_path):
    write_recording(tmp_path / "data", "P1", [trial(f"{it}/a.png", LOOKS) for it in "xy"])
    cohort = load_cohort(tmp_path / "data", stimuli=make_stimuli(tmp_path / "set"))
    assert set(cohort.pictures) == {"x/a.png", "y/a.png"}


def test_the_tracker_s_own_fixations_can_stand_in_for_detected_ones(tmp_path):
    recording = make_recording("P1", [trial("a.png", [(200, 200)])])
    stored = {"kind": "fixation", "eye": "left", "onset_s": 1.8, "offset_s": 1.9}
    recording.events = conform("events", [stored | {"x_px": 450, "y_px": 150}])
    write(tmp_path, recording)
    assert list(load_cohort(tmp_path, detector="tracker").fixations["x_px"]) == [450]
    assert list(load_cohort(tmp_path).fixations["x_px"]) == [pytest.approx(200, abs=2)]


def test_fixations_without_samples_count(tmp_path):
    events = [
        {"kind": "fixation", "onset_s": at, "offset_s": at + 0.5, "x_px": 10 * at, "y_px": 5}
        for at in (0, 0.5, 1, 1.5)
    ]
    trials = [
        {"trial": n, "stimulus": "a", "status": "complete", "onset_s": n - 1, "offset_s": n}
        for n in (1, 2)
    ]
    attrs = make_recording("P1", [], sample_rate_hz=np.nan).attrs
    write(tmp_path, Recording(attrs, trials=trials, events=events))
    cohort = load_cohort(tmp_path)
    assert cohort.fixations[["trial", "x_px"]].to_numpy().tolist() == [
        [1, 0],
        [1, 5],
        [2, 10],
        [2, 15],
    ]
    assert cohort.quality["data_loss"].isna().all()


@pytest.mark.parametrize("kind", ["bytes", "shorter backup", "imported again"])
def test_a_copy_counts_once(tmp_path, kind):
    original = write_recording(tmp_path, "P1", BOTH, session_id="one")
    if kind == "bytes":
        shutil.copy(original, tmp_path / "Copy of P1.h5")
    elif kind == "shorter backup":
        write_recording(tmp_path / "A", "P1", BOTH[:1], session_id="one", complete=False)
    else:
        again = make_recording("P1", BOTH)
        again.attrs["participant"] = "P1-again"
        write(tmp_path, again)
    cohort = load_cohort(tmp_path)
    assert [session.path for session in cohort.sessions] == [original]
    assert len(cohort.fixations) == 4
    assert "is a copy of" in cohort.notes[0]


@pytest.mark.parametrize(
    ("participant", "trials", "options", "message"),
    [
        ("P2", BOTH, {"simulated": True}, "Simulated sessions .* never pooled"),
        ("P2", BOTH, {"protocol": "other"}, "several protocols or screens"),
        ("P2", BOTH, {"screen": Screen(800, 600, 400, 300, 573)}, "several protocols or screens"),
        ("P2", BOTH, {"screen": Screen(640, 480, 320, 240, 800)}, "several protocols or screens"),
        ("P1", BOTH[:1], {}, "different recordings with the one participant code"),
        ("P2", [trial("a.png", LOOKS, stimulus_sha256="y")], {}, "different picture under the one"),
        ("P2", [trial("a.png", LOOKS, width_px=160)], {}, "shown at 320x240 px .* 160x240"),
    ],
)
def test_unlike_sessions_are_not_pooled(tmp_path, participant, trials, options, message):
    write_recording(tmp_path / "one", "P1", [trial("a.png", LOOKS[::-1], stimulus_sha256="x")])
    write_recording(tmp_path / "two", participant, trials, **options)
    with pytest.raises(GazerigError, match=message):
        load_cohort(tmp_path)


def paint(path):
    Image.new("L", (320, 240), 255).save(path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda it: paint(it / "a.png"), "picture .*a.png has changed"),
        (lambda it: paint(it / "a.mask.png"), "mask .*a.mask.png has changed"),
        (lambda it: (it / "a.png").unlink(), "picture of a.png, which is now missing"),
        (lambda it: (it / "a.mask.png").unlink(), "mask of a.png is missing, while other"),
        (lambda it: [m.unlink() for m in it.glob("*.mask.png")], "mask of a.png, which is now"),
        (shutil.rmtree, "mask of a.png, which is now missing"),
    ],
)
def test_pictures_and_masks_must_be_the_recorded_ones(tmp_path, damage, message):
    stimuli = make_stimuli(tmp_path / "set", masks=True)
    write_recording(tmp_path / "data", "P1", BOTH, stimuli=stimuli)
    moved = shutil.copytree(stimuli, tmp_path / "moved")
    damage(stimuli)
    with pytest.raises(GazerigError, match=message):
        load_cohort(tmp_path / "data")
    assert load_cohort(tmp_path / "data", stimuli=moved).pictures["a.png"].mask


def test_photographs_that_are_not_on_this_machine_are_not_needed(tmp_path):
    write_recording(tmp_path / "data", "P1", BOTH, stimuli=make_stimuli(tmp_path / "set"))
    shutil.rmtree(tmp_path / "set")
    cohort = load_cohort(tmp_path / "data")
    assert cohort.pictures["a.png"].size_px == (320, 240)
    assert "--stimuli" in cohort.notes[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exclusions": {"named": [{"participant": "P9", "reason": "x"}]}}, "P9, which is in no"),
        ({"detector": "ivt"}, "no detector 'ivt'"),
        ({"detector": "clearview", "thresholds": {"radius": 3}}, "It has: radius_px"),
        ({"thresholds": {"radius_px": 3}}, "Name it with `detector`"),
        ({"maps": {"sigma_deg": 0}}, "maps.sigma_deg"),
    ],
)
def test_wrong_settings_are_named(tmp_path, settings, message):
    write_recording(tmp_path, "P1", BOTH)
    with pytest.raises(GazerigError, match=message):
        load_cohort(tmp_path, settings=settings)


def test_trial_variables_come_along(tmp_path):
    recording = make_recording("P1", BOTH)
    variables = [{"trial": 2, "attempt": 1, "name": "condition", "value": "hard"}]
    tables = {"samples": recording.samples, "trials": recording.trials, "variables": variables}
    write(tmp_path, Recording(recording.attrs, **tables))
    assert list(load_cohort(tmp_path).trials["var_condition"]) == ["", "hard"]
