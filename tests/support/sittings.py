"""A synthetic person before a simulated device, driven by hand."""

import numpy as np
from PIL import Image

from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.scenes import Panel, Pictures
from gazerig.hardware_sim import EYELINK, Device, Participant
from gazerig.session.geometry import Screen
from gazerig.stimuli.sets import Stimulus

SCREEN = Screen(1920, 1080, 576.0, 324.0, 1100.0)  # 64 px per degree


def sit(model=EYELINK, seed=1, *, start_s=0.0, person=None, screen=SCREEN, **device_options):
    """`person` holds the participant's options."""
    participant = Participant(screen, seed, **(person or {}))
    return Device(model, participant, VirtualClock(start_s), seed, **device_options)


def show(device, scene, seconds):
    device.participant.see(scene, device.clock.now())
    device.clock.sleep(seconds)
    return device.read()


def noise(seed, size=(256, 256)):
    return np.random.default_rng(seed).integers(60, 200, (*size[::-1], 3), dtype=np.uint8)


def picture(folder, name, rgb, *, mask=None, input_rgb=None):
    """Save a stimulus, and give the scene that shows it at (700, 200), any input at (100, 200)."""
    path, extras, input_panel = folder / name, {}, None
    Image.fromarray(rgb).save(path)
    if mask is not None:
        extras["mask"] = path.with_suffix(".mask.png")
        Image.fromarray(mask).save(extras["mask"])
    if input_rgb is not None:
        extras |= {"input": f"input_{name}", "input_path": folder / f"input_{name}"}
        Image.fromarray(input_rgb).save(extras["input_path"])
        input_panel = Panel(extras["input_path"], 100, 200, *input_rgb.shape[1::-1])
    panel = Panel(path, 700, 200, *rgb.shape[1::-1])
    return Pictures(Stimulus(name, path, **extras), panel, input_panel)
