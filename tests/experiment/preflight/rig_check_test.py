import os
import shutil
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import pytest
from benches import SCREEN
from xvfb import virtual_screen

from gazerig.cli.main import main
from gazerig.experiment.display.base import Refresh
from gazerig.experiment.display.headless import HeadlessDisplay
from gazerig.experiment.preflight import disk
from gazerig.experiment.preflight.rig_check import check_rig
from gazerig.experiment.trackers.real import real_tracker
from gazerig.hardware_sim.eyelink_sdk.link import EyeLink
from gazerig.session.rig import Rig


class Monitor(HeadlessDisplay):
    """One with vsync, whose every `drop`th frame is late."""

    def __init__(self, clock, rate_hz=60, drop=0):
        super().__init__(clock, rate_hz)
        self.refresh, self._frames, self._drop = Refresh(rate_hz, vsync=True), count(1), drop

    def flip(self, scene):
        late = self._drop and next(self._frames) % self._drop == 0
        self._clock.sleep((1 + late) / self.refresh.rate_hz)
        return self._clock.now()


@pytest.fixture(autouse=True)
def quick_disk(monkeypatch):
    """The machine that runs the tests may be busy, or nearly full."""
    monkeypatch.setattr(disk, "SLOWEST_SYNC_S", 60)
    monkeypatch.setattr(disk, "HEADROOM", 0)
    monkeypatch.setattr(disk, "_PROBE_BYTES", 4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=50e9))


def check(it, *, monitor=None, make_tracker=None, **options):
    options = {"out": it.session.parent / "not" / "yet", "seconds": 2} | options
    report = check_rig(
        it.rig,
        it.clock,
        make_tracker or (lambda: it.tracker),
        lambda: Monitor(it.clock, **(monitor or {})),
        **options,
    )
    assert all(result.remedy for result in report.checks if result.status in ("fail", "warn"))
    return report, {result.name: result for result in report.checks}


def failed(results):
    return {name for name, result in results.items() if result.status == "fail"}


@pytest.mark.parametrize("kind", ["sim", "sim-eyelink", "sim-tobii", "real-tobii-layer"])
def test_a_sound_rig_passes_everything(bench, kind, tmp_path):
    report, results = check(bench(kind))
    assert report.passed and {result.status for result in report.checks} == {"pass"}
    assert set(results) >= {"SDK", "Connection", "Model", "Sample rate", "Clock", "Screen"}
    assert set(results) >= {"Refresh rate", "Frame jitter", "Disk space", "Write speed"}
    assert "simulated" in report.verdict and not (tmp_path / "not").exists()


@pytest.mark.parametrize(
    ("fault", "at_s", "lasting_s", "wanted"),
    [
        ("cable", 0, 100, "Connection"),
        ("silent", 1.5, 0.1, "Sample rate"),
        ("silent", 1.5, 100, "Sample rate"),
        ("clock_restart", 1.5, 0, "Sample rate"),
    ],
)
@pytest.mark.parametrize("kind", ["sim-eyelink", "sim-tobii"])
def test_a_faulty_tracker_fails_and_the_rest_is_still_checked(
    bench, kind, fault, at_s, lasting_s, wanted
):
    it = bench(kind)
    it.device.inject(fault, at_s, lasting_s)
    report, results = check(it)
    assert failed(results) == {wanted} and not report.passed
    assert results["Refresh rate"].status == results["Write speed"].status == "pass"


def test_a_clock_that_is_steadily_wrong_fails(bench, monkeypatch):
    read = EyeLink.trackerTimeUsec
    monkeypatch.setattr(EyeLink, "trackerTimeUsec", lambda link: read(link) - 20_000)
    assert failed(check(bench("sim-eyelink"))[1]) == {"Clock"}


@pytest.mark.parametrize(
    ("monitor", "wanted"), [({"rate_hz": 75}, "Refresh rate"), ({"drop": 20}, "Frame jitter")]
)
def test_a_faulty_monitor_fails(bench, monitor, wanted):
    assert failed(check(bench("sim"), monitor=monitor)[1]) == {wanted}


def test_a_tobii_knows_when_the_rig_file_describes_another_screen(bench):
    it = bench("sim-tobii")
    it.rig = Rig(screen=SCREEN | {"width_mm": 376, "height_mm": 301})
    assert failed(check(it)[1]) == {"Display area"}


def test_a_missing_sdk_fails_with_its_install_command(bench, monkeypatch):
    monkeypatch.setitem(sys.modules, "pylink", None)
    it, rig = bench("sim"), Rig(screen=SCREEN, tracker={"kind": "eyelink"})
    _, results = check(it, make_tracker=lambda: real_tracker(rig, it.clock))
    assert failed(results) == {"SDK"} and "pip install" in results["SDK"].remedy


def test_a_full_slow_or_unwritable_disk_fails(bench, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    assert failed(check(bench("sim"), out=tmp_path / "file" / "out")[1]) == {"Write speed"}
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1e8))
    monkeypatch.setattr(disk, "SLOWEST_SYNC_S", 0)
    assert failed(check(bench("sim"))[1]) == {"Disk space", "Write speed"}


def test_first_contact_finds_out_what_an_eyelink_can_do(bench, monkeypatch):
    send = EyeLink.sendMessage
    monkeypatch.setattr(EyeLink, "sendMessage", lambda link, text: send(link, text[:130]))
    it = bench("sim-eyelink", host={"mount": "ABRTABLE", "rates_hz": (250, 500, 1000)})
    report, results = check(it, first_contact=True)
    assert report.passed and results["Mount"].finding == "ABRTABLE"
    assert results["Rates"].finding.endswith(" 250, 500, 1000 Hz.")
    assert results["Longest message"].finding.startswith("130 ")
    assert " 1." in results["Link queue"].finding.partition("had")[2]
    assert results["Sticker distance"].status == "pass"
    assert it.sdk.host.settings["sample_rate"] == "500" and it.sdk.host.file is None


@pytest.mark.parametrize("kind", ["sim-tobii", "real-tobii-layer"])
def test_first_contact_finds_out_what_a_tobii_can_do(bench, kind):
    it = bench(kind)
    report, results = check(it, first_contact=True)
    assert report.passed and results["Rates"].finding == "60, 120 Hz."
    assert results["Position guide"].finding.startswith("Not available")
    assert results["Reconnection"].status == "pass" and not it.native.streams.callbacks


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "There is no rig.yaml here"),
        (["--tracker", "simm"], "Name the tracker"),
        (["--tracker", "sim", "--seconds", "nan"], "between 1 and 600"),
        (["--tracker", "sim", "--report", "."], "is a folder"),
    ],
)
def test_the_command_explains_bad_input(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert main(["check", *words]) == 1
    assert message in capsys.readouterr().err


def test_the_command_finds_the_wrong_resolution_and_saves_its_report(tmp_path):
    screen = "\n".join(f"  {name}: {value}" for name, value in SCREEN.items())
    (tmp_path / "rig.yaml").write_text(
        f"screen:\n{screen}\ntracker:\n  kind: sim-tobii\n", encoding="utf-8"
    )
    command = [sys.executable, "-m", "gazerig.cli", "check", "--seconds", "1", "--report", "r.txt"]
    with virtual_screen(800, 600) as display:
        environment = os.environ | {"DISPLAY": display}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    for text in (done.stdout, (tmp_path / "r.txt").read_text("utf-8")):
        assert "FAIL  Screen              The window is 800x600 px" in text
        assert "PASS  Model               Tobii T120" in text
