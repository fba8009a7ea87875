"""A detector that sets its own threshold from the noise."""

import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.events.eyelink import label_eyelink
from gazerig.analysis.events.labels import as_signal, sample_interval


def label_adaptive(
    time_s: ArrayLike, x_deg: ArrayLike, y_deg: ArrayLike, *, pupil: ArrayLike | None = None
) -> np.ndarray:
    """A `Label` for each sample. Positions are degrees, NaN where lost."""
    time, x, y = as_signal(time_s, x_deg, y_deg)
    steps = np.hypot(np.diff(x), np.diff(y))
    steps = steps[np.isfinite(steps)]
    noise = np.median(steps) / max(sample_interval(time), 0.008) if steps.size else 0
    return label_eyelink(time, x, y, velocity_deg_s=max(20.0, 4 * noise))
