"""Live gaze, from the eyes in use."""

import numpy as np

from gazerig.session.schema import Samples

EYES = {"left": ("left",), "right": ("right",), "both": ("left", "right")}


def gaze_px(samples: Samples, eyes: str) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the eyes that each sample has; NaN where it has none."""
    if eyes != "both":
        return samples[f"{eyes}_x_px"], samples[f"{eyes}_y_px"]
    x, y = (
        # fmin and fmax both give the one eye where the other is missing.
        (np.fmin(left, right) + np.fmax(left, right)) / 2
        for left, right in (
            (samples["left_x_px"], samples["right_x_px"]),
            (samples["left_y_px"], samples["right_y_px"]),
        )
    )
    return x, y
