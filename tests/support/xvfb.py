"""A virtual X screen for tests that open a real PsychoPy window."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def virtual_screen(width=1920, height=1080):
    """Yields the value for DISPLAY."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Xvfb and xdotool")
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", f"{width}x{height}x24", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        try:
            with os.fdopen(read, encoding="ascii") as pipe:
                yield f":{pipe.readline().strip()}"
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def x_display():
    """DISPLAY of a 1920x1080 screen. Open windows in a subprocess: pyglet connects only once."""
    with virtual_screen() as display:
        yield display
