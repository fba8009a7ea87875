"""A simulated session in format 1, stopped once and resumed. The file never changes."""

from pathlib import Path

import h5py
import numpy as np

from gazerig.analysis.events import detect_events
from gazerig.experiment import session_status
from gazerig.session import Screen, load_session, verify_files

FILE = Path(__file__).with_name("format_1.h5")


def test_every_stored_value_comes_out():
    assert verify_files(FILE) == {FILE: "ok"}
    session = load_session(FILE)
    with h5py.File(FILE) as file:
        assert file.attrs["format_version"] == 1 and set(file.attrs) <= set(session.attrs)
        assert len(file) == 14
        for table, group in file.items():
            for name, column in group.items():
                stored = column.asstr()[:] if column.dtype == object else column[:]
                assert len(stored)
                np.testing.assert_array_equal(getattr(session, table)[name], stored)


def test_it_still_means_the_same():
    session = load_session(FILE)
    assert (session.participant, session.simulated, session.complete) == ("P01", True, True)
    assert session.screen == Screen(1280, 1024, 338, 270, 650) and len(session.samples) == 9176
    assert list(session.trials["status"]) == ["complete", "superseded", "complete"]
    assert list(session.notes["text"]) == ["Sneezed – 咳"]
    assert session.attrs["settings"]["viewing_s"] == 1
    assert "Ratings   2, mean 3.0" in session_status(FILE).lines
    assert (detect_events(session)["kind"] == "fixation").sum() > 20
