import shutil
from datetime import datetime, timezone
from unittest import mock

import pytest
from PIL import Image
from rehearsal import Cue, Rehearsal, attempts, each_trial_once, make_pictures

from gazerig.experiment import study_status
from gazerig.experiment.scenes import Pictures
from gazerig.protocols import init_study, run_pilot
from gazerig.session import GazerigError, load_session
from gazerig.session.checksums import file_hash
from gazerig.session.paths import session_lock
from gazerig.session.schema import TABLES


@pytest.fixture
def stopped(tmp_path):
    script, _, rig = init_study(tmp_path / "study", based_on="textures")
    rehearsal = Rehearsal(tmp_path, Cue(Pictures, [{"command": "stop"}], nth=3))
    rehearsal.run(script, rig=rig, tracker="sim")
    return rehearsal


def test_it_goes_on_in_the_same_order_and_keeps_all_that_was_there(stopped):
    before = load_session(stopped.outcome.path)
    assert [it.state for it in study_status(stopped.folder / "out")] == ["unfinished"]
    after = stopped.resume()
    assert attempts(after)[2:] == [(3, 1, "superseded"), (3, 2, "complete"), (4, 1, "complete")]
    assert list(after.trials["seen_before"]) == [False, False, False, True, False]
    assert list(after.trials["stimulus"].drop_duplicates()) == list(before.plan["stimulus"])
    assert after.complete and each_trial_once(after) and list(after.gaps["cause"]) == ["resume"]
    assert len(after.calibrations) > len(before.calibrations)
    for name in TABLES:
        old, new = (
            getattr(it, name).drop(columns="status", errors="ignore") for it in (before, after)
        )
        assert new.iloc[: len(old)].equals(old), name
    assert [it.state for it in study_status(stopped.folder / "out")] == ["done"]


def test_the_clock_rises_even_if_the_date_went_back(stopped):
    with mock.patch("gazerig.experiment.storage.datetime", wraps=datetime) as calendar:
        calendar.now.return_value = datetime(2001, 1, 1, tzinfo=timezone.utc)
        assert each_trial_once(stopped.resume())


def edit(file, old, new):
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (
            lambda it: Image.new("RGB", (320, 240)).save(it / "pictures/p1.png"),
            "p1.png has changed",
        ),
        (lambda it: (it / "pictures/p2.png").unlink(), "p2.png"),
        (lambda it: edit(it / "study/study.yaml", "10.0", "9"), "`viewing_s` was 10.0"),
        (lambda it: edit(it / "study/rig.yaml", "650", "700"), "screen.distance_mm"),
        (lambda it: edit(it / "study/rig.yaml", "120", "60"), "sample_rate_hz"),
    ],
)
def test_a_change_is_refused_by_name_and_the_file_is_untouched(stopped, change, named):
    before = file_hash(stopped.outcome.path)
    change(stopped.folder)
    with pytest.raises(GazerigError, match=named):
        stopped.resume()
    assert file_hash(stopped.outcome.path) == before


def test_moved_pictures_can_be_pointed_to(stopped):
    moved = shutil.move(stopped.folder / "pictures", stopped.folder / "elsewhere")
    assert stopped.resume(stimuli=moved).complete


def test_a_finished_session_resumes_only_to_redo_trials(stopped):
    stopped.resume()
    with pytest.raises(GazerigError, match="is finished"):
        stopped.resume()
    session = stopped.resume(redo=[1])
    assert attempts(session)[-1] == (1, 2, "complete") and each_trial_once(session)


def test_two_runs_cannot_write_one_session(stopped):
    with session_lock(stopped.outcome.path), pytest.raises(GazerigError, match="another process"):
        stopped.resume()


def test_a_folder_is_never_resumed_into_somebody_who_could_not_be_tracked(tmp_path):
    given = {"stimuli": make_pictures(tmp_path / "pictures"), "out": tmp_path / "out", "trials": 1}
    run_pilot("textures", participants=2, untrackable=1, **given)
    with pytest.raises(GazerigError, match="failed calibration; name it"):
        Rehearsal(tmp_path).resume()
    with pytest.raises(GazerigError, match="With --redo, name the file"):
        Rehearsal(tmp_path).resume(redo=[1])
    Rehearsal(tmp_path, Cue(Pictures, [{"command": "stop"}])).run("textures", trials=1)
    assert Rehearsal(tmp_path).resume().participant == "P01"
