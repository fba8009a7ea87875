import json
import shutil
import subprocess
import sysconfig

import numpy as np
import pandas as pd
import pytest
from importing import GEOMETRY
from numpy.testing import assert_allclose
from recordings import SCREEN, make_recording, make_stimuli, trial

from gazerig.analysis import export_sessions, import_files, read_recordings
from gazerig.analysis.export.regular_rows import regular_rows
from gazerig.cli.main import main
from gazerig.session import load_session, save_session
from gazerig.session.recording import Recording

LOOKS = [(200, 200), (400, 300)]


def session(folder, code="P-01", *, stimulus="a.png", pause_s=0.0, **attrs):
    """Two trials with lost gaze, 25 absent samples in the first, and `pause_s` between them."""
    made = make_recording(
        code, [trial(stimulus, LOOKS, lost=0.2, rating=4), trial("b.png", LOOKS)], **attrs
    )
    samples, trials = made.samples.drop(range(200, 225)), made.trials
    samples.loc[samples.time_s > trials.onset_s[1] - 0.1, "time_s"] += pause_s
    trials.loc[1, ["onset_s", "offset_s"]] += pause_s
    messages = {"time_s": [1.2], "text": ['two\nlines\twith "quotes"']}
    recording = Recording(made.attrs, samples=samples, trials=trials, messages=messages)
    return save_session(recording, folder / f"{code}_view.h5")


def sidecar(folder, pattern):
    [path] = folder.rglob(pattern)
    return json.loads(path.read_text(encoding="utf-8"))


def test_bids_passes_the_validator(tmp_path, shared_data):
    sessions, out = tmp_path / "sessions", tmp_path / "bids"
    own = [
        session(sessions, simulated=False),
        session(sessions, "Zoë_2", pause_s=900, simulated=False),
    ]
    assert not export_sessions(
        own, out, format="bids", stimuli=make_stimuli(tmp_path / "set")
    ).failures
    real = ["eyelink/sr_bino250.asc.gz", "tobii/studio2_rec01.tsv", "lund2013/UH47_img_Europe.csv"]
    imported = import_files([shared_data / name for name in real], tmp_path / "real", **GEOMETRY)
    assert len(export_sessions(imported.sessions, out, format="bids").sessions) == 3
    command = [
        shutil.which("bids-validator-deno", path=sysconfig.get_path("scripts")),
        out,
        "--format",
        "json",
    ]
    result = subprocess.run(command, capture_output=True)
    issues = json.loads(result.stdout)["issues"]["issues"]
    assert [issue for issue in issues if issue["severity"] == "error"] == []
    assert result.returncode == 0
    assert len(pd.read_csv(out / "participants.tsv")) == 5
    assert len(list(out.glob("sub-Zoe2/beh/*_run-2_recording-eye?_physio.tsv.gz"))) == 2
    assert sidecar(out / "sub-srbino250", "*eye1_physio.json")["AverageCalibrationError"] > 0
    assert sidecar(out / "sub-UH47imgEurope", "*_physio.json")["RecordedEye"] == "cyclopean"


def test_bids_has_the_keys_that_the_validator_skips(tmp_path):
    export_sessions(session(tmp_path), tmp_path / "bids", format="bids")
    for number, eye in ((1, "left"), (2, "right")):
        physio = sidecar(tmp_path, f"sub-P01_task-*_recording-eye{number}_physio.json")
        assert (physio["PhysioType"], physio["RecordedEye"]) == ("eyetrack", eye)
        assert physio["x_coordinate"]["Units"] == physio["y_coordinate"]["Units"] == "pixel"
    assert sidecar(tmp_path, "*_events.json")["StimulusPresentation"] == {
        "ScreenDistance": SCREEN.distance_mm / 1000,
        "ScreenSize": [0.32, 0.24],
        "ScreenResolution": [640, 480],
        "ScreenOrigin": ["top", "left"],
    }


def test_bids_gaze_is_regular_and_lines_up_with_the_trials(tmp_path, monkeypatch):
    monkeypatch.setattr("gazerig.analysis.export.bids._BLOCK_ROWS", 199)
    recording = load_session(session(tmp_path))
    export_sessions(recording.path, tmp_path / "bids", format="bids")
    gaze = pd.read_csv(next(tmp_path.rglob("*eye2_physio.tsv.gz")), sep="\t", header=None)
    assert_allclose(np.diff(gaze[0]), 1 / 250, atol=2e-6)
    assert gaze[1][200:225].isna().all()
    assert_allclose(gaze[1].drop(range(200, 225)), recording.samples.right_x_px, rtol=1e-6)
    events = pd.read_csv(next(tmp_path.rglob("*_events.tsv")), sep="\t")
    assert_allclose(events.onset + gaze[0][0], recording.trials.onset_s, atol=2e-6)
    assert_allclose(events.rating, [4, np.nan])


def test_bids_never_mixes_or_replaces(tmp_path):
    out = tmp_path / "bids"
    export_sessions(session(tmp_path / "a", simulated=True), out, format="bids")
    assert "SIMULATED" in (out / "README").read_text(encoding="utf-8")
    real, namesake = (
        session(tmp_path / "b", "P2", simulated=False),
        session(tmp_path / "b", "P01", simulated=True),
    )
    failures = export_sessions([real, namesake], out, format="bids").failures
    assert "is real" in failures[real]
    assert "another recording as sub-P01" in failures[namesake]
    assert [path.name for path in out.glob("sub-*")] == ["sub-P01"]


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_tables_hold_the_session(tmp_path, format):
    recording = load_session(session(tmp_path, stimulus="=cmd.png", simulated=True))
    assert main(["export", format, str(recording.path), "--out", str(tmp_path / "out")]) == 0
    [folder] = (tmp_path / "out").iterdir()
    read = getattr(pd, f"read_{format}")
    samples, trials = read(folder / f"samples.{format}"), read(folder / f"trials.{format}")
    assert_allclose(samples[list(recording.samples)], recording.samples, rtol=1e-7)
    during = samples.time_s.between(trials.onset_s[1], trials.offset_s[1], inclusive="left")
    assert (during == (samples.trial == 2)).all()
    name = "'=cmd.png" if format == "csv" else "=cmd.png"
    assert set(samples.stimulus.dropna()) == set(trials.stimulus) == {name, "b.png"}
    assert samples.simulated.all()
    assert sidecar(folder, "session.json")["units"]["samples"]["left_x_px"] == "px"


def test_exported_samples_import_again_as_simulated(tmp_path):
    recording = load_session(session(tmp_path, simulated=True))
    export_sessions(recording.path, tmp_path / "out", format="csv")
    [back] = read_recordings(next(tmp_path.rglob("samples.csv")), **GEOMETRY)
    assert (back.participant, back.simulated) == ("P-01", True)
    assert_allclose(back.samples.right_y_px, recording.samples.right_y_px)


def test_bad_files_and_copies_do_not_stop_the_rest(tmp_path, capsys):
    good = session(tmp_path / "in")
    shutil.copy(good, tmp_path / "in/copy.h5")
    (tmp_path / "in/0bad.h5").write_bytes(b"no")
    assert main(["export", "csv", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 1
    said = capsys.readouterr().err
    assert "0bad.h5 is damaged" in said
    assert "is a copy of" in said
    assert len(list((tmp_path / "out").iterdir())) == 1


@pytest.mark.parametrize("name", ["iohub/smi_60hz_two_sessions.hdf5", "tobii/studio2_rec01.tsv"])
def test_bids_row_over_rate_is_the_time(tmp_path, shared_data, name):
    first = import_files(shared_data / name, tmp_path / "in", **GEOMETRY).sessions[0]
    export_sessions(first, tmp_path / "bids", format="bids")
    rate_hz = sidecar(tmp_path, "*eye1_physio.json")["SamplingFrequency"]
    time = pd.read_csv(next(tmp_path.rglob("*eye1_physio.tsv.gz")), sep="\t", header=None)[0]
    rows_off = np.abs((time - time[0]) * rate_hz - time.index)
    assert rows_off.median() < 0.5
    assert rows_off.iloc[-1] < 0.75


@pytest.mark.parametrize("true_hz", [119.5, 120, 120.012, 120.5])
def test_late_stamps_are_no_gaps(true_hz):
    kept = np.delete(np.arange(50_000), [700, *range(9000, 9400)])
    late = np.where(kept % 50 == 7, 0.9, 0)
    rate_hz, rows = regular_rows((kept + late) / true_hz, 120)
    assert rate_hz == pytest.approx(true_hz, rel=1e-6)
    assert (rows == kept).all()


@pytest.mark.parametrize("nominal_hz", [250, 500])
def test_blocks_at_two_rates(nominal_hz):
    time = np.append(np.arange(3000) / 250, 20 + np.arange(2000) / 500)
    rate_hz, rows = regular_rows(time, nominal_hz)
    assert_allclose(rows / rate_hz, time, atol=1e-4)
