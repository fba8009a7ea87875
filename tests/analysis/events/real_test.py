"""The detectors on public recordings, through import and analysis as a user would."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score as kappa

from gazerig.analysis.events import detect_events
from gazerig.analysis.importers.batch import import_files, read_recordings
from gazerig.analysis.pipeline.run import analyze
from gazerig.session.hdf5 import load_session

TOBII = {"screen_px": (1280, 1024), "screen_mm": (338, 270), "distance_mm": 620}


def within(events, time_s):
    begun = np.searchsorted(events["onset_s"], time_s + 1e-6)
    return begun > np.searchsorted(events["offset_s"], time_s - 1e-6)


@pytest.mark.parametrize(
    ("name", "screen_mm"),
    [
        ("sr_binoRemote500", (297, 224)),
        ("syelink_left_eye", (232, 184)),
        ("fdbeye_reading", (329, 263)),
        ("sr_mono2000", (304, 229)),
    ],
)
def test_eyelink_agrees_with_the_host(shared_data, tmp_path, name, screen_mm):
    source = shared_data / f"eyelink/{name}.asc.gz"
    [path] = import_files(source, tmp_path / "in", screen_mm=screen_mm, distance_mm=600).sessions
    analyze([path], out=tmp_path / "out", detector="eyelink", jobs=1)
    ours, recording = pd.read_csv(tmp_path / "out/fixations.csv"), load_session(path)
    time = recording.samples["time_s"].to_numpy()
    time = time[within(recording.trials, time)]
    host = recording.events.query("kind == 'fixation'")
    host = host[host["eye"] == ours["eye"].mode()[0]]
    assert kappa(within(ours, time), within(host, time)) > 0.96
    assert len(ours) == pytest.approx(len(host), rel=0.02)

    stored = detect_events(recording, "tracker").query("kind == 'fixation'")
    assert kappa(within(stored, time), within(host, time)) > 0.99


def test_the_shipped_network_still_fits_its_features(shared_data):
    """These are its training recordings; benchmarks/detection_accuracy.py has held-out figures."""
    ours, coded = [], []
    for path in sorted((shared_data / "lund2013").glob("*.csv")):
        [recording] = read_recordings(
            path, screen_px=(1024, 768), screen_mm=(380, 300), distance_mm=670
        )
        fixations = detect_events(recording).query("kind == 'fixation'")
        ours.append(within(fixations, recording.samples["time_s"].to_numpy()))
        coded.append(pd.read_csv(path)["label_MN"] == 1)
    assert kappa(np.concatenate(ours), np.concatenate(coded)) > 0.9


@pytest.mark.parametrize("name", ["studio2_rec04_2stimuli", "studio2_noheader"])
def test_adaptive_finds_about_as_many_fixations_as_tobii_studio(shared_data, name):
    [recording] = read_recordings(shared_data / f"tobii/{name}.tsv", **TOBII)
    ours, studio = (
        detect_events(recording, detector).query("kind == 'fixation'")
        for detector in ("adaptive", "tracker")
    )
    assert len(ours) == pytest.approx(len(studio), rel=0.2)
    assert 0.15 < ours["duration_s"].median() < 0.4
