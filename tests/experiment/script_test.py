"""Scripts as labs write them."""

import math
from pathlib import Path
from textwrap import indent

import pytest
from rehearsal import Cue, Rehearsal, attempts, each_trial_once, make_pictures

from gazerig.experiment import session_status
from gazerig.experiment.scenes import Pictures, Rating, Text
from gazerig.protocols import run_pilot
from gazerig.session import GazerigError

BRIEF = "based_on: textures\nviewing_s: 1\ncalibration: {points: 3, validation_points: 3}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.yaml").write_text(BRIEF, "utf-8")


def write(body, before=""):
    start = f"import os\ndef run(s):\n    s.calibrate()\n{indent(before, ' ' * 4)}\n"
    Path("own.py").write_text(f"{start}    for t in s.trials():\n{indent(body, ' ' * 8)}", "utf-8")


def play(body, *cues, before="", **options):
    write(body, before)
    rehearsal = Rehearsal(Path(), *cues)
    return rehearsal.run("own.py", trials=2, **options), rehearsal.outcome


def values(session, name):
    rows = session.variables[session.variables["name"] == name]
    return list(rows[["trial", "attempt", "value"]].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    ("keys", "pressed", "stored"),
    [
        ('["Y", "N"]', "n", "N"),
        ("[1, 2]", "2", "2"),
        ('"z,"', "comma", ","),
        ('["enter"]', "return", "enter"),
    ],
)
def test_keys_in_any_spelling(keys, pressed, stored):
    cue = Cue(Text, ["", "q", pressed], text="Sure", after_s=0.2)
    session, _ = play(f"s.show(t)\ns.log(s.ask('a', 'Sure?', {keys}))", cue)
    assert values(session, "a")[0] == (1, 1, stored) and session.messages["text"][0] == stored


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("s.ask('a', 'Sure?', ['yes'])", "There is no key 'yes'"),
        ("s.visual('Cirle')", "has no `Cirle`"),
        ("s.show(t, seconds=float('inf'))", "Give the longest time"),
        ("s.show(t, each_frame=lambda _: slip)", "NameError"),
    ],
)
def test_a_slip_is_named_with_its_line_and_the_edf_is_fetched(body, message):
    _, outcome = play(body, tracker="sim-eyelink")
    assert "own.py, line 6: " in outcome.error and message in outcome.error
    assert len(list(Path("out").glob("*.edf"))) == 1


def test_a_numpy_bool_ends_the_showing():
    session, _ = play("s.show(t, each_frame=lambda at: s.screen.to_mm(9e3 * at, 0)[0] > 0)")
    assert ((session.trials["offset_s"] - session.trials["onset_s"]) < 0.2).all()


def test_stimulus_code_runs_with_no_window():
    body = "g.phase += 0.1\ng.pos = g.pos * 2\nx, y = g.size\ng.ori > 9 or g.draw()\ns.show(t)"
    assert play(body, before="g = s.visual('GratingStim', sf=2)")[1].complete


def test_what_was_recorded_before_the_picture_holds_for_its_repeat():
    cues = Cue(Pictures, ["escape"]), Cue(Text, ["space"], text="Paused")
    session, _ = play("s.record('condition', t.number * 10)\ns.show(t)", *cues)
    assert values(session, "condition") == [(1, 1, "10"), (1, 2, "10"), (2, 1, "20")]


@pytest.mark.parametrize(
    "before", ["n = len(list(s.trials()))", "for t in s.trials():\n    s.show(t)\n    break"]
)
def test_a_second_loop_gets_what_is_left(before):
    assert attempts(play("s.show(t)", before=before)[0]) == [(1, 1, "complete"), (2, 1, "complete")]


def test_a_question_cut_off_after_the_rating_is_in_the_verdict():
    stop = Cue(Text, [{"command": "stop"}], text="Sure", after_s=0.1)
    play("s.show(t)\ns.ask_rating(t)\ns.ask('sure', 'Sure?', 'yn')", stop)
    status = session_status(Rehearsal(Path()).resume().path)
    assert status.redo == (1,) and "trial 1, no answer to `sure`" in status.lines[-1]


def test_a_rating_after_a_pause_has_no_response_time():
    cues = Cue(Rating, ["escape"], after_s=0.1), Cue(Text, ["space"], text="Paused", after_s=60)
    first, second = play("s.show(t)\ns.ask_rating(t)", *cues)[0].trials["response_time_s"]
    assert math.isnan(first) and second > 0


@pytest.mark.parametrize(("text", "nth"), [("each dot", 3), ("Thank you", 1)])
def test_a_redo_after_the_last_trial_is_shown(text, nth):
    session, _ = play("s.show(t)", Cue(Text, [{"command": "redo"}], text=text, nth=nth))
    assert session.complete and each_trial_once(session) and len(session.trials) == 3


def test_a_script_may_change_the_working_folder(tmp_path):
    _, outcome = play("s.show(t)", before="os.chdir('pictures')")
    assert outcome.path == tmp_path / "out/P01_own.h5"
    assert outcome.status.state == "shortened"


def test_a_failed_pilot_can_be_run_again():
    given = {"participants": 2, "stimuli": make_pictures(Path("pictures")), "out": "out"}
    write("s.show(slip)")
    with pytest.raises(GazerigError, match="NameError"):
        run_pilot("own.py", **given)
    write("s.show(t)")
    assert len(run_pilot("own.py", **given).paths) == 2
    with pytest.raises(GazerigError, match="Choose another folder"):
        run_pilot("own.py", **given)
    assert len(list(Path("out").glob("*.h5"))) == 2
