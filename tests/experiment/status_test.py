import shutil
from unittest import mock

import pytest
from rehearsal import Rehearsal

from gazerig.experiment import runner, session_status
from gazerig.session import save_session, verify_files
from gazerig.session.paths import journal_path


def test_an_edf_file_that_never_came_is_named(tmp_path):
    session = Rehearsal(tmp_path).run(tracker="sim-eyelink", trials=1)
    session.attrs["simulated"] = False
    path = save_session(session, tmp_path / "real" / session.path.name)
    (edf,) = tmp_path.glob("out/*.edf")
    assert "1 EDF not fetched" in session_status(path).why
    assert "fetch-edf" in verify_files(path.parent)[path.with_name(edf.name)]
    for file in tmp_path.glob("out/*.edf*"):
        shutil.copy(file, path.parent)
    assert "EDF" not in session_status(path).why
    assert set(verify_files(path.parent).values()) == {"ok"}


@pytest.mark.parametrize("place", [b'"participant"', b'["plan"', b'["runs"', b'["trials"'])
def test_one_damaged_record_loses_nothing_and_is_reported(tmp_path, place):
    store = runner.store

    def damaging(path, journal, **options):
        journal.synced(journal.sync(), timeout_s=30)
        with journal_path(path).open("rb+") as file:
            file.seek(file.read().index(place))
            file.write(b"?")
        return store(path, journal, **options)

    with mock.patch.object(runner, "store", damaging):
        session = Rehearsal(tmp_path).run("textures", trials=2)
    assert list(session.plan["trial"]) == [1, 2] and len(session.runs) == 1
    assert list(session.trials["stimulus"]) == list(session.plan["stimulus"])
    assert "journal were unreadable" in session_status(session.path).lines[-1]


def test_a_redo_keeps_its_form_and_does_not_hide_the_drift(tmp_path):
    Rehearsal(tmp_path).run("textures", trials=2)
    session = Rehearsal(tmp_path).resume(redo=[1], form={"glasses": "lenses"})
    assert '"glasses": "lenses"' in "".join(session.messages["text"])
    session.validations["mean_deg"] = [0.3, 0.9, 0.4, 0.5]
    status = session_status(save_session(session, tmp_path / "edited.h5"))
    assert "Drift     from 0.30 deg to 0.90 deg at the end" in status.lines
