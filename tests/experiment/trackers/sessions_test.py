"""Whole sessions on the two stand-ins, through the commands and functions that a lab uses."""

import base64
import json
import math
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from gazerig.cli.main import main
from gazerig.protocols import resume_session, run_session
from gazerig.session.checksums import file_hash
from gazerig.session.hdf5 import load_session

QUICK = {"auto": True, "window": False, "speed": math.inf, "console": None}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pictures").mkdir()
    for number in range(4):
        pixels = np.random.default_rng(number).integers(0, 255, (6, 8, 3), np.uint8)
        Image.fromarray(pixels).resize((400, 300)).save(tmp_path / "pictures" / f"p{number}.png")


def run(tracker, **options):
    given = {"participant": "P01", "out": "out", "stimuli": "pictures", "tracker": tracker}
    return load_session(run_session("views3d", **given, **QUICK, **options).path)


def edf_texts(tmp_path):
    files = sorted((tmp_path / "out").glob("*.edf"))
    for file in files:
        assert file.with_suffix(".edf.sha256").read_text("ascii").startswith(file_hash(file))
    return [file.read_text("ascii") for file in files]


def test_an_eyelink_session_has_its_events_and_its_edf(tmp_path):
    session = run("sim-eyelink")
    assert session.complete and session.attrs["tracker_kind"] == "sim-eyelink"
    assert {"fixation", "saccade", "blink"} == set(session.events["kind"])
    assert set(session.gaps["cause"]) == {"calibration"}
    (edf,) = edf_texts(tmp_path)
    assert edf.count("TRIALID") == edf.count("TRIAL_RESULT 0") == len(session.trials)
    assert edf.count("\nSTART") == 1 + len(session.calibrations), "a trial must not restart it"
    assert edf.count("!V IMGLOAD CENTER ../pictures/p") == len(session.trials)
    # Data Viewer's onset is the message's stamp less its leading number.
    words = [line.split() for line in edf.splitlines() if line.endswith("stimulus_onset")]
    device_s = [(float(stamp) - float(delay)) / 1000 for _, stamp, delay, _ in words]
    onsets_s = np.interp(device_s, session.samples["device_time_s"], session.samples["time_s"])
    assert onsets_s == pytest.approx(session.trials["onset_s"], abs=0.0015)


def test_a_tobii_session_keeps_its_calibration_and_both_stamps():
    session = run("sim-tobii")
    assert session.complete and session.gaps.empty
    assert json.loads(base64.b64decode(session.calibrations["data"].iloc[-1]))["points"]
    assert session.samples["sdk_delay_s"].abs().max() < 0.0005


def killed_session(tmp_path):
    command = [sys.executable, "-m", "gazerig.cli", "run", "views3d", "--participant", "P01"]
    command += ["--out", "out", "--stimuli", "pictures", "--tracker", "sim-eyelink"]
    journal = tmp_path / "out" / "P01_views3d.journal"
    with subprocess.Popen(
        [*command, "--auto", "--no-window", "--speed", "10"], env=os.environ
    ) as process:
        try:
            while not (journal.exists() and b"EDF file on" in journal.read_bytes()):
                assert process.poll() is None
                time.sleep(0.02)
            assert main(["fetch-edf", "out"]) == 1, "it must not take a running session's link"
        finally:
            process.kill()
    assert not edf_texts(tmp_path)


def test_fetch_edf_finds_the_file_of_a_killed_session(tmp_path, capsys):
    killed_session(tmp_path)
    assert main(["fetch-edf", "out"]) == 0
    assert len(edf_texts(tmp_path)) == 1
    assert main(["fetch-edf", "out"]) == 0
    assert "already" in capsys.readouterr().out


def test_resuming_fetches_the_killed_runs_file_too(tmp_path):
    killed_session(tmp_path)
    assert resume_session("out", **QUICK).complete
    assert len(edf_texts(tmp_path)) == 2


def test_fetch_edf_names_a_file_that_the_host_has_lost(tmp_path, capsys):
    run("sim-eyelink", trials=1)
    (local,) = (tmp_path / "out").glob("*.edf")
    local.unlink()
    assert main(["fetch-edf", "out", "--address", "elsewhere.invalid"]) == 1
    assert "No EyeLink answers at elsewhere.invalid" in capsys.readouterr().err
    for file in (tmp_path / "cache").rglob("*.EDF"):
        file.unlink()
    assert main(["fetch-edf", "out"]) == 1
    assert f"{local.stem[-8:]}.EDF" in capsys.readouterr().err and not local.exists()


def test_fetch_edf_refuses_sessions_of_another_tracker(capsys):
    run("sim", trials=1)
    assert main(["fetch-edf", "out"]) == 1
    assert "recorded with an EyeLink" in capsys.readouterr().err
