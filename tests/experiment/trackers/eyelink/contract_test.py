"""Hold the adapter and the stand-in to the installed pylink, which only ever runs as a dummy."""

import inspect
import math
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from benches import SCREEN, vendor_package

from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.trackers import eyelink as adapter
from gazerig.experiment.trackers.eyelink.link_data import LinkReader
from gazerig.experiment.trackers.eyelink.sdk import load_pylink
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker
from gazerig.hardware_sim.eyelink_sdk import commands, constants, items, link
from gazerig.hardware_sim.eyelink_sdk.pylink import SimulatedPylink
from gazerig.session.rig import Rig


@pytest.fixture
def pylink():
    vendor_package("pylink")
    return load_pylink()


@pytest.fixture
def dummy(pylink):
    from dummy_pylink import dummy_sdk

    return dummy_sdk(pylink)


def methods(kind):
    return {name for name, it in vars(kind).items() if name[0] != "_" and callable(it)}


def test_the_constants_are_pylinks(pylink):
    ours = {name: value for name, value in vars(constants).items() if name.isupper()}
    assert ours == {name: getattr(pylink, name) for name in ours}


def test_every_method_of_the_stand_in_is_pylinks_with_the_same_parameters(pylink):
    pairs = [
        (SimulatedPylink, pylink),
        (link.EyeLink, pylink.EyeLink),
        (items.Sample, pylink.Sample),
        (items.SampleData, pylink.tracker.SampleData),
        (items.EyeEvent, pylink.EndSaccadeEvent),
        (items.MessageEvent, pylink.MessageEvent),
    ]
    for ours, theirs in pairs:
        for name in methods(ours):
            real = getattr(theirs, name)
            if inspect.isfunction(real):
                mine, its = (
                    list(inspect.signature(it).parameters) for it in (getattr(ours, name), real)
                )
                assert mine[1:] == [word for word in its if word != "self"], name


def test_every_name_that_the_adapter_uses_is_pylinks(pylink):
    folder = Path(adapter.__file__).parent
    files = [*folder.glob("*.py"), folder.parents[1] / "preflight" / "eyelink_contact.py"]
    source = "".join(file.read_text("utf-8") for file in files)
    owners = {r"\b_?link": [pylink.EyeLink], r"(?<!eyelink\.)\b_?sdk": [pylink]}
    owners[r"\b(?:item|it|left|right|eye)"] = [
        pylink.Sample, pylink.tracker.SampleData, pylink.EndSaccadeEvent, pylink.MessageEvent
    ]  # fmt: skip
    for variable, kinds in owners.items():
        names = set(re.findall(rf"{variable}\.(\w*[A-Z]\w*)", source))
        assert len(names) > 5
        assert not {name for name in names if not any(hasattr(kind, name) for kind in kinds)}


def test_the_constructor_spoils_the_thresholds_as_the_stand_ins_does(dummy):
    dummy.EyeLink("ignored").close()
    sent = {commands.split(given[0]) for name, given in dummy.calls if name == "sendCommand"}
    assert set(map(commands.split, commands.ON_CONNECTING)) <= sent


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("openDataFile", ["NINECHARS.EDF"]),
        ("openDataFile", ["A-B.EDF"]),
        ("openDataFile", [7]),
        ("sendMessage", ["text", 1.5]),
        ("sendCommand", [7]),
        ("readRequest", [7]),
        ("startRecording", [1, 1, 1]),
        ("startRecording", [1.0, 1, 1, 1]),
        ("waitForBlockStart", [0.5, 1, 0]),
        ("receiveDataFile", ["A.EDF", Path("a.edf"), 6]),
        ("flushKeybuttons", ["0"]),
    ],
)
def test_both_refuse_the_same_arguments(dummy, bench, name, arguments):
    sdk, errors = bench("sim-eyelink").sdk, []
    for connection in (dummy.EyeLink("ignored"), sdk.EyeLink(sdk.address)):
        with pytest.raises((TypeError, RuntimeError)) as raised:
            getattr(connection, name)(*arguments)
        errors.append(raised.type)
        connection.close()
    assert errors[0] is errors[1]


def test_the_adapter_runs_on_the_real_dummy_and_is_silent_after_close(dummy, tmp_path):
    clock = VirtualClock()
    # A dummy claims to record both eyes at 250 Hz, and its clock stands still.
    tracker = EyeLinkTracker(Rig(screen=SCREEN, tracker={"rate_hz": 250}), clock, dummy)
    tracker.connect(tmp_path / "P01_dummy.h5")
    assert "sample_rate" in tracker.info.details["unconfirmed"]
    for event in ("start", "onset", "offset", "end"):
        tracker.mark(event, clock.now(), {"trial": 1, "stimulus": "100%s é.png"})
        clock.sleep(0.01)
        assert not len(tracker.poll().samples)
    tracker.reconnect()
    assert "0 bytes of" in tracker.close().fault
    tracker.mark("start", clock.now(), {"trial": 2})
    tracker.poll(), tracker.close()
    assert dummy.calls[-1][0] == "close" and not dummy.after_close
    assert ("sendMessage", ("TRIALID 1",)) in dummy.calls
    assert ("sendCommand", ("saccade_motion_threshold = 0.15",)) in dummy.calls


def real_sample(pylink, time_ms, flags, x, y, pupil, sticker=(5000, 4000, 6123, 0)):
    given = dict.fromkeys(inspect.signature(pylink.tracker.newSample).parameters, (0, 0))
    given |= {"time": time_ms, "flags": flags, "gx": x, "gy": y, "pa": pupil}
    return 200, pylink.tracker.newSample(
        **given | {"htype": pylink.HTARGET_TYPE1, "hdata": sticker}
    )


def real_event(kind, code, span_ms, start=(0, 0), end=(0, 0), mean=(0, 0), resolution=40):
    side = (0, 0, resolution, resolution)
    gaze = [(*start, 0, 0), (*end, 0, 0), (*mean, 0, 0), side, side, (0, 0, 250.0)]
    return code, kind((span_ms[1], code, 1, 0, *span_ms), gaze, [(0, 0, 0, 0)] * 9)


def drained(pylink, *queue):
    codes, things = iter([code for code, _ in queue] + [0]), iter(it for _, it in queue)
    reader = LinkReader(pylink)
    return reader, reader.drain(
        SimpleNamespace(getNextData=codes.__next__, getFloatData=things.__next__)
    )


def test_pylinks_own_samples_are_read_with_every_kind_of_missing_value(pylink):
    both, missing = pylink.SAMPLE_LEFT | pylink.SAMPLE_RIGHT, pylink.MISSING_DATA
    reader, found = drained(
        pylink,
        real_sample(pylink, 2**25 + 1, both, (10, 30), (20, -40), (900, 0)),
        (200, None),
        real_sample(
            pylink, 2**25 + 1, both | 2, (missing, 1e8), (missing, 1e8), (55, 55), [missing] * 4
        ),
        real_sample(pylink, 2**25 + 2.5, pylink.SAMPLE_RIGHT | 2, (1, 2), (3, 4), (5, 6)),
    )
    nan = math.nan
    names = ["left_x_px", "left_y_px", "left_pupil", "right_x_px", "right_y_px", "right_pupil"]
    np.testing.assert_allclose(
        found.samples[[*names, "sticker_distance_mm"]].tolist(),
        [[10, 20, 900, 30, -40, nan, 612.3], [nan] * 7, [nan, nan, nan, 2, 4, 6, 612.3]],
    )
    assert found.samples["device_time_s"] * 1000 - 2**25 == pytest.approx([1, 1.5, 2.5])
    assert (reader.head().left_seen, reader.head().right_seen, reader.head().y) == (
        False,
        True,
        0.4,
    )


def test_pylinks_own_events_are_read(pylink):
    saccade, missing = (pylink.EndSaccadeEvent, pylink.ENDSACC), (pylink.MISSING_DATA,) * 2
    _, found = drained(
        pylink,
        real_event(pylink.EndFixationEvent, pylink.ENDFIX, (100, 300), mean=(5, 6)),
        real_event(pylink.FixUpdateEvent, pylink.FIXUPDATE, (100, 150)),
        real_event(*saccade, (302, 340), (0, 0), (120, 160)),
        real_event(pylink.EndBlinkEvent, pylink.ENDBLINK, (420, 500)),
        real_event(*saccade, (400, 540)),
        real_event(*saccade, (600, 640), missing, resolution=0),
        (pylink.ENDFIX, None),
        (pylink.LOSTDATAEVENT, pylink.LostDataEvent(0, pylink.LOSTDATAEVENT)),
        (pylink.MESSAGEEVENT, pylink.MessageEvent(0, 24, "TRIALID 1")),
        (pylink.MESSAGEEVENT, pylink.MessageEvent(0, 24, "VALIDATE LR POINT 0 LEFT")),
    )
    fixation, moved, blink, unknown = found.events
    assert fixation == {
        "kind": "fixation",
        "eye": "right",
        "onset_s": 0.1,
        "offset_s": 0.3,
        "x_px": 5,
        "y_px": 6,
    }
    assert (moved["amplitude_deg"], moved["peak_velocity_deg_s"], blink["kind"]) == (
        5,
        250,
        "blink",
    )
    assert math.isnan(unknown["amplitude_deg"]) and math.isnan(unknown["start_x_px"])
    assert len(found.messages) == 2 and "lost data" in found.messages[0]
