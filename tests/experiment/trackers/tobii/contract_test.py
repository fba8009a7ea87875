"""Hold the stand-in to the installed tobii_research, whose native library is never asked."""

import inspect
import re
from pathlib import Path

import pytest
from benches import vendor_package

from gazerig.experiment.trackers.tobii.sdk import load_tobii, sdk_errors
from gazerig.hardware_sim.tobii_sdk import constants, native, research


@pytest.fixture
def real():
    vendor_package("tobii_research")
    return load_tobii()


def test_the_constants_and_errors_are_the_sdks(real):
    ours = {
        name: it for name, it in vars(constants).items() if name.isupper() and isinstance(it, str)
    }
    assert ours == {name: getattr(real, name) for name in ours}
    errors = {it for name, it in vars(real).items() if re.fullmatch(r"EyeTracker\w+Error", name)}
    assert errors | {ValueError} == set(sdk_errors(real))
    assert {it.__name__ for it in errors} == {it.__name__ for it in constants.ERRORS.values()}


def test_every_method_is_the_sdks_with_the_same_parameters(real):
    pairs = [
        (getattr(research, name), getattr(real, name))
        for name in ("EyeTracker", "ScreenBasedCalibration")
    ]
    for ours, theirs in [*pairs, (research.SimulatedTobii, real)]:
        for name in (name for name in vars(ours) if name[0] != "_"):
            mine, its = (
                inspect.signature(getattr(it, name)).parameters.values() for it in (ours, theirs)
            )
            mine, its = (
                [(p.name, p.default) for p in it if p.name != "self"] for it in (mine, its)
            )
            assert mine == its, name


def test_the_streams_and_statuses_have_the_sdks_numbers(real):
    for name, number in research._STREAMS.items():
        key = (
            real._EYETRACKER_NOTIFICATIONS
            if name in real._available_notification_subscriptions
            else name
        )
        assert real._subscription_types[key]["type_index"] == number
    for status, error in research._RAISES.items():
        with pytest.raises(getattr(real, error.__name__, ValueError)):
            real._on_error_raise_exception(status)
    assert real._on_error_raise_exception(native.TIMED_OUT) is None


def test_the_native_layer_sends_just_the_keys_that_the_sdks_classes_read(real, bench):
    it, came = bench("real-tobii-layer"), {}
    device = it.sdk.EyeTracker(it.native.address)
    kinds = {real.EYETRACKER_GAZE_DATA: real.GazeData}
    kinds[real.EYETRACKER_TIME_SYNCHRONIZATION_DATA] = real.TimeSynchronizationData
    for stream in kinds:
        device.subscribe_to(
            stream, lambda row, key=stream: came.update({key: row}), as_dictionary=True
        )
    it.tracker.clock.sleep(0.1)
    for stream, kind in kinds.items():
        device.unsubscribe_from(stream)
        source = Path(inspect.getfile(kind)).read_text("utf-8")
        assert set(came[stream]) == set(re.findall(r'data\["(\w+)"\]', source))
        assert kind(came[stream]).device_time_stamp == came[stream]["device_time_stamp"]


@pytest.mark.parametrize("kind", ["sim-tobii", "real-tobii-layer"])
def test_both_layers_have_the_same_quirks(bench, kind):
    it = bench(kind, perfect=True)
    sdk, rows = it.sdk, []
    device = sdk.EyeTracker(it.native.address)
    device.subscribe_to(sdk.EYETRACKER_GAZE_DATA, rows.append, as_dictionary=True)
    with pytest.raises(sdk.EyeTrackerInvalidOperationError):
        device.subscribe_to(sdk.EYETRACKER_GAZE_DATA, rows.append, as_dictionary=True)
    for _ in range(2):
        device.unsubscribe_from(sdk.EYETRACKER_GAZE_DATA)
    for wrong in (
        lambda: sdk.EyeTracker(7),
        lambda: sdk.ScreenBasedCalibration("device"),
        lambda: device.set_gaze_output_frequency(300),
        lambda: device.subscribe_to("nonsense", print, as_dictionary=True),
        lambda: device.apply_calibration_data("text"),
    ):
        with pytest.raises(ValueError):
            wrong()

    procedure = sdk.ScreenBasedCalibration(device)
    for too_early in (procedure.leave_calibration_mode, lambda: procedure.collect_data(0.5, 0.5)):
        with pytest.raises(sdk.EyeTrackerInvalidOperationError):
            too_early()
    procedure.enter_calibration_mode()
    with pytest.raises(sdk.EyeTrackerInvalidOperationError):
        procedure.enter_calibration_mode()
    it.native.time_outs = 1
    assert procedure.collect_data(0.5, 0.5) == sdk.CALIBRATION_STATUS_SUCCESS
    with pytest.raises(ValueError):
        procedure.compute_and_apply()
    procedure.collect_data(0.5, 0.5)
    points = procedure.compute_and_apply().calibration_points
    assert [point.position_on_display_area for point in points] == [(0, 0), (0.5, 0.5)]
