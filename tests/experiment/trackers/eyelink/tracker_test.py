import re
import time
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.eyelink import edf
from gazerig.hardware_sim.eyelink_sdk.link import EyeLink
from gazerig.session import edf_files


@pytest.fixture
def eyelink(bench):
    return lambda **options: bench("sim-eyelink", **options)


def test_the_host_gets_the_geometry_and_the_thresholds_that_pylink_spoils(eyelink):
    it = eyelink().connect()
    held = it.sdk.host.settings
    assert [float(n) for n in held["screen_pixel_coords"].split(",")] == [0, 0, 1279, 1023]
    assert [float(n) for n in held["screen_phys_coords"].split(",")] == [-169, 135, 169, -135]
    wanted = {"screen_distance": "650", "calibration_type": "HV13", "sample_rate": "500"}
    wanted |= {"binocular_enabled": "1", "select_eye_after_validation": "0"}
    wanted |= {"saccade_motion_threshold": "0.15", "saccade_velocity_threshold": "30"}
    assert wanted.items() <= held.items()
    assert wanted.items() <= it.tracker.info.details["read_back"].items()
    assert it.tracker.info.model == "EyeLink 1000 Plus" and it.tracker.info.needs_sticker


@pytest.mark.parametrize("rate_hz", [250, 500, 1000, 2000])
@pytest.mark.parametrize("adds_half_ms", [True, False])
def test_each_rate_has_even_stamps_whoever_adds_the_half_millisecond(
    eyelink, rate_hz, adds_half_ms
):
    it = eyelink(rate_hz=rate_hz, host={"adds_half_ms": adds_half_ms}).connect().run(0.3)
    np.testing.assert_allclose(
        it.samples["device_time_s"], it.truth["device_time_s"], rtol=0, atol=1e-7
    )
    assert np.diff(it.samples["device_time_s"]) == pytest.approx(1 / rate_hz, abs=1e-7)


def test_head_fixed_has_no_sticker(eyelink):
    it = eyelink(mode="head-fixed", host={"mount": "BTABLER"}).connect().run(0.2)
    assert it.tracker.head() is None and not it.tracker.info.needs_sticker
    assert np.isnan(it.samples["sticker_distance_mm"]).all()
    assert it.tracker.calibrate(it, 9).points == 9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate_hz": 120}, "no rate of 120 Hz"),
        ({"rate_hz": 1000, "host": {"rates_hz": (250, 500)}}, "`sample_rate = 1000` but holds 500"),
        ({"host": {"mount": "RTABLER"}}, "set up as RTABLER.*RBTABLER, ABRTABLE"),
        ({"host": {"mount": "BTABLER"}}, "set up as BTABLER.*remote"),
        ({"mount": "NONSENSE"}, "refused `elcl_select_configuration = NONSENSE`: Bad value"),
        ({"address": "wrong.invalid"}, r"No EyeLink answers at wrong.invalid.*100\.1\.1\.2"),
    ],
)
def test_a_host_that_cannot_do_as_asked_is_refused(eyelink, options, message):
    with pytest.raises(TrackerError, match=message):
        eyelink(**options).connect()


@pytest.mark.parametrize("raises", [False, True])
def test_a_recording_that_does_not_start_is_refused(eyelink, monkeypatch, raises):
    start = Mock(side_effect=RuntimeError("code 5") if raises else None, return_value=5)
    monkeypatch.setattr(EyeLink, "startRecording", start)
    with pytest.raises(TrackerError, match="starting to record: code 5"):
        eyelink().connect()


def test_the_mount_changes_only_when_the_rig_names_it(eyelink):
    arm = eyelink(host={"mount": "ABRTABLE"}).connect()
    assert arm.sdk.host.settings["elcl_select_configuration"] == "ABRTABLE"
    named = eyelink(mount="rbtabler", host={"mount": "MTABLER"}).connect()
    assert named.sdk.host.settings["elcl_select_configuration"] == "RBTABLER"


def test_a_setting_that_differs_or_goes_unanswered_is_put_on_record(eyelink, monkeypatch):
    replies = {"saccade_motion_threshold": ["0.3"], "screen_distance": []}
    ask = EyeLink.readRequest

    def read_request(link, name):
        ask(link, name)
        link._replies = list(replies.get(name, link._replies))

    monkeypatch.setattr(EyeLink, "readRequest", read_request)
    said = " ".join(eyelink().connect().run(0.1).all("messages"))
    assert "saccade_motion_threshold is 0.3, not 0.15" in said
    assert "did not confirm screen_distance" in said


def test_an_overflowing_queue_is_reported_and_times_stay_true(eyelink):
    it = eyelink().connect().run(1).run(5, 5).run(1)
    assert any("lost data" in text for text in it.all("messages")) and not it.faults
    assert np.diff(it.samples["time_s"]).max() == pytest.approx(3, abs=0.3)
    assert np.abs(it.time_errors_s()).max() < 0.0005


def test_the_hosts_events_are_kept_but_not_the_saccade_around_a_blink(eyelink):
    it = eyelink().connect().run(40, 0.5)
    truth = it.person.truth().query("onset_s > 0.1 and offset_s < 39.5")
    for kind in ("fixation", "saccade", "blink"):
        true = truth[truth["kind"] == kind]
        rows = [row for row in it.all("events") if (row["kind"], row["eye"]) == (kind, "left")]
        rows = [row for row in rows if row["onset_s"] < true["offset_s"].max()]
        assert len(rows) == len(true) > 2
        if kind != "blink":
            ends_s = [row["offset_s"] for row in rows]
            assert ends_s == pytest.approx(list(true["offset_s"]), abs=0.003)
        if kind == "saccade":
            sizes = [row["amplitude_deg"] for row in rows]
            assert sizes == pytest.approx(list(true["amplitude_deg"]), rel=0.15, abs=0.05)


def test_a_recording_stopped_on_the_host_is_a_fault(eyelink):
    it = eyelink().connect().run(0.2)
    it.sdk.host.mode = 1
    assert "stopped on the EyeLink Host" in it.run(0.2).faults[0]
    it.tracker.reconnect()
    assert it.run(0.2).samples["time_s"][-1] > it.clock.now() - 0.05


def test_a_link_that_fails_in_mid_drain_keeps_what_came_before(eyelink):
    it = eyelink().connect()
    link, calls = it.tracker.host.link, iter(range(100))
    next_data = link.getNextData

    def failing():
        if next(calls) == 10:
            raise RuntimeError("Link terminated")
        return next_data()

    link.getNextData = failing
    it.run(0.2)
    assert len(it.samples) == 10 and "Link terminated" in it.faults[0]


def test_calibration_is_not_judged_by_the_result_code(eyelink):
    it = eyelink(perfect=True).connect().run(0.2)
    result = it.tracker.calibrate(it, 9)
    assert result.succeeded and "not reported" in result.detail
    assert result.points == 13, "nine points do not suit remote mode"
    assert any("!CAL CALIBRATION HV13" in text for text in it.run(0.1).all("messages"))
    it.device.model = replace(it.device.model, failed_calibrations=1)
    assert not it.tracker.calibrate(it, 5).succeeded


def test_what_the_operator_changes_in_set_up_is_set_back(eyelink):
    it = eyelink().connect()
    calibrate = it.device.calibrate
    it.device.calibrate = lambda: it.sdk.host.settings.update(sample_rate="250") or calibrate()
    it.tracker.calibrate(it, 5)
    assert np.diff(it.run(0.2).samples["time_s"][-20:]) == pytest.approx(1 / 500, rel=0.06)


def test_a_cable_pulled_in_calibration_becomes_a_fault(eyelink):
    it = eyelink().connect()
    it.device.inject("cable", it.clock.now() + 2, 1)
    assert not it.tracker.calibrate(it, 13).succeeded
    assert it.run(2).faults
    it.tracker.reconnect()
    assert it.close().fault is None


def test_names_fit_the_host_and_never_repeat(monkeypatch):
    monkeypatch.setattr(edf, "_last_second", 0)
    monkeypatch.setattr(time, "time", lambda: 1.8e9)
    names = [edf.new_name() for _ in range(2000)]
    assert len(set(names)) == 2000
    assert all(re.fullmatch(r"[0-9A-Z]{8}\.EDF", name) for name in names)


def test_every_file_is_fetched_and_a_silent_host_adds_only_one(eyelink, tmp_path):
    it = eyelink().connect().run(0.2)
    it.device.inject("silent", it.clock.now(), 4)
    for _ in range(3):
        with pytest.raises(TrackerError, match="no samples came"):
            it.run(0.1).tracker.reconnect()
    it.run(2).tracker.reconnect()
    assert it.close().fault is None
    names = it.tracker.info.details["edf_files"]
    assert len(names) == 2 and all(
        edf_files.opened_message(name) in it.all("messages") for name in names
    )
    for name in names:
        assert (
            edf_files.local_path(it.session, name).read_bytes()
            == (tmp_path / "host" / name).read_bytes()
        )


def test_pylink_never_sees_the_name_of_the_labs_folder(eyelink, tmp_path, monkeypatch):
    it, receive, asked = eyelink(), EyeLink.receiveDataFile, []
    it.session = tmp_path / "Prüfung 木.h5"
    monkeypatch.setattr(
        EyeLink, "receiveDataFile", lambda *given: asked.append(given[2]) or receive(*given)
    )
    assert it.connect().close().fault is None
    assert "木" not in asked[0] and len(list(tmp_path.glob("Prüfung 木_*.edf"))) == 1


def test_a_real_edf_file_is_known_by_its_preamble(shared_data, monkeypatch):
    file = shared_data / "eyelink" / "syelink_left_eye.edf"
    with pytest.raises(TrackerError, match="not the file"):
        edf._verify("A.EDF", file, file.stat().st_size)
    monkeypatch.setattr(edf, "_signature", lambda name: "RECORDED BY psa_dark_vs_bright")
    edf._verify("A.EDF", file, file.stat().st_size)


def test_closing_reconnects_to_fetch_if_the_cable_is_back(eyelink, tmp_path):
    it = eyelink().connect()
    it.device.inject("cable", it.clock.now(), 1)
    it.run(2)
    assert it.close().fault is None and len(list(tmp_path.glob("*.edf"))) == 1


@pytest.mark.parametrize("damage", ["cable", "short", "nothing", "another file"])
def test_a_failed_transfer_leaves_no_file_and_names_the_command(
    eyelink, tmp_path, monkeypatch, damage
):
    it, receive = eyelink().connect().run(0.2), EyeLink.receiveDataFile
    if damage == "cable":
        it.device.inject("cable", it.clock.now(), 100)
    elif damage == "short":
        monkeypatch.setattr(EyeLink, "receiveDataFile", lambda *given: receive(*given) + 1)
    elif damage == "nothing":
        monkeypatch.setattr(EyeLink, "receiveDataFile", lambda *given: 0)
    else:
        it.sdk.host.file.write_text("SR_RESEARCH_1000FILE\nENDP:\n", encoding="ascii")
    assert f'gazerig fetch-edf "{it.session}"' in it.close().fault
    assert [file.name for file in tmp_path.iterdir()] == ["host"]
