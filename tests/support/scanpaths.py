"""Gaze whose true fixations are known, for testing event detection."""

import numpy as np

from gazerig.session.geometry import Screen
from gazerig.session.recording import Recording, screen_attrs

SCREEN = Screen(1600, 1200, 480.0, 360.0, 600.0)
LOOKS = np.array([(800, 600), (1100, 450), (950, 800), (500, 700), (640, 620), (400, 300)], float)
LOOK_S, SACCADE_S = 0.5, 0.04
"""Look `n` lasts until `(n + 1) * LOOK_S`, and begins with the saccade to it."""


def scanpath(rate_hz, *, noise_deg=0.005, jitter=0.0, seed=0, repeats=1):
    """Time, x and y in pixels of a visit to each of `LOOKS`. `jitter` is a share of an interval."""
    rng = np.random.default_rng(seed)
    count = round(len(LOOKS) * LOOK_S * rate_hz) * repeats
    time = (np.arange(count) + rng.uniform(0, jitter, count)) / rate_hz
    look = (time / LOOK_S).astype(int)
    u = np.where(look, np.minimum((time - look * LOOK_S) / SACCADE_S, 1), 1)[:, None]
    start, end = LOOKS[(look - 1) % len(LOOKS)], LOOKS[look % len(LOOKS)]
    gaze = start + (end - start) * u**3 * (10 - 15 * u + 6 * u**2)
    return time, *(gaze + rng.normal(0, noise_deg * SCREEN.px_per_deg, gaze.shape)).T.copy()


def recording_of(time, left=None, right=None, *, distance_mm=np.nan, **tables):
    samples = {"time_s": time, "distance_mm": np.broadcast_to(distance_mm, len(time))}
    for eye, gaze in (("left", left), ("right", right)):
        if gaze is not None:
            samples[f"{eye}_x_px"], samples[f"{eye}_y_px"] = gaze
    return Recording({"participant": "p1", **screen_attrs(SCREEN)}, samples=samples, **tables)


def of_kind(events, kind="fixation"):
    return events[events["kind"] == kind].reset_index(drop=True)
