import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest

from gazerig.session import GazerigError, Screen, find_sessions, load_session, verify_files
from gazerig.session.journal import row_record, samples_record
from gazerig.session.paths import SessionRunningError, journal_path, session_lock
from gazerig.session.recording import screen_attrs
from gazerig.session.schema import SAMPLE_DTYPE, TABLES

ATTRS = {"session_id": "s", "participant": "P", "protocol": "x", "complete": False}
ATTRS |= {"simulated": True, "sample_rate_hz": 500.0, **screen_attrs(Screen(8, 6, 8, 6, 9))}
GAZE = np.frombuffer(np.random.default_rng(0).bytes(500 * SAMPLE_DTYPE.itemsize), SAMPLE_DTYPE)


@pytest.fixture
def dead(tmp_path):
    path, key = tmp_path / "P_x.h5", {"trial": 1, "attempt": 1}
    records = [
        row_record("attrs", ATTRS),
        row_record("runs", {"run_id": "first"}),
        row_record("trials", key | {"status": "interrupted", "stimulus": "a\0ü.png"}),
        samples_record(GAZE),
        row_record("trials", key | {"status": "complete", "rating": 4}),
    ]
    journal_path(path).write_bytes(b"".join(records))
    return path


def test_a_dead_journal_becomes_a_plain_hdf5_file_bit_for_bit(dead):
    session = load_session(dead)
    assert not session.complete and not journal_path(dead).exists()
    (trial,) = session.trials.itertuples()
    assert (trial.status, trial.rating, trial.stimulus) == ("complete", 4, "a\\0ü.png")
    with h5py.File(dead) as file:
        for name in SAMPLE_DTYPE.names:
            assert file["samples"][name][:].tobytes() == GAZE[name].tobytes()
        for table, columns in TABLES.items():
            assert all(file[table][name].attrs["units"] for name in columns)


def test_a_running_session_is_left_alone(dead):
    with session_lock(dead):
        with pytest.raises(SessionRunningError):
            load_session(dead)
        assert find_sessions(dead.parent) == [] and not dead.exists()
    assert find_sessions(dead.parent) == [dead]


def test_a_kill_just_before_the_journal_is_deleted_doubles_nothing(dead, tmp_path):
    copy = shutil.copy(journal_path(dead), tmp_path / "copy")
    load_session(dead)
    shutil.copy(copy, journal_path(dead))
    assert len(load_session(dead).samples) == len(GAZE)


def test_another_sessions_journal_is_not_merged(dead):
    load_session(dead)
    other = row_record("attrs", {"session_id": "t"}) + row_record("runs", {"run_id": "second"})
    journal_path(dead).write_bytes(other)
    with pytest.raises(GazerigError, match="is not from"):
        load_session(dead)


def test_a_journal_whose_start_is_damaged_is_kept(dead):
    data = journal_path(dead).read_bytes()
    journal_path(dead).write_bytes(bytes(20) + data[20:])
    with pytest.raises(GazerigError, match="damaged"):
        load_session(dead)
    assert journal_path(dead).stat().st_size == len(data)


def test_verify_finds_a_changed_and_a_missing_file(dead):
    assert verify_files(dead.parent) == {dead: "ok"}
    dead.write_bytes(dead.read_bytes() + b"\0")
    assert "changed" in verify_files(dead.parent)[dead]
    dead.unlink()
    assert "missing" in verify_files(dead.parent)[dead]


def test_a_newer_format_is_refused(dead):
    load_session(dead)
    with h5py.File(dead, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(GazerigError, match="Upgrade"):
        load_session(dead)


def test_many_rows_keep_their_order(dead):
    with journal_path(dead).open("ab") as file:
        file.writelines(row_record("notes", {"time_s": n, "text": str(n)}) for n in range(9000))
    notes = load_session(dead).notes
    assert list(notes["time_s"]) == list(map(int, notes["text"])) == list(range(9000))


@pytest.mark.parametrize("content", [b"Monday: new lamp", bytes(5000)])
def test_a_journal_that_is_not_understood_is_never_deleted(tmp_path, content):
    (file := tmp_path / "lab.journal").write_bytes(content)
    with pytest.raises(GazerigError, match="is damaged, or is not gazerig's"):
        load_session(tmp_path / "lab.h5")
    assert file.read_bytes() == content


@pytest.mark.parametrize("length", [0, 2, 40, len(row_record("attrs", ATTRS)) + 5])
def test_a_kill_before_the_session_began_frees_its_code(dead, length):
    journal_path(dead).write_bytes(journal_path(dead).read_bytes()[:length])
    assert find_sessions(dead.parent) == [] and not journal_path(dead).exists()


@pytest.mark.parametrize("limit", [3000, 60_000])
def test_a_disk_that_fills_during_the_writing_gives_one_message(dead, limit):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "gazerig.cli", "status", dead.parent],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, "") and "The journal is intact" in done.stdout
    assert not list(dead.parent.glob(".*.partial")) and len(load_session(dead).trials) == 1
