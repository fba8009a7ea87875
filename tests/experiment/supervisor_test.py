"""Faults, the operator's requests, and every way for a run to end."""

import errno
import signal
import time

import pytest
from rehearsal import Cue, Rehearsal, attempts, each_trial_once

from gazerig.experiment.intake import Form
from gazerig.experiment.scenes import Pictures, Rating, Text
from gazerig.session import GazerigError, load_session, verify_files
from gazerig.session.journal_writer import JournalWriter

TRACKERS = ["sim-eyelink", "sim-tobii"]
FIRST_REPEATED = [(1, 1, "superseded"), (1, 2, "complete"), (2, 1, "complete")]


def fault(kind):
    lasting_s = 0 if kind == "clock_restart" else 6
    return lambda it: it.device.inject(kind, it.device.clock.now(), lasting_s)


@pytest.mark.parametrize("kind", ["silent", "cable", "clock_restart"])
@pytest.mark.parametrize("tracker", TRACKERS)
def test_a_tracker_fault_pauses_validates_and_repeats_the_trial(tmp_path, tracker, kind):
    rehearsal = Rehearsal(tmp_path, Cue(Pictures, fault(kind)))
    session = rehearsal.run("textures", tracker=tracker, trials=2)
    assert attempts(session) == FIRST_REPEATED and each_trial_once(session)
    assert list(session.trials["seen_before"]) == [False, True, False]
    (check_s,) = session.validations.query("purpose == 'check'")["time_s"]
    assert session.trials["offset_s"][0] < check_s < session.trials["onset_s"][1]
    assert "tracker" in rehearsal.alerts


def test_a_fault_during_the_prompt_does_not_cost_the_rating(tmp_path):
    cues = Cue(Rating, fault("cable"), after_s=0), Cue(Rating, ["2"], after_s=0.25)
    session = Rehearsal(tmp_path, *cues).run("textures", trials=2)
    assert attempts(session) == [(1, 1, "complete"), (2, 1, "complete")]
    assert session.trials["rating"][0] == 2


class Disk:
    """Takes part of a write and then fails, as a full disk does."""

    def __init__(self, monkeypatch):
        self.full, write = False, JournalWriter._write

        def failing(writer):
            if not self.full:
                return write(writer)
            writer._file.write(b"torn")
            writer._write_error = OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(JournalWriter, "_write", failing)

    def set(self, full):
        def act(_):
            self.full = full
            time.sleep(0.5)  # The writer's thread runs in real time.

        return act


@pytest.mark.parametrize("tracker", TRACKERS)
def test_a_full_disk_pauses_and_loses_nothing(tmp_path, monkeypatch, tracker):
    disk = Disk(monkeypatch)
    cues = Cue(Pictures, disk.set(True)), Cue(Text, disk.set(False), text="No space left")
    session = Rehearsal(tmp_path, *cues).run("textures", tracker=tracker, trials=2)
    assert attempts(session) == [(1, 1, "complete"), (2, 1, "complete")]
    assert session.trials["rating"].notna().all() and "damaged_bytes" not in session.attrs
    assert set(session.gaps["cause"]) <= {"calibration"}


def test_ending_on_a_full_disk_saves_the_session_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "home")
    cues = Cue(Pictures, Disk(monkeypatch).set(True)), Cue(Text, ["e"], text="No space left")
    with pytest.raises(GazerigError, match="the whole session was saved as"):
        Rehearsal(tmp_path, *cues).run("textures")
    (rescued,) = (tmp_path / "home").rglob("*.h5")
    assert load_session(rescued).trials["rating"].notna().sum() == 1


def test_escape_needs_confirming(tmp_path):
    cues = Cue(Pictures, ["escape"]), Cue(Text, ["escape", "t"], text="Paused")
    more = Cue(Text, [*"cough", "return"], text="Note"), Cue(Text, ["space"], text="Paused", nth=2)
    session = Rehearsal(tmp_path, *cues, *more).run(trials=2)
    assert session.complete and attempts(session) == FIRST_REPEATED
    assert list(session.notes["text"]) == ["cough"]


def interrupt(_):
    signal.raise_signal(signal.SIGINT)


def crash(_):
    raise ZeroDivisionError("oops")


@pytest.mark.parametrize(
    ("act", "ending"),
    [
        (["escape"], "ended by the operator"),
        ([{"command": "stop"}], "stopped from the console"),
        (interrupt, "Ctrl-C"),
        (crash, "line 12: ZeroDivisionError: oops"),
    ],
)
@pytest.mark.parametrize("tracker", TRACKERS)
def test_every_ending_leaves_a_valid_file_that_resumes(tmp_path, tracker, act, ending):
    confirm = [Cue(Text, ["y"], text="Paused")] * (act == ["escape"])
    rehearsal = Rehearsal(tmp_path, Cue(Pictures, act, nth=2), *confirm)
    session = rehearsal.run("textures", tracker=tracker, trials=2)
    assert not session.complete and session.runs["ending"][0].endswith(ending)
    assert session.trials["rating"][0] > 0 and session.trials["status"][1] != "complete"
    assert set(verify_files(tmp_path / "out").values()) == {"ok"}
    resumed = rehearsal.resume()
    assert resumed.complete and each_trial_once(resumed)


def test_the_consoles_requests_wait_for_the_trial_to_end(tmp_path):
    commands = [{"command": name} for name in ("pause", "recalibrate", "redo")]
    commands.append({"command": "note", "text": "sneeze"})
    cues = Cue(Pictures, commands), Cue(Text, ["space"], text="Paused")
    session = Rehearsal(tmp_path, *cues).run("textures", trials=2)
    first = session.trials.iloc[0]
    assert attempts(session) == FIRST_REPEATED
    assert first["offset_s"] - first["onset_s"] == pytest.approx(10) and first["rating"] > 0
    assert first["onset_s"] < session.notes["time_s"][0] < first["offset_s"]
    assert session.calibrations["time_s"].iloc[-1] > first["offset_s"]


def test_no_consent_leaves_no_gaze_and_spares_an_older_edf(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    (older := tmp_path / "out/P01_views3d_0A0A0A0A.edf").write_bytes(b"another day's")
    monkeypatch.setattr(Form, "fill_in", lambda form, loop: form.answers.update(consent="no"))
    with pytest.raises(GazerigError, match="Nothing was recorded: consent was not given"):
        Rehearsal(tmp_path).run(tracker="sim-eyelink")
    assert list(tmp_path.glob("out/[!.]*")) == [older]
