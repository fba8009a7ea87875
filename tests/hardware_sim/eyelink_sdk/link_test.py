"""The stand-in must be strict, or the adapter's tests would prove nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gazerig.hardware_sim.eyelink_sdk.host import MisuseError


@pytest.fixture
def it(bench):
    it = bench("sim-eyelink")
    it.link = it.sdk.EyeLink(it.sdk.address)
    return it


OPEN, START = ("openDataFile", "A.EDF"), ("startRecording", 1, 1, 1, 1)


@pytest.mark.parametrize(
    "calls",
    [
        [START],
        [OPEN, START, START],
        [OPEN, START, ("sendCommand", "sample_rate = 500")],
        [OPEN, START, ("doTrackerSetup",)],
        [OPEN, START, ("closeDataFile",)],
        [OPEN, ("sendMessage", "data"), ("sendCommand", "add_file_preamble_text 'late'")],
        [OPEN, ("receiveDataFile", "A.EDF", "a.edf", 6)],
        [("receiveDataFile", "A.EDF", "a.edf")],
        [
            ("sendCommand", "calibration_type = HV13"),
            ("sendCommand", "screen_pixel_coords = 0 0 9 9"),
            ("doTrackerSetup",),
        ],
        [("sendCommand", "calibration_type = HV9"), ("doTrackerSetup",)],
        [("doTrackerSetup", 1280, 1024)],
        [("sendMessage", "é")],
        [("sendMessage", "x" * 300)],
        [("sendMessage", "burst")] * 6,
        [("close",), ("sendMessage", "late")],
    ],
    ids=lambda calls: "-".join(call[0] for call in calls),
)
def test_the_last_of_these_calls_is_a_misuse(it, calls):
    *allowed, (last, *arguments) = calls
    for name, *given in allowed:
        getattr(it.link, name)(*given)
    with pytest.raises(MisuseError):
        getattr(it.link, last)(*arguments)


@pytest.mark.parametrize(
    "command", ["sampel_rate = 500", "sample_rate = 500.0", "link_sample_data = GAZ"]
)
def test_an_unknown_command_or_value_is_refused(it, command):
    assert it.link.sendCommand(command) != 0 and it.link.getLastMessage()


def test_a_second_thread_is_a_misuse(it):
    with ThreadPoolExecutor() as pool, pytest.raises(MisuseError):
        pool.submit(it.link.getNextData).result()


def test_a_name_used_again_loses_the_earlier_file(it):
    it.link.openDataFile("A.EDF")
    it.link.sendMessage("precious")
    assert "precious" in it.sdk.host.file.read_text("ascii")
    it.link.openDataFile("a.edf")
    assert "precious" not in it.sdk.host.file.read_text("ascii")


def test_the_queue_drops_its_oldest_and_lost_eyes_have_the_vendors_code(it):
    it.link.openDataFile("A.EDF")
    it.link.startRecording(1, 1, 1, 1)
    it.clock.sleep(5)
    assert it.link.getNextData() == it.sdk.LOSTDATAEVENT
    gaze = set()
    for _ in range(20):
        while code := it.link.getNextData():
            if code == it.sdk.SAMPLE_TYPE:
                sample = it.link.getFloatData()
                gaze.add(sample.getRightEye().getGaze())
        it.clock.sleep(1)
    assert (-32768, -32768) in gaze and sample.getLeftEye() is None
    assert sample.getTargetDistance() == -32768, "HTARGET was not asked for"
