import pytest
from importing import read_one, remarks
from PIL import Image

from gazerig.analysis.importers.marks import find_trials

BLOCKS = [(1, 5), (11, 15)]


@pytest.mark.parametrize(
    ("messages", "spans"),
    [
        ([], [(1, 5), (11, 15)]),
        ([(0, "TRIALID a"), (6, "TRIAL_RESULT 0"), (10, "TRIALID b")], [(1, 5), (11, 15)]),
        ([(2, "start_trial 0"), (12, "start_trial 1"), (14, "stop_trial")], [(2, 5), (12, 14)]),
        ([(2, "TRIALID 0"), (2, "start_trial 0"), (3, "TRIALID 1")], [(2, 3), (3, 15)]),
        ([(0, "TRIALID 0"), (2, "SYNCTIME"), (6, "TRIAL OK")], [(2, 5)]),
        ([(7, "TRIALID 0"), (10, "TRIALID 1")], [(7, 7), (11, 15)]),
    ],
)
def test_trials_are_cut_to_what_was_recorded(messages, spans):
    trials = find_trials(messages, BLOCKS)
    assert [(trial["onset_s"], trial["offset_s"]) for trial in trials] == spans
    assert [it.get("status") == "interrupted" for it in trials] == [a == b for a, b in spans]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([(6, "!V TRIAL_VAR file my cat.png")], {"stimulus": "my cat.png"}),
        ([(2, "var mask m.png"), (2, "var image a.jpg")], {"stimulus": "a.jpg"}),
        ([(2, "var left a.png"), (2, "var right b.png")], {"stimulus": ""}),
        ([(2, "showing a.png now")], {"stimulus": "a.png"}),
        ([(5.5, "!V IMGLOAD FILL a.png")], {"stimulus": "a.png", "onset_s": 1}),
        (
            [(2, "!V IMGLOAD CENTER a b.png 50 40 20 10")],
            {"stimulus": "a b.png", "onset_s": 2, "left_px": 40, "top_px": 35, "width_px": 20},
        ),
        (
            [(0.5, "!V IMGLOAD FILL unseen.png"), (0.9, "!V IMGLOAD TOP_LEFT a.png 5 6")],
            {"stimulus": "a.png", "onset_s": 1, "left_px": 5, "top_px": 6},
        ),
        (
            [(2, "!V IMGLOAD CENTER a.png 1 1"), (2, "!V IMGLOAD CENTER b.png 9 9")],
            {"stimulus": ""},
        ),
    ],
)
def test_pictures(messages, expected):
    [trial] = find_trials([(0, "TRIALID 0"), *messages], BLOCKS[:1])
    assert {key: trial[key] for key in expected} == expected


def test_a_late_message_and_a_picture_off_centre(tmp_path):
    text = (
        "MSG\t900 TRIALID 1\nSTART\t1000 \tLEFT\tSAMPLES\n1000\t 9.0\t 8.0\t 7.0\t...\n"
        "1002\t 9.0\t 8.0\t 7.0\t...\n"
        "MSG\t1210 10 !V IMGLOAD CENTER C:\\Users\\someone\\a.png 300 200\nEND\t3000\n"
    )
    assert "--stimuli" in remarks(read_one(tmp_path / "p1.asc", text))
    Image.new("RGB", (100, 50)).save(tmp_path / "a.png")
    trial = read_one(tmp_path / "p1.asc", stimuli=tmp_path).trials.iloc[0]
    assert (trial.stimulus, trial.onset_s, trial.left_px, trial.top_px) == ("a.png", 1.2, 250, 175)


def test_each_showing_is_a_trial():
    loads = [(1, "fix"), (3.5, "a"), (4, "b"), (4, "c"), (4.95, "blank"), (6, "late")]
    messages = [(time_s, f"!V IMGLOAD FILL {name}.png") for time_s, name in loads]
    trials = find_trials([(0, "TRIALID 7"), *messages], BLOCKS[:1])
    assert [(it["stimulus"], it["onset_s"], it["offset_s"]) for it in trials] == [
        ("fix.png", 1, 3.5),
        ("a.png", 3.5, 4),
        ("", 4, 4.95),
        ("blank.png", 4.95, 5),
    ]
    assert [it["variables"] for it in trials] == [{"trial_id": "7"}] * 4
