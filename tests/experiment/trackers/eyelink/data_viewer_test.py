from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.trackers.eyelink.data_viewer import TrialMessages

BOXES = {"left_px": 700.0, "top_px": 100.0, "width_px": 400.0, "height_px": 300.0}
BOXES |= {
    "input_left_px": 100.0,
    "input_top_px": 200.0,
    "input_width_px": 128,
    "input_height_px": 64,
}
TRIAL = {"trial": 7, "stimulus": "a.png", "rating": 4.0, "status": "complete", **BOXES}


def sent(*marks, paths=("/lab/set/a.png", "/lab/set/in.png")):
    clock, texts = VirtualClock(10.0), []
    messages = TrialMessages(clock, (1280, 1024), Path("/lab/out"))
    for event, trial in marks:
        messages.mark(event, 9.988, trial, [Path(path) for path in paths])
    while messages:
        before = len(texts)
        messages.flush(texts.append)
        messages.flush(texts.append)
        assert len(texts) - before <= 4
        clock.sleep(0.002)
    return texts


def test_a_trial_in_data_viewers_words_with_delays_that_grow_as_messages_wait():
    assert sent(*((event, TRIAL) for event in ("start", "onset", "offset", "end"))) == [
        "DISPLAY_COORDS 0 0 1279 1023",
        "TRIALID 7",
        "12 stimulus_onset",
        "12 !V IMGLOAD CENTER ../set/a.png 900 250 400 300",
        "14 !V IAREA RECTANGLE 1 700 100 1100 400 picture",
        "14 !V IMGLOAD CENTER ../set/in.png 164 232 128 64",
        "14 !V IAREA RECTANGLE 2 100 200 228 264 input",
        "14 stimulus_offset",
        "16 !V CLEAR 128 128 128",
        "!V TRIAL_VAR trial 7",
        "!V TRIAL_VAR stimulus a.png",
        "!V TRIAL_VAR status complete",
        "!V TRIAL_VAR rating 4.0",
        "TRIAL_RESULT 0",
    ]


def test_every_trial_that_starts_gets_one_result():
    marks = ("end", TRIAL), ("start", TRIAL), ("start", TRIAL), ("end", {"status": "superseded"})
    cuts = [text for text in sent(*marks) if text.startswith("TRIAL")]
    assert cuts == ["TRIALID 7", "TRIAL_RESULT -1"] * 2


@pytest.mark.parametrize(
    ("path", "named"),
    [(f"/{'deep/' * 30}a.png", ["a.png"]), ("/my set/a.png", ["a.png"]), ("/lab/木.png", [])],
)
def test_a_path_that_would_not_survive_is_never_sent(path, named):
    texts = sent(("start", TRIAL), ("onset", TRIAL), paths=[path])
    assert [text.split()[4] for text in texts if "IMGLOAD" in text] == named


@given(st.text(max_size=300))
def test_any_name_stays_one_short_line_of_ascii(name):
    texts = sent(("start", TRIAL), ("end", TRIAL | {"stimulus": f"{name}\nTRIAL_RESULT 9"}))
    assert all(len(text) <= 120 and text.isascii() and text.isprintable() for text in texts)
    assert not any(text[0].isdigit() for text in texts)
