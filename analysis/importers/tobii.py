"""Exports of Tobii Studio 1-3 and Pro Lab, and tables with the older SDK's columns."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.analysis.importers import tobii_rows
from gazerig.analysis.importers.source import EYES, Source, event_rows
from gazerig.analysis.importers.stamps import usual_interval
from gazerig.analysis.importers.tobii_layouts import SDK, TEXT_COLUMNS, TIME_COLUMNS, Layout
from gazerig.analysis.importers.tobii_rows import numbers, texts
from gazerig.session.errors import GazerigError
from gazerig.session.tables import column_key, read_table

_GAZE = ("left_x", "right_x", "mean_x", "mean_media_x")
_USABLE = {
    "0": True,
    "1": True,
    "valid": True,
    "2": False,
    "3": False,
    "4": False,
    "invalid": False,
}
# No tracker is slower than 30 Hz or faster than 1200 Hz, so the step between stamps gives the unit.
_STEP_IN_EITHER_UNIT = 200


def read_tobii(path: Path, layout: Layout, keys: set[str], above: list[str]) -> list[Source]:
    """`keys` are the header's, and `above` the lines before it."""
    aliases = {
        heading: ours for heading, ours in layout.aliases.items() if column_key(heading) in keys
    }
    present = set(aliases.values())
    _check_columns(path, layout, present)
    table = read_table(
        path,
        required=present,
        aliases=aliases,
        numeric=present - TEXT_COLUMNS,
        others=False,
        line_index=True,
    )
    preamble = {
        column_key(name): value.strip(' \t",;')
        for name, _, value in (line.partition(":") for line in above)
    }
    if preamble.get("coordinateunit", "pixels").lower() != "pixels":
        raise GazerigError(
            f"{path}: its coordinate unit is {preamble['coordinateunit']}. Export it in pixels."
        )
    by = [texts(table, "participant"), texts(table, "recording")]
    recordings = list(table.groupby(by, sort=False))
    if not recordings:
        raise GazerigError(f"{path}: the export has a header but no rows. Export it again.")
    owners = [owner for (owner, _), _ in recordings]
    # With no participant column, each recording is taken for another person's.
    people = owners if "participant" in table else [name for (_, name), _ in recordings]
    sources = []
    for number, (_, rows) in enumerate(recordings):
        source = Source(layout.name, tracker="tobii", pupil_units="mm", lost_as_corner=True)
        above_header = [preamble.get("participant", ""), preamble.get("subject", "")]
        source.private = [*set(owners), *above_header]
        source.label = next(filter(None, [owners[number], *above_header]), "")
        if len(set(people)) > 1:
            source.person = list(dict.fromkeys(people)).index(people[number]) + 1
        source.sitting = people[: number + 1].count(people[number])
        _read_recording(path, rows.assign(time_s=_seconds(path, rows)), source)
        _read_screen(rows, preamble, source)
        if layout is SDK:
            source.to_pixels = lambda x, y, screen: (x * screen.width_px, y * screen.height_px)
        sources.append(source)
    return sources


def _check_columns(path: Path, layout: Layout, present: set[str]) -> None:
    def heading(ours: str) -> str:
        return next(heading for heading, name in layout.aliases.items() if name == ours)

    if "scene_gaze" in present:
        raise GazerigError(f"{path}: gaze from Tobii's glasses lies in a video, not on a screen.")
    missing = [] if present & set(TIME_COLUMNS) else ["time_ms"]
    for name in (*_GAZE, "media_at_x"):
        if len(absent := {name, f"{name[:-1]}y"} - present) == 1:
            missing += absent
    if not present & set(_GAZE[:3]):
        if "mean_media_x" in present:
            missing += sorted({"media_at_x", "media_at_y"} - present)
        elif not {"fixation_ms", "fixation_media_x", "fixation_media_y"} <= present:
            missing += ["left_x", "left_y"]
    if headings := ", ".join(map(heading, dict.fromkeys(missing))):
        raise GazerigError(
            f"{path}: this {layout.name} export lacks {headings}. "
            "Export it again with those columns ticked."
        )


def _seconds(path: Path, rows: pd.DataFrame) -> np.ndarray:
    name = next(name for name in TIME_COLUMNS if name in rows)
    stamps = rows[name].to_numpy()
    if np.isnan(stamps).any():
        line = rows.index[np.isnan(stamps).argmax()]
        raise GazerigError(f"{path}, line {line}: the time stamp is empty. Export the file again.")
    if (falls := np.diff(stamps) < -0.5 * np.ptp(stamps)).any() and len(stamps) > 10:
        raise GazerigError(
            f"{path}, line {rows.index[falls.argmax() + 1]}: time starts again. Export each "
            "recording to its own file, or tick the recording's name."
        )
    in_us = name == "time_us" or (name == "time" and usual_interval(stamps) > _STEP_IN_EITHER_UNIT)
    return stamps / (1e6 if in_us else 1e3)


def _read_recording(path: Path, rows: pd.DataFrame, source: Source) -> None:
    if not any(name in rows for name in _GAZE):
        return _read_fixation_list(rows, source)
    source.messages = tobii_rows.messages(rows)
    rows = rows[_is_sample(rows)]
    if rows.empty:
        raise GazerigError(f"{path}: a recording in it has no gaze rows. Export it with gaze data.")
    rows = rows.assign(time_s=_finer_time(rows)).sort_values("time_s", kind="stable")
    samples = {"time_s": rows["time_s"].to_numpy()}
    if (device_us := rows.get("device_us", rows.get("time_us"))) is not None:
        samples["device_time_s"] = device_us.to_numpy() / 1e6
    usable = {eye: _usable(path, rows, eye) for eye in EYES}
    distances = []
    for eye in EYES:
        for ours, theirs in (("x_px", "x"), ("y_px", "y"), ("pupil", "pupil")):
            if f"{eye}_{theirs}" in rows:
                values = numbers(rows, f"{eye}_{theirs}")
                samples[f"{eye}_{ours}"] = np.where(usable[eye], values, np.nan)
        distance = numbers(rows, f"{eye}_distance")
        distances.append(np.where(usable[eye] & (distance > 0), distance, np.nan))
    samples["distance_mm"] = (np.fmin(*distances) + np.fmax(*distances)) / 2
    if "left_x" not in rows and "right_x" not in rows:
        source.eye_stated = False
        stated = [usable[eye] for eye in EYES if f"{eye}_validity" in rows]
        for axis in "xy":
            placed = numbers(rows, f"mean_media_{axis}") + numbers(rows, f"media_at_{axis}")
            mean = rows.get(f"mean_{axis}", placed)
            samples[f"left_{axis}_px"] = np.where(
                np.any(stated, axis=0) if stated else True, mean, np.nan
            )
    source.samples = samples
    source.trials = tobii_rows.trials(rows, source.messages)
    source.events = tobii_rows.movements(rows, samples)
    if np.isfinite(accuracy := numbers(rows, "accuracy_deg")[0]):
        # Pro Lab repeats the validation's result on every row, with no time.
        source.validations = [
            {"validation": 1, "time_s": 0.0, "mean_deg": accuracy, "passed": True, "eyes": "both"}
        ]
    return None


def _read_fixation_list(rows: pd.DataFrame, source: Source) -> None:
    rows = rows.dropna(subset="fixation_ms")
    if "movement_index" in rows:
        rows = rows.drop_duplicates("movement_index")
    onset = rows["time_s"].to_numpy()
    offset = onset + rows["fixation_ms"].to_numpy() / 1000
    position = {
        f"{axis}_px": rows[f"fixation_media_{axis}"]
        + np.nan_to_num(numbers(rows, f"media_at_{axis}"))
        for axis in "xy"
    }
    source.events = event_rows("fixation", "both", onset, offset_s=offset, **position)
    source.trials = tobii_rows.trials(rows, [], ends_s=offset) if len(rows) else []
    if "media_at_x" not in rows:
        source.remarks.append(
            "Its fixations count from the corner of the picture, whose place it does not give. "
            "They were read as screen pixels, which is right if the picture filled the screen."
        )


def _is_sample(rows: pd.DataFrame) -> np.ndarray:
    """Event rows lie among the samples, and which columns tell them apart depends on the export."""
    if "sensor" in rows:
        return (rows["sensor"].str.lower().str.replace(" ", "") == "eyetracker").to_numpy()
    if "sample_index" in rows:
        return rows["sample_index"].notna().to_numpy()
    if judged := [rows[f"{eye}_validity"] != "" for eye in EYES if f"{eye}_validity" in rows]:
        return np.any(judged, axis=0)
    seen = np.any([np.isfinite(numbers(rows, name)) for name in (*_GAZE, "device_us")], axis=0)
    return seen | ((texts(rows, "event") == "") & (texts(rows, "key") == ""))


def _usable(path: Path, rows: pd.DataFrame, eye: str) -> np.ndarray:
    if f"{eye}_validity" not in rows:
        return np.ones(len(rows), bool)
    codes, words = pd.factorize(rows[f"{eye}_validity"])
    plain = [re.sub(r"[.,]0+$", "", word.lower()) or "invalid" for word in words]
    for code, word in enumerate(plain):
        if word not in _USABLE:
            raise GazerigError(
                f"{path}, line {rows.index[(codes == code).argmax()]}: the validity {word[:40]!r} "
                "is none of Tobii's (0 to 4, Valid, Invalid). Export the file again."
            )
    return np.array([_USABLE[word] for word in plain])[codes]


def _finer_time(rows: pd.DataFrame) -> np.ndarray:
    """The recording's clock, to the microsecond where a second stamp shows the fraction."""
    time = finer = rows["time_s"].to_numpy()
    if "fine_us" in rows:
        finer = rows["fine_us"].to_numpy() / 1e6
    elif "time_us" not in rows and usual_interval(time) < 0.005:
        # Only here is rounding to milliseconds a large share of the interval.
        device = (numbers(rows, "device_us") - numbers(rows, "device_us")[0]) / 1e6
        if np.isfinite(device).all() and np.ptp(device) > 0:
            finer = np.polyval(np.polyfit(device, time, 1), device)
    return finer if (np.abs(finer - time) < 0.002).all() else time


def _read_screen(rows: pd.DataFrame, preamble: dict[str, str], source: Source) -> None:
    names = ("width_px", "height_px")
    texts_given = [
        *texts(rows, "resolution")[:1],
        *(v for k, v in preamble.items() if "resol" in k),
    ]
    if size := re.search(r"(\d+) *x *(\d+)", " ".join(texts_given)):
        source.stated = dict(zip(names, map(int, size.groups()), strict=True))
    elif all(numbers(rows, name)[0] > 0 for name in names):
        source.stated = {name: rows[name].iloc[0] for name in names}
    # Between stimuli, Studio 1 and 2 give the whole screen as the media.
    bare = rows[texts(rows, "stimulus") == tobii_rows.NO_MEDIA].head(1)
    if len(bare) and "media_width" in bare and "media_height" in bare:
        source.implied = dict(
            zip(names, bare[["media_width", "media_height"]].iloc[0], strict=True)
        )
    for axis, side in (("x", "width"), ("y", "height")):
        eye = "left" if "left_x" in rows else "right"
        pixels, mm = numbers(rows, f"{eye}_{axis}"), numbers(rows, f"{eye}_{axis}_on_screen")
        both = (pixels > 0) & (mm > 0)
        if source.stated and both.sum() > 10 and np.ptp(pixels[both]) > 100:
            # The same gaze in both units gives the size of a pixel.
            slope = np.polyfit(pixels[both], mm[both], 1)[0]
            source.implied[f"{side}_mm"] = round(abs(slope) * source.stated[f"{side}_px"], 1)
    if np.isfinite(distance := source.samples.get("distance_mm", np.empty(0))).any():
        source.implied["distance_mm"] = round(float(np.nanmedian(distance)))
