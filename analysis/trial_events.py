"""A session's events, sorted into its trials."""

import numpy as np
import pandas as pd

from gazerig.session.geometry import Screen

_TIMES = ["onset_s", "offset_s", "duration_s"]
COLUMNS = {
    "fixation": [*_TIMES, "x_px", "y_px", "eye"],
    "saccade": [
        *_TIMES,
        *("start_x_px", "start_y_px", "end_x_px", "end_y_px"),
        *("amplitude_deg", "peak_velocity_deg_s", "eye"),
    ],
    "blink": [*_TIMES, "eye"],
}
BEGUN_BEFORE = "begun before the picture appeared"
LEFT_BY_CHECK = "left by the fixation check"

# A blink or a microsaccade can split the look at the fixation target. Gaze has not left it while
# it is this near, or a little further but too soon to be a response to the picture.
_STILL_DEG = 0.5
_NEAR_DEG, _TOO_SOON_S = 1.5, 0.1


def sort_events(
    events: pd.DataFrame, trials: pd.DataFrame, screen: Screen
) -> dict[str, pd.DataFrame]:
    """For each kind of `COLUMNS`, the events within a trial, with `row`, its place in `trials`.

    Fixations also have `early`: why the picture cannot have drawn this one, or empty.
    """
    onsets, offsets = trials["onset_s"].to_numpy(), trials["offset_s"].to_numpy()
    order = np.argsort(onsets, kind="stable")
    # No event crosses a trial's edge, but one may start or end on it; its middle is unambiguous.
    middle = (events["onset_s"].to_numpy() + events["offset_s"].to_numpy()) / 2
    row = np.append(-1, order)[np.searchsorted(onsets[order], middle, "right")]
    events = events.assign(row=np.where(middle <= np.append(offsets, np.nan)[row], row, -1))
    tables = {}
    for kind, columns in COLUMNS.items():
        own = events[events["kind"] == kind]
        if kind == "fixation":
            own = own.dropna(subset=["x_px", "y_px"])
            own, columns = own.assign(early=_early(own, trials, screen)), [*columns, "early"]
        tables[kind] = own.loc[own["row"] >= 0, ["row", *columns]].reset_index(drop=True)
    return tables


def _early(fixations: pd.DataFrame, trials: pd.DataFrame, screen: Screen) -> np.ndarray:
    row, onset, offset, x, y = (
        fixations[name].to_numpy() for name in ("row", "onset_s", "offset_s", "x_px", "y_px")
    )
    early = np.where(fixations["carried_over"], BEGUN_BEFORE, "").astype(object)
    checked = np.flatnonzero(np.append(trials["fixation_check"].to_numpy(), False)[row])
    shown = trials["onset_s"].to_numpy()[row[checked]]
    # The tracker's reading of the target: the fixation that passed the check, else the centre.
    last = np.searchsorted(onset, shown) - 1
    held = (last >= 0) & (offset[last] > shown - 0.5)
    target = np.where(held, [x[last], y[last]], np.array(screen.centre_px)[:, None])
    away = screen.angle_deg(x[checked], y[checked], *target)
    soon = onset[checked] - shown < _TOO_SOON_S
    stays = (early[checked] != "") | (away < np.where(soon, _NEAR_DEG, _STILL_DEG))
    leading = pd.Series(stays).groupby(row[checked]).cummin().to_numpy(bool)
    early[checked[leading]] = LEFT_BY_CHECK
    return early
