"""Map a device's clock to the session's, from timed questions and their replies."""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazerig.session.schema import Samples

# Minutes of readings: enough to average jitter out, and short enough to follow a warming crystal.
WINDOW = 240
EXPECTED_DRIFT = 100e-6
LARGEST_DRIFT = 1e-3
BEST_READING_S = 30e-6
SHORTEST_PAUSE_S = 0.05
JUMP_S = 0.05
# A new fit takes over at this many seconds per second, so no interval looks like a lost sample.
SLEW = 0.05
SMALLEST_STEP_S = 1e-6


class ClockMap:
    """A line through the latest readings: session time = device time + offset + drift.

    A reply was made at some moment of its round trip, so a slow trip says little. Each reading
    is weighted by how far its trip exceeds the quickest one, and drift is held near zero until
    the readings span enough time to measure it. An EyeLink's reply is an estimate that hides its
    round trip, so a reading that lies further from the others than is usual also counts for less.
    """

    def __init__(self) -> None:
        self._readings: deque[tuple[float, float, float]] = deque(maxlen=WINDOW)
        self._last_time_s = -np.inf
        self._last_device_s: float | None = None
        self._origin_s = self._offset_s = self._slope = 0.0

    @property
    def ready(self) -> bool:
        """Whether there is a reading to map with."""
        return bool(self._readings)

    @property
    def drift_ppm(self) -> float:
        """How much faster the device's clock runs than the session's."""
        return -self._slope / (1 + self._slope) * 1e6

    def add(self, sent_s: float, device_s: float, received_s: float) -> dict[str, Any]:
        """Take one reading, in seconds, and return its row of the `clock` table."""
        middle_s, trip_s = (sent_s + received_s) / 2, received_s - sent_s
        self._readings.append((device_s, middle_s - device_s, trip_s))
        device, offset, trip = np.array(self._readings).T
        delay_s = (trip - trip.min()) / 2
        trust = (BEST_READING_S + trip.min() / 4 + delay_s) ** -2
        level = offset - self._slope * (device - device_s)
        miss_s = np.abs(level - _median(level, trust))
        usual_s = max(BEST_READING_S, 1.48 * _median(miss_s, trust))
        # The weights of Student's t with four degrees of freedom.
        weight = 1 / (usual_s**2 + delay_s**2 / 3 + miss_s**2 / 4)
        self._origin_s = float(weight @ device / weight.sum())
        self._offset_s = float(weight @ offset / weight.sum())
        lever = weight * (device - self._origin_s)
        spread = lever @ (device - self._origin_s) + EXPECTED_DRIFT**-2
        self._slope = float(lever @ (offset - self._offset_s) / spread)
        return {
            "time_s": middle_s,
            "device_time_s": device_s,
            "round_trip_s": trip_s,
            "residual_s": middle_s - float(self.to_session(device_s)),
        }

    def pause_s(self, longest_s: float) -> float:
        """How long the next reading can wait: briefly at first, while the drift is unknown."""
        span_s = self._readings[-1][0] - self._readings[0][0] if self.ready else 0.0
        return min(max(span_s / 8, SHORTEST_PAUSE_S), longest_s)

    def jumped(self, sent_s: float, device_s: float, received_s: float) -> bool:
        """Whether a reading cannot come from the clock that gave the earlier ones."""
        if not self.ready:
            return False
        slack_s = JUMP_S + self._readings[-1][2]
        slack_s += LARGEST_DRIFT * abs(device_s - self._readings[-1][0])
        return not sent_s - slack_s <= float(self.to_session(device_s)) <= received_s + slack_s

    def to_session(self, device_s: ArrayLike) -> NDArray[np.float64]:
        """Session seconds for device seconds."""
        if not self.ready:
            raise RuntimeError("The device's clock has not been read yet.")
        device = np.asarray(device_s, np.float64)
        return device + self._offset_s + self._slope * (device - self._origin_s)

    def stamp(self, samples: Samples) -> None:
        """Fill `time_s` from `device_time_s`, in place, rising strictly from call to call."""
        if not len(samples):
            return
        device = samples["device_time_s"]
        time_s = self.to_session(device)
        if self._last_device_s is not None:
            step_s = self._last_time_s - float(self.to_session(self._last_device_s))
            left_s = np.maximum(abs(step_s) - SLEW * np.abs(device - self._last_device_s), 0)
            time_s += np.copysign(left_s, step_s)
        if time_s[0] <= self._last_time_s or (time_s[1:] <= time_s[:-1]).any():
            steps = SMALLEST_STEP_S * np.arange(1, len(time_s) + 1)
            time_s = np.maximum.accumulate(np.maximum(time_s - steps, self._last_time_s)) + steps
        samples["time_s"] = time_s
        self._last_time_s, self._last_device_s = float(time_s[-1]), float(device[-1])

    def restart(self) -> None:
        """Forget the readings, as the device's clock may have started again."""
        self._readings.clear()
        self._last_device_s, self._slope = None, 0.0


def _median(values: NDArray[np.float64], weights: NDArray[np.float64]) -> float:
    order = values.argsort()
    mass = weights[order].cumsum()
    return float(values[order[mass.searchsorted(mass[-1] / 2)]])
