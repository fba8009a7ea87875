"""Calibrate an EyeLink in a real window, and print what happened as JSON.

The argument is "sr" or "plain" for the graphics over the stand-in, or "dummy" for SR's graphics
over the real pylink, which waits for Escape.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from benches import Bench
from dummy_pylink import dummy_sdk
from PIL import ImageGrab

from gazerig.experiment.display.window import WindowDisplay
from gazerig.experiment.scenes import Blank, Target
from gazerig.experiment.trackers.eyelink import sdk
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker

PAPER = (30, 40, 50)


def state(window):
    from psychopy import logging

    names = ("units", "colorSpace", "mouseVisible", "autoLog")
    return [
        *(getattr(window, name) for name in names),
        list(map(float, window.color)),
        len(window._toDraw),
        logging.console.level,
    ]


def main(mode, folder):
    if mode == "plain":
        sys.modules.update({"pylink": None, sdk.GRAPHICS_PACKAGE: None})
    bench = Bench("sim-eyelink", folder, None, perfect=True, rate_hz=250)
    # A preview of a screen twice as large, so that the targets have to be scaled.
    display = WindowDisplay(bench.rig, bench.clock, background=PAPER, preview=True)
    window = bench.window = display.window
    window.units, window.mouseVisible, window.autoLog = "height", True, True
    found, see = {"before": state(window), "targets": []}, bench.person.see

    def look(scene, time_s):
        see(scene, time_s)
        if isinstance(scene, Target):
            pixels = np.asarray(ImageGrab.grab().convert("RGB"))
            y, x = np.nonzero(pixels.min(axis=2) > 200)
            found["targets"].append([scene.x_px, scene.y_px, x.mean(), y.mean()])
            found["paper"] = pixels[5, 5].tolist()

    bench.person.see = look
    if mode == "dummy":
        real = dummy_sdk(sdk.load_pylink())

        def escaping_graphics():
            class Escaping(sdk.load_graphics()):
                def setup_cal_display(self):
                    super().setup_cal_display()
                    subprocess.run(
                        ["xdotool", "mousemove", "99", "99", "key", "Escape"], check=True
                    )

            return Escaping

        bench.tracker = EyeLinkTracker(bench.rig, bench.clock, real, escaping_graphics)
    bench.connect()
    results = [bench.tracker.calibrate(bench, 3) for _ in range(2)]
    found |= {"after": state(window), "results": [[it.succeeded, it.detail] for it in results]}
    found["graphics"] = bench.tracker._graphics().__name__
    display.flip(Blank())
    found["paper_after"] = ImageGrab.grab().getpixel((5, 5))[:3]
    bench.close()
    display.close()
    print(json.dumps(found))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
