"""The events of a whole session."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from gazerig.analysis import events
from gazerig.analysis.events.labels import label_in_blocks
from gazerig.analysis.events.stream import GazeStream, gaze_stream
from gazerig.analysis.events.table import event_table, trial_edges
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen
from gazerig.session.recording import Recording

DETECTORS = ("adaptive", "clearview", "eyelink", "tracker")

_BLOCK_S = 260.0


def detect_events(
    recording: Recording, detector: str = "adaptive", **options: float
) -> pd.DataFrame:
    """One row per fixation, saccade, post-saccadic oscillation (`pso`) and blink, in time order.

    `detector` is one of `DETECTORS`; `tracker` takes the events stored in the session, as does any
    detector if the session has no samples. `options` go to the detector's `label_...` function.
    No event crosses a gap or a trial's onset or offset. The columns are:

    - `kind`, and `eye`: `left`, `right` or `both`.
    - `onset_s`, `offset_s`: the first and the last sample. `duration_s` adds one sample interval.
    - `x_px`, `y_px`: a fixation's mean position on the screen.
    - `start_x_px`, `start_y_px`, `end_x_px`, `end_y_px`, `amplitude_deg`, `peak_velocity_deg_s`:
      of a saccade.
    - `carried_over`: the rest of a fixation that was under way when a picture appeared. A trial
      that names no picture has none.
    """
    if detector not in DETECTORS:
        raise GazerigError(
            f"There is no detector {detector!r}. Use one of: {', '.join(DETECTORS)}."
        )
    edges = trial_edges(recording.trials)
    if detector == "tracker" or recording.samples.empty:
        from gazerig.analysis.events.stored import stored_events

        if not recording.samples.empty and not (recording.events["kind"] == "fixation").any():
            raise GazerigError(
                f"{recording.path or recording.participant} holds no fixations from the tracker. "
                "Use the adaptive detector, which finds them in the samples."
            )
        return stored_events(recording, edges)

    # The Host parses each eye by itself, and the mean of two has other saccades than either.
    stream = gaze_stream(recording, average=detector != "eyelink")
    stream = replace(stream, distance_mm=_steady_distance(stream))
    if detector == "eyelink" and _recorded_remotely(recording):
        options = {"remote": True, **options}
    labels = _label(stream, recording.screen, detector, options)
    return event_table(
        stream,
        labels,
        recording.screen,
        edges,
        # A dispersion filter counts the start and the end of each saccade as fixation.
        margin_s=0.025 if detector == "clearview" else 0,
    )


def _recorded_remotely(recording: Recording) -> bool:
    """Whether this is an import of an EyeLink file whose Host ran its head-free parser."""
    if recording.messages.empty and recording.path and "source" in recording.attrs:
        from gazerig.session.hdf5 import read_session

        # The events must not depend on which tables the caller happened to load.
        recording = read_session(recording.path, tables=["messages"])
    return bool(recording.messages["text"].str.match(r"ELCLCFG\s+A?B?RB?TABLE").any())


def _steady_distance(stream: GazeStream) -> np.ndarray:
    """The measured distance by its median over each second: its noise must not look like gaze."""
    known = stream.distance_mm > 0
    if not known.any():
        return stream.distance_mm
    size = max(1, round(1 / stream.interval_s)) if stream.interval_s else 1
    thinning = max(1, size // 25)
    index = np.flatnonzero(known[::thinning]) * thinning
    if not index.size:
        index = np.flatnonzero(known)
    seconds = pd.DataFrame({"time": stream.time_s[index], "mm": stream.distance_mm[index]})
    medians = seconds.groupby(index // size).median()
    return np.interp(stream.time_s, medians["time"], medians["mm"]).astype(np.float32)


def _label(
    stream: GazeStream, screen: Screen, detector: str, options: dict[str, float]
) -> np.ndarray:
    # Looked up by name, so that only the detector in use is imported.
    label = partial(getattr(events, f"label_{detector}"), **options)
    if detector == "clearview":
        return label(stream.time_s, stream.x_px, stream.y_px)

    def in_degrees(part: slice) -> np.ndarray:
        distance = stream.distance_mm[part]
        measured = None if np.isnan(distance[0]) else distance
        gaze = screen.to_degrees(stream.x_px[part], stream.y_px[part], measured)
        return label(stream.time_s[part], *gaze)

    return label_in_blocks(stream.time_s, in_degrees, _BLOCK_S)
