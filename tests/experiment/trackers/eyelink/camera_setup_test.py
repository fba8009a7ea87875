import json
import os
import subprocess
import sys

import eyelink_window
import numpy as np
import pytest
from benches import vendor_package
from xvfb import virtual_screen


def calibrated(mode):
    if mode != "plain":
        vendor_package("pylink")
    with virtual_screen(640, 512) as display:
        command = [sys.executable, eyelink_window.__file__, mode]
        done = subprocess.run(
            command,
            env=os.environ | {"DISPLAY": display},
            capture_output=True,
            text=True,
            timeout=200,
        )
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout.splitlines()[-1])
    assert found["after"] == found["before"]
    assert found["paper_after"] == list(eyelink_window.PAPER)
    return found


@pytest.mark.parametrize(
    ("mode", "graphics"), [("sr", "EyeLinkCoreGraphicsPsychoPy"), ("plain", "PlainGraphics")]
)
def test_targets_appear_where_the_host_wants_them_and_the_window_is_given_back(mode, graphics):
    found = calibrated(mode)
    targets = np.array(found["targets"])
    assert found["graphics"] == graphics and len(targets) == 6
    assert targets[:, 2:] == pytest.approx(targets[:, :2] / 2, abs=1.5)
    assert found["paper"] == list(eyelink_window.PAPER)
    assert [succeeded for succeeded, _ in found["results"]] == [True, True]


def test_srs_graphics_on_the_real_dummy_show_the_camera_and_pass_on_each_key_once():
    found, up = calibrated("dummy"), vendor_package("pylink").CURS_UP
    assert found["keys"] == [[ord("c"), 0], [ord("c"), 0], [up, 256], [13, 0], [27, 0]] * 2
    assert found["hint_px"] > 100 and found["camera"] == [[250, 10, 10], [0, 0, 0]]
    for succeeded, detail in found["results"]:
        assert not succeeded and "without calibrating" in detail
