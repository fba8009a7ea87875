"""What a tracker's camera adds to the truth: noise, dropouts and rounding."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gazerig.hardware_sim.chance import Floats, Points, generator
from gazerig.hardware_sim.miscalibration import EYES, Miscalibration
from gazerig.hardware_sim.models import DeviceModel
from gazerig.hardware_sim.participant import Participant
from gazerig.session.schema import SAMPLE_DTYPE, Samples, blank_samples

BLOCK = 4096
_AREA_PER_MM2 = 70.0
_STICKER_MM = 580.0  # a remote camera is set up this far from the forehead, wherever the screen is
_BLANK = blank_samples(1).tobytes()


class _Noise(NamedTuple):
    """For one block of samples, a row for each eye. Gaze noise is NaN in a dropout."""

    block: int
    gaze_px: Points
    pupil_mm: Floats


class Sensor:
    """Noise belongs to a sample's number, so a sample that is worked out twice is the same."""

    def __init__(self, model: DeviceModel, person: Participant, seed: int, rate_hz: float):
        self._model, self._person, self._seed, self._rate_hz = model, person, seed, rate_hz
        self._noise: _Noise | None = None

    def measure(
        self, first: int, time_s: Floats, calibration: Miscalibration, eyes: str
    ) -> Samples:
        """Samples number `first` onward, all within one block; `device_time_s` is left NaN."""
        model, person = self._model, self._person
        block, start = divmod(first, BLOCK)
        if self._noise is None or self._noise.block != block:
            self._noise = self._draw_noise(block)
        span = slice(start, start + len(time_s))
        gaze_px, pupil_mm = person.gaze_px(time_s), person.pupil_mm(time_s)
        slipped = calibration.slipped(time_s)
        samples = np.frombuffer(bytearray(_BLANK) * len(time_s), SAMPLE_DTYPE)
        samples["time_s"] = time_s
        unseen = np.ones(len(time_s), bool)
        for row, eye in enumerate(EYES):
            if eyes not in (eye, "both"):
                continue
            seen = calibration.eyes[row].reported(gaze_px, slipped) + self._noise.gaze_px[row, span]
            lost = np.isnan(seen)
            seen[lost] = complex(np.nan, np.nan)
            unseen &= lost
            both = _rounded(seen.view(np.float64), model.gaze_step_px)
            samples[f"{eye}_x_px"], samples[f"{eye}_y_px"] = both[::2], both[1::2]
            size = pupil_mm + self._noise.pupil_mm[row, span]
            size[lost] = np.nan
            in_mm = model.pupil_units == "mm"
            samples[f"{eye}_pupil"] = size if in_mm else np.rint(_AREA_PER_MM2 * size * size)
        distance_mm = _rounded(person.distance_mm(time_s), model.distance_step_mm)
        # A sticker stays in view through a blink.
        samples["sticker_distance_mm"] = distance_mm + (_STICKER_MM - person.screen.distance_mm)
        distance_mm[unseen] = np.nan
        samples["distance_mm"] = distance_mm
        return samples

    def _draw_noise(self, block: int) -> _Noise:
        model, traits = self._model, self._person.traits
        draw = generator(self._seed, "noise", block)
        kernel = model.noise_memory ** np.arange(16)
        deviation_px = model.noise_deg * traits.noise_ratio * self._person.screen.px_per_deg
        kernel *= deviation_px * (1 if traits.trackable else 4) / np.linalg.norm(kernel)
        white = draw.standard_normal((4, BLOCK + len(kernel) - 1))
        axes = np.array([np.convolve(row, kernel, "valid") for row in white])
        gaze_px = axes[:2] + 1j * axes[2:]
        gaze_px[self._draw_dropouts(draw)] = np.nan
        unequal_mm = np.array([[0.04], [-0.04]])
        pupil_mm = unequal_mm + model.pupil_noise_mm * draw.standard_normal((2, BLOCK))
        return _Noise(block, gaze_px, pupil_mm)

    def _draw_dropouts(self, draw: np.random.Generator) -> NDArray[np.bool_]:
        traits = self._person.traits
        per_s, median_s = self._model.dropouts_per_s * traits.dropout_ratio, self._model.dropout_s
        if not traits.trackable:
            per_s, median_s = 4.0, 0.12
        lost = np.zeros((2, BLOCK), bool)
        count = draw.poisson(per_s * BLOCK / self._rate_hz)
        lengths = np.ceil(draw.lognormal(np.log(median_s * self._rate_hz), 0.9, count)).astype(int)
        starts, which = draw.integers(BLOCK, size=count), draw.integers(4, size=count)
        for start, length, eye in zip(starts, lengths, which, strict=True):
            lost[eye if eye < 2 else slice(None), start : start + length] = True
        return lost


def _rounded(values: Floats, step: float) -> Floats:
    return np.rint(values * (1 / step)) * step if step else values
