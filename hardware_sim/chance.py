"""Randomness that depends on a name and a time, never on what was drawn before."""

import hashlib
import math
import random

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Points = NDArray[np.complex128]
"""Places and displacements as x + iy, with y down."""


def _number(key: tuple[object, ...]) -> int:
    text = "/".join(map(str, key)).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "little")


class Dice(random.Random):
    """Single draws, several times quicker than NumPy's. Equal keys give equal draws."""

    def skewed(self, median: float, spread: float) -> float:
        """A log-normal draw; `spread` is the standard deviation of its logarithm."""
        return median * math.exp(self.gauss(0, spread))

    def scatter(self, deviation: float) -> complex:
        """A displacement with that standard deviation on each axis."""
        return complex(self.gauss(0, deviation), self.gauss(0, deviation))


def dice(*key: object) -> Dice:
    return Dice(_number(key))


def generator(*key: object) -> np.random.Generator:
    return np.random.default_rng(_number(key))


class Wander:
    """A smooth random signal of unit deviation, which can be read at any time in any order.

    Its real and imaginary parts are independent. It forgets its past in about `memory_s`, and
    repeats after 512 times that.
    """

    _KNOTS, _KNOTS_PER_MEMORY = 8192, 16

    def __init__(self, memory_s: float, *key: object):
        white = generator(*key).standard_normal(2 * self._KNOTS).view(np.complex128)
        cycles = 2 * np.pi * np.fft.fftfreq(self._KNOTS) * self._KNOTS_PER_MEMORY
        signal = np.fft.ifft(white / np.hypot(1, cycles) / np.hypot(1, cycles / 8))
        self._values = (signal - signal.mean()) / signal.real.std()
        self._slopes = np.roll(self._values, -1) - self._values
        self._knots_per_s = self._KNOTS_PER_MEMORY / memory_s

    def __call__(self, time_s: Floats) -> Points:
        place = time_s * self._knots_per_s
        whole = np.floor(place)
        knot = whole.astype(np.intp) & (self._KNOTS - 1)
        return self._values[knot] + self._slopes[knot] * (place - whole)

    def at(self, time_s: float) -> complex:
        knot, part = divmod(time_s * self._knots_per_s, 1)
        index = int(knot) % self._KNOTS
        return self._values.item(index) + self._slopes.item(index) * part
