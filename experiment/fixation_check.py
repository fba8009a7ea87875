"""Wait for gaze to rest on a target at the centre."""

import math

import numpy as np

from gazerig.experiment.gaze import gaze_px
from gazerig.experiment.loop import FrameLoop
from gazerig.experiment.scenes import Target
from gazerig.experiment.settings import FixationCheckSettings
from gazerig.session.geometry import Screen

# Allows for a noisy sample or two, and not for a blink.
_SHARE_ON_TARGET = 0.85


def wait_for_fixation(
    loop: FrameLoop, screen: Screen, settings: FixationCheckSettings, trial: int
) -> bool:
    """Show the target until gaze dwells on it or the time is up, and record which."""
    recorder, target = loop.recorder, Target(*screen.centre_px)
    needed = _SHARE_ON_TARGET * settings.dwell_s * recorder.tracker.info.rate_hz
    onset_s, passed, error_deg = loop.frame(target, needs_gaze=True), False, math.nan
    while not passed and loop.clock.now() < onset_s + settings.timeout_s:
        loop.frame(target, needs_gaze=True)
        start_s = recorder.last_sample_s - settings.dwell_s
        if start_s >= onset_s:
            x, y = gaze_px(recorder.recent(start_s), loop.monitor.eyes)
            errors = screen.angle_deg(x, y, target.x_px, target.y_px)
            inside = errors <= settings.radius_deg
            passed = bool(inside[-1] and np.count_nonzero(inside) >= needed)
            error_deg = float(errors[-1])
    row = {"trial": trial, "onset_s": onset_s, "offset_s": loop.clock.now()}
    recorder.write("fixation_checks", row | {"passed": passed, "error_deg": error_deg})
    return passed
