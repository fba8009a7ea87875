"""Each test runs on the stand-in, and on Tobii's own Python layer unless it searches."""

import math
import threading
from dataclasses import replace

import numpy as np
import pytest

from gazerig.experiment.scenes import Target
from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.tobii import sdk as sdk_module
from gazerig.experiment.trackers.tobii.connection import find_device
from gazerig.hardware_sim.tobii_sdk import streams
from gazerig.hardware_sim.tobii_sdk.native import NativeT120
from gazerig.hardware_sim.tobii_sdk.research import SimulatedTobii


@pytest.fixture(params=["sim-tobii", "real-tobii-layer"])
def tobii(request, bench):
    return lambda **options: bench(request.param, **options)


@pytest.mark.parametrize("rate_hz", [60, 120])
def test_the_rate_is_set_and_the_device_described(tobii, rate_hz):
    it = tobii(rate_hz=rate_hz, address="simulated.invalid").connect().run(1)
    assert np.diff(it.samples["device_time_s"]) == pytest.approx(1 / rate_hz, abs=2e-6)
    info = it.tracker.info
    assert (info.model, info.rate_hz, info.distance_range_mm) == ("Tobii T120", rate_hz, (500, 800))
    assert info.details["display_area_mm"] == [338, 270] and not it.faults


def test_a_rate_that_is_not_offered_or_does_not_take_is_refused(tobii):
    with pytest.raises(TrackerError, match=r"no rate of 300 Hz.*60 or 120"):
        tobii(rate_hz=300).connect()
    it = tobii(rate_hz=60)
    it.native._set_gaze_output_frequency = lambda *given: (0,)
    with pytest.raises(TrackerError, match="set to 60 Hz but runs at 120"):
        it.connect()


def test_the_wrong_device_at_an_address_is_refused(tobii):
    with pytest.raises(TrackerError, match="is TT120-SIMULATED, not TT120-OURS"):
        tobii(serial="TT120-OURS").connect()


@pytest.mark.parametrize(
    ("missed", "serial", "outcome"),
    [
        ([2], None, "A"),
        ([3], None, "No Tobii was found in 3 searches"),
        ([0, 2], None, "more than one Tobii.*T120 A.*T120 B"),
        ([0, 2], "b", "B"),
        ([0], "B", "No Tobii has the serial B.*T120 A"),
    ],
)
def test_searches_are_repeated_and_never_guess(bench, missed, serial, outcome):
    it, natives = bench("sim-tobii"), []
    for name, count in zip("AB", missed, strict=False):
        natives.append(native := NativeT120(it.device))
        native.serial, native.address, native.searches_missed = (
            name,
            f"tet-tcp://{name}.invalid",
            count,
        )
    if len(outcome) == 1:
        assert (
            find_device(SimulatedTobii(*natives), it.clock, None, serial).serial_number == outcome
        )
    else:
        with pytest.raises(TrackerError, match=outcome):
            find_device(SimulatedTobii(*natives), it.clock, None, serial)


def test_callbacks_come_on_another_thread_and_only_enqueue(tobii):
    it, threads = tobii().connect(), set()
    deliver = it.native.streams.callbacks[streams.GAZE]
    it.native.streams.callbacks[streams.GAZE] = lambda row: (
        threads.add(threading.get_ident()),
        deliver(row),
    )
    it.run(0.2)
    assert len(threads) == 1 and threading.get_ident() not in threads
    # A callback that looked inside this would raise.
    deliver({})
    assert it.tracker._gaze.pop() == {}


def test_validity_is_honoured_for_each_signal_of_each_eye(tobii):
    it = tobii(perfect=True).connect().run(0.1)
    deliver = it.native.streams.callbacks[streams.GAZE]
    changes = {
        "left_gaze_point_validity": 0,
        "right_pupil_validity": 0,
        "left_gaze_origin_validity": 0,
    }
    changes |= {"right_gaze_point_on_display_area": (-0.1, 1.5)}
    changes |= {"left_gaze_origin_in_user_coordinate_system": (0.0, 0.0, 0.0)}
    it.native.streams.callbacks[streams.GAZE] = lambda row: deliver(row | changes)
    last = it.run(0.1).samples[-1]
    assert np.isnan([last["left_x_px"], last["left_y_px"], last["right_pupil"]]).all()
    assert (last["right_x_px"], last["right_y_px"], last["distance_mm"]) == (-128, 1536, 650)
    assert last["left_pupil"] > 2 and not it.tracker.head().left_seen
    changes["right_gaze_point_on_display_area"] = (0.5, math.nan)
    assert np.isnan(it.run(0.1).samples[-1]["right_x_px"])


def test_the_sdks_stamp_is_kept_beside_ours(tobii):
    it = tobii().connect().run(5)
    samples = it.samples
    assert samples["time_s"] + samples["sdk_delay_s"] == pytest.approx(it.truth["time_s"], abs=3e-6)
    assert min(row["round_trip_s"] for row in it.all("clock")) > 0


def test_without_a_sync_stream_the_samples_own_stamps_serve(tobii):
    it = tobii()
    it.native.unsupported_streams.add(streams.SYNC)
    it.connect().run(10)
    assert it.tracker.info.details["clock_source"] == "sample stamps"
    assert np.abs(it.time_errors_s()).max() < 0.0005 and not it.faults


def test_notices_and_stream_errors_reach_the_session(tobii):
    it = tobii().connect()
    it.device.inject("cable", it.clock.now() + 0.1, 0.3)
    it.native.streams.callbacks[streams.ERRORS]({"error": "E", "source": "pump", "message": "oh"})
    it.run(1)
    assert "connection to the Tobii was lost" in it.faults[0]
    assert it.all("messages") == [
        "Tobii stream error E in pump: oh",
        "The Tobii's connection is back.",
    ]
    it.tracker.reconnect()
    it.tracker.device.set_gaze_output_frequency(60)
    assert "set the Tobii to 60 Hz" in it.run(0.1).faults[1]


def test_a_subscription_that_failed_does_not_block_the_next(tobii):
    it = tobii()
    it.native.unsupported_streams.add(streams.GAZE)
    with pytest.raises(TrackerError, match="opening eyetracker_gaze_data"):
        it.connect()
    assert not it.native.streams.callbacks
    it.native.unsupported_streams.clear()
    assert len(it.connect().run(0.2).samples) > 20


def test_a_call_that_never_returns_is_given_up(tobii, monkeypatch):
    it, release = tobii(), threading.Event()
    monkeypatch.setattr(sdk_module, "PATIENCE_S", 0.05)
    it.native._get_device = lambda address: release.wait() and (204, None)
    with pytest.raises(TrackerError, match="no answer"):
        it.connect()
    release.set()


def test_a_point_that_timed_out_or_was_not_looked_at_is_collected_again(tobii):
    it = tobii(perfect=True).connect()
    targets, see = it.targets(5), it.person.see
    it.native.time_outs = 1
    it.person.see = lambda scene, time_s: see(
        Target(640, 300) if len(it.shown) == 3 else scene, time_s
    )
    result = it.tracker.calibrate(it, 5)
    assert it.shown == [*targets, targets[0], targets[2]]
    assert result.succeeded and result.detail.startswith("5 of 5 points used, 2 collected again")
    assert result.data == it.native.calibration != b""


@pytest.mark.parametrize("cause", ["no points", "refused"])
def test_a_failed_calibration_is_reported_and_leaves_the_mode(tobii, cause):
    it = tobii(perfect=True).connect()
    model = it.device.model
    it.native.time_outs = 5 * (cause == "no points")
    it.device.model = replace(model, failed_calibrations=cause == "refused")
    assert not it.tracker.calibrate(it, 5).succeeded and it.native._points is None
    it.device.model = model
    assert it.tracker.calibrate(it, 5).succeeded


@pytest.mark.parametrize("cable", [False, True])
def test_an_interruption_gets_through_and_the_next_calibration_works(tobii, cable):
    it = tobii(perfect=True).connect()
    show = it.show_target

    def interrupted(*given):
        it.device.inject("cable", it.clock.now(), 1 * cable)
        raise KeyboardInterrupt

    it.show_target = interrupted
    with pytest.raises(KeyboardInterrupt):
        it.tracker.calibrate(it, 5)
    assert (it.native._points is None) != cable
    it.run(2).tracker.reconnect()
    it.show_target = show
    assert it.tracker.calibrate(it, 5).succeeded


def test_a_restarted_device_gets_its_calibration_back(tobii):
    it = tobii(perfect=True).connect()
    data = it.tracker.calibrate(it, 5).data
    it.native.calibration = b""
    it.tracker.reconnect()
    assert it.native.calibration == data
