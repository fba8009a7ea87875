"""Drive a real `gazerig` process in an X window, as a person would."""

import os
import subprocess
import sys
import time

import numpy as np
from PIL import ImageGrab

from gazerig.session.journal import JournalReader

FORM = ["--form", "operator=AB", "consent=yes", "glasses=none", "acuity=20/20"]
FORM += ["colour_vision=normal", "lighting=dim", "distance_mm=", "age=", "sex="]
FORM += ["earlier_exposure="]


def command(*words):
    return [sys.executable, "-m", "gazerig.cli", *map(str, words)]


def wait_until(condition, timeout_s=120, every_s=0.05):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(every_s)
    return result


def journal_rows(folder, table):
    """The rows written so far by the session running in `folder`."""
    try:
        journals = list(folder.glob("*.journal"))
        return [row for it in journals for name, row in JournalReader(it).rows() if name == table]
    except FileNotFoundError:
        return []


class Driven:
    def __init__(self, display, words):
        self.display = display
        self.env = os.environ | {"DISPLAY": display}
        self.process = subprocess.Popen(
            words,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        if not self.process.stdout.closed:
            print(self.process.communicate()[0])

    def xdotool(self, *words):
        done = subprocess.run(["xdotool", *map(str, words)], env=self.env, capture_output=True)
        return done.stdout.decode().strip()

    def key(self, *keys):
        self.xdotool("key", *keys)

    def screenshot(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB"))

    def until(self, condition, **options):
        def alive():
            assert self.process.poll() is None, self.process.communicate()[0]
            return condition()

        return wait_until(alive, **options)

    def press_until(self, keys, condition):
        """Press `keys` now and then, until `condition` holds."""
        self.until(lambda: condition() or self.key(*keys.split()), every_s=0.3)

    def finish(self):
        output = self.process.communicate(timeout=120)[0]
        return self.process.returncode, output
