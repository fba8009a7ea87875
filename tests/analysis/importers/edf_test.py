import pandas as pd
import pytest
from importing import GEOMETRY, read_one

from gazerig.analysis import import_files
from gazerig.analysis.importers import edf
from gazerig.session.errors import GazerigError


def test_edf_gives_the_session_of_its_asc(shared_data):
    ours, theirs = (
        read_one(shared_data / "eyelink" / f"syelink_left_eye.{suffix}")
        for suffix in ("edf", "asc.gz")
    )
    assert ours.attrs["session_id"] == theirs.attrs["session_id"]
    assert ours.attrs["source"]["openings"] == theirs.attrs["source"]["openings"]
    for table in ("samples", "trials", "variables", "validations", "validation_points"):
        pd.testing.assert_frame_equal(getattr(ours, table), getattr(theirs, table))
    # edf2asc rounds velocities to whole numbers.
    pd.testing.assert_frame_equal(ours.events, theirs.events, atol=0.51, rtol=0)
    assert (ours.events.amplitude_deg - theirs.events.amplitude_deg).abs().max() <= 0.011


def test_right_eye_agrees_with_eyelinkio(shared_data):
    from eyelinkio import read_edf

    path = shared_data / "eyelink/pastukhov_example.edf"
    recording, reference = read_one(path), read_edf(path)
    x = reference["samples"][reference["info"]["sample_fields"].index("xpos")]
    assert recording.samples.right_x_px.to_numpy() == pytest.approx(x, abs=0.051, nan_ok=True)
    assert (len(recording.trials), recording.screen.size_px) == (10, (1920, 1200))


def test_a_damaged_file_is_reported(tmp_path):
    with pytest.raises(GazerigError, match="could not read it"):
        read_one(tmp_path / "p1.edf", b"SR_RESEARCH_1000FILE\n" + bytes(range(256)))


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(edf, "find_spec", lambda name: None)
    with pytest.raises(GazerigError, match=r"python bootstrap\.py install edf"):
        read_one(tmp_path / "p1.edf", b"SR_RESEARCH_1000FILE\n")


def test_an_edf_beside_its_asc_is_imported_once(shared_data, tmp_path):
    files = [shared_data / f"eyelink/syelink_left_eye.{suffix}" for suffix in ("asc.gz", "edf")]
    first, second = import_files(files, tmp_path, **GEOMETRY).sessions
    assert first == second
