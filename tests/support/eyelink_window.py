"""Calibrate an EyeLink in a real window, and print what happened as JSON.

The argument is "sr" or "plain" for the graphics over the stand-in, or "dummy" for SR's graphics
over the real pylink, which is sent real key presses.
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

from gazerig.experiment.clock import RealClock
from gazerig.experiment.display.window import WindowDisplay
from gazerig.experiment.scenes import Blank, Target
from gazerig.experiment.trackers.eyelink import sdk
from gazerig.experiment.trackers.eyelink.tracker import EyeLinkTracker

PAPER = (30, 40, 50)
KEYS = ["c", "c", "alt+Up", "KP_Enter", "Escape"]


def state(window):
    from psychopy import logging

    names = ("units", "colorSpace", "mouseVisible", "autoLog")
    return [
        *(getattr(window, name) for name in names),
        list(map(float, window.color)),
        len(window._toDraw),
        logging.console.level,
    ]


def press(keys):
    subprocess.run(["xdotool", "mousemove", "99", "99", "key", keys], check=True)


def screen():
    return np.asarray(ImageGrab.grab().convert("RGB"))


def operated(found):
    """SR's graphics with an operator, who types KEYS, and a camera, which a dummy lacks."""

    class Operated(sdk.load_graphics()):
        to_press, waiting = iter(KEYS), False

        def get_input_key(self):
            if not self.waiting:
                found.setdefault("hint_px", int((screen().min(axis=2) > 200).sum()))
                self.waiting = True
                press(next(self.to_press))
            keys = [key for key in super().get_input_key() if key.__key__]
            found.setdefault("keys", []).extend([key.__key__, key.__mod__] for key in keys)
            if keys and keys[-1].__key__ == 27:
                self.show_camera()
                return keys
            self.waiting = not keys
            return []

        def show_camera(self):
            self.set_image_palette([0, 250], [0, 10], [0, 10])
            self.setup_image_display(192, 160)
            self.image_title("Left eye")
            for line in range(160):
                self.draw_image_line(192, line + 1, 160, [int(line < 40)] * 192)
            found["camera"] = screen()[[150, 350], 460].tolist()
            self.exit_image_display()

    return Operated


def main(mode, folder):
    if mode == "plain":
        sys.modules.update({"pylink": None, sdk.GRAPHICS_PACKAGE: None})
    bench = Bench("sim-eyelink", folder, None, perfect=True, rate_hz=250)
    # A preview of a screen twice as large, so that the targets have to be scaled.
    display = WindowDisplay(bench.rig, RealClock(), background=PAPER, preview=True)
    window = bench.window = display.window
    window.units, window.mouseVisible, window.autoLog = "height", True, True
    found, see = {"before": state(window), "targets": []}, bench.person.see

    def look(scene, time_s):
        see(scene, time_s)
        if isinstance(scene, Target):
            pixels = screen()
            y, x = np.nonzero(pixels.min(axis=2) > 200)
            found["targets"].append([scene.x_px, scene.y_px, x.mean(), y.mean()])
            found["paper"] = pixels[5, 5].tolist()

    bench.person.see = look
    if mode == "dummy":
        real = dummy_sdk(sdk.load_pylink())

        bench.tracker = EyeLinkTracker(bench.rig, bench.clock, real, lambda: operated(found))
    bench.connect()
    results = []
    for _ in range(2):
        press("Escape")  # Too early to count.
        results.append(bench.tracker.calibrate(bench, 3))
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
