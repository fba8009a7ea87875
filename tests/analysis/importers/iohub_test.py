import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest
from importing import read_all, read_one, remarks
from numpy.testing import assert_allclose

from gazerig.session.errors import GazerigError


def store(path, status, gaze=(200, 100), message=b"", conditions=None):
    columns = {"session_id": 1, "filter_id": 0, "status": status}
    columns |= dict.fromkeys(["time", "device_time"], 5 + np.arange(len(status)) / 60)
    for eye in ("left", "right"):
        columns |= {f"{eye}_gaze_x": float(gaze[0]), f"{eye}_gaze_y": float(gaze[1])}
        columns |= {f"{eye}_pupil_measure1": 3.0, f"{eye}_pupil_measure1_type": 77}
    with h5py.File(path, "w") as file:
        events = file.create_group("data_collection/events")
        arrays = np.broadcast_arrays(*columns.values())
        events["eyetracker/BinocularEyeSampleEvent"] = np.rec.fromarrays(
            arrays, names=list(columns)
        )
        dtype = [("session_id", "u1"), ("time", "f8"), ("text", "S128")]
        events["experiment/MessageEvent"] = np.array([(1, 1, message)], dtype)
        if conditions is not None:
            file["data_collection/condition_variables/EXP_CV_1"] = conditions
    return path


def test_a_file_that_psychopy_recorded(tmp_path):
    """PsychoPy 2026.2's mouse tracker, in `height` units, moved by a script and then validated."""
    packed = Path(__file__).with_name("iohub_mouse.hdf5.gz").read_bytes()
    recording = read_one(tmp_path / "s01.hdf5", gzip.decompress(packed), screen_px=None)
    assert (recording.screen.size_px, recording.simulated) == ((1024, 768), True)
    assert list(recording.trials.stimulus) == ["pic0.png", "pic1.png"]
    places = set(
        zip(recording.samples.right_x_px.round(), recording.samples.right_y_px.round(), strict=True)
    )
    assert {(704, 192), (128, 307), (512, 691)} <= places
    [validation] = recording.validations.itertuples()
    assert validation.worst_deg > validation.mean_deg > 5  # the mouse never went to the targets


def test_real_file_with_two_sessions(shared_data):
    first, second = read_all(shared_data / "iohub/smi_60hz_two_sessions.hdf5", screen_px=None)
    assert [len(it.samples) for it in (first, second)] == [3192, 1127]
    assert len(first.messages) + len(second.messages) == 9648
    assert first.participant != second.participant
    assert (first.screen.size_px, first.sample_rate_hz) == ((1920, 1080), 60)
    assert (first.trials.stimulus[0], second.trials.stimulus[0]) == ("jellyfish.png", "party.png")
    assert sum(it.samples.left_x_px.isna().sum() for it in (first, second)) == 976
    assert_allclose(first.events.loc[0, ["x_px", "y_px"]].astype(float), [960 + 17.18, 540 - 32.6])
    assert "have no time" in remarks(first)


def test_status_decides_validity(tmp_path):
    samples = read_one(store(tmp_path / "a.hdf5", [0, 44, 40, 4, 22, 20, 2, 11])).samples
    assert list(samples.left_x_px.notna()) == [1, 0, 0, 1, 0, 0, 1, 1]
    assert list(samples.right_x_px.notna()) == [1, 0, 1, 0, 0, 1, 0, 1]


@pytest.mark.parametrize(
    ("units", "gaze", "pixels"),
    [
        ("pix", (-1, -1), (639, 513)),
        ("norm", (0.5, 0.5), (960, 256)),
        ("height", (0.5, 0.25), (1152, 256)),
        ("cm", (3.38, 0), (768, 512)),
        ("deg", (0, -1), (640, 512 + 39.66)),
    ],
)
def test_units(tmp_path, units, gaze, pixels):
    path = store(tmp_path / "a.hdf5", [0, 0], gaze)
    assert_allclose(read_one(path, gaze_units=units).samples.iloc[0, 2:4], pixels, atol=0.01)
    with pytest.raises(GazerigError, match="--gaze-units"):
        read_one(path)


def test_trials_from_the_table_of_conditions(tmp_path):
    dtype = [
        ("session_id", "i4"),
        ("IMAGE_NAME", "S20"),
        ("TRIAL_START", "f8"),
        ("TRIAL_END", "f8"),
    ]
    rows = np.array([(1, b"a.png", 5.1, 5.4), (2, b"x.png", 5, 6), (1, b"b.png", 5.5, 5.9)], dtype)
    trials = read_one(store(tmp_path / "a.hdf5", [0] * 60, conditions=rows)).trials
    assert trials[["stimulus", "onset_s"]].values.tolist() == [["a.png", 5.1], ["b.png", 5.5]]


def test_other_hdf5_files_are_refused(tmp_path):
    h5py.File(tmp_path / "a.h5", "w").close()
    with pytest.raises(GazerigError, match="not an ioHub"):
        read_one(tmp_path / "a.h5")
    with pytest.raises(GazerigError, match="damaged"):
        read_one(tmp_path / "b.hdf5", store(tmp_path / "c.hdf5", [0]).read_bytes()[:900])
