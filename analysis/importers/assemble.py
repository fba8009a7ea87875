"""From what a reader found to a session: the screen, pixels, rising time, and an identity."""

import posixpath
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gazerig.analysis.importers.identity import openings, whole_hash
from gazerig.analysis.importers.privacy import name_remover, participant_code, shows_name
from gazerig.analysis.importers.source import EYES, Columns, Row, Source, take
from gazerig.analysis.importers.stamps import find_gaps, in_time_order, sample_rate, spread_ties
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen
from gazerig.session.recording import Recording, screen_attrs

_MAKERS = {"eyelink": "SR Research", "tobii": "Tobii"}
_FARTHEST_SCREENS = 2
_OPTIONS = {
    ("width_px", "height_px"): ("size in pixels", "--screen-px WxH"),
    ("width_mm", "height_mm"): ("size in mm", "--screen-mm WxH"),
    ("distance_mm",): ("distance from the eye", "--distance-mm D"),
}


def assemble(
    path: Path,
    source: Source,
    *,
    geometry: Mapping[str, float],
    protocol: str,
    stimuli: Path | None,
) -> Recording:
    """`geometry` holds the fields of `Screen` that the user gave."""
    if not len(source.samples.get("time_s", ())) and not len(source.events.get("onset_s", ())):
        raise GazerigError(
            f"{path}: holds neither gaze samples nor fixations. Export it again with its samples."
        )
    screen = _screen(path, source, geometry)
    session_id, begins = whole_hash(source), openings(source)
    if source.to_pixels:
        _convert(source, lambda x, y: source.to_pixels(x, y, screen))  # type: ignore[misc]
    tables: dict[str, Any] = {}
    rate_hz = source.rate_hz or np.nan
    if source.samples:
        samples = in_time_order(source.samples)
        rate_hz = sample_rate(samples["time_s"], source.rate_hz)
        samples.setdefault("device_time_s", samples["time_s"].copy())
        samples["time_s"] = spread_ties(samples["time_s"], np.fmin(1 / rate_hz, 1))
        _check_rate(path, source, rate_hz)
        if source.lost_as_corner:
            _blank_lost(samples, screen, source)
        for name in {f"{eye}_pupil" for eye in EYES} & samples.keys():
            samples[name] = np.where(samples[name] > 0, samples[name], np.nan)
        tables |= {"samples": samples, "gaps": find_gaps(samples["time_s"], rate_hz, source.blocks)}
        _check_on_screen(samples, ("left_", "right_"), screen, source)
    if "x_px" in source.events and source.tracker != "eyelink":
        far = _is_code(source.events["x_px"], source.events["y_px"], screen)
        _remark_on_codes(int(far.sum()), "fixations", source)
        source.events = take(source.events, ~far)
    if not source.samples:
        _check_on_screen(source.events, ("",), screen, source)
    if source.events:
        tables["events"] = take(source.events, source.events["onset_s"].argsort(kind="stable"))

    names = _short_names({trial.get("stimulus", "") for trial in source.trials})
    clean = name_remover(source, set(names.values()))
    origin = {"format": source.format, "file": "" if shows_name(path, source) else path.name}
    attrs = {
        "participant": participant_code(path, source, session_id),
        "protocol": f"{protocol}-{source.sitting}" if source.sitting > 1 else protocol,
        "session_id": session_id,
        "simulated": source.simulated,
        "complete": source.complete,
        "seed": 0,
        "sample_rate_hz": float(rate_hz),
        "pupil_units": source.pupil_units,
        "tracker_kind": source.tracker,
        "tracker_maker": _MAKERS.get(source.tracker, ""),
        **{f"tracker_{name}": value for name, value in source.tracker_details.items()},
        **screen_attrs(screen),
    }
    tables["trials"], tables["variables"] = _trial_tables(source, screen, stimuli, names, clean)
    attrs["source"] = origin | {
        "openings": begins,
        "eye_stated": source.eye_stated,
        "remarks": source.remarks,
    }
    times, texts = zip(*source.messages, strict=True) if source.messages else ((), ())
    fixed = {"purpose": "imported", "outcome": "recorded"}
    return Recording(
        attrs,
        messages={"time_s": np.array(times), "text": np.array(list(map(clean, texts)), object)},
        calibrations=source.calibrations,
        validations=[row | fixed for row in source.validations],
        validation_points=source.validation_points,
        **tables,
    )


def _screen(path: Path, source: Source, given: Mapping[str, float]) -> Screen:
    known = {**source.implied, **given, **source.stated}
    if missing := [text for names, text in _OPTIONS.items() if not set(names) <= set(known)]:
        facts, options = zip(*missing, strict=True)
        raise GazerigError(
            f"{path}: does not give the screen's {' or its '.join(facts)}. Add {' '.join(options)}."
        )
    for names, (what, option) in _OPTIONS.items():
        value = "x".join(f"{known[name]:g}" for name in names)
        if any(given.get(name, known[name]) != known[name] for name in names):
            source.remarks.append(f"It states a screen of {value}, so {option[:-4]} was not used.")
        elif names[0] not in given and names[0] not in source.stated:
            source.remarks.append(f"The screen's {what}, {value}, was taken from its data.")
    return Screen(
        round(known["width_px"]),
        round(known["height_px"]),
        *(float(known[name]) for name in ("width_mm", "height_mm", "distance_mm")),
    )


def _convert(source: Source, to_pixels: Callable[[Any, Any], tuple[Any, Any]]) -> None:
    pairs: list[tuple[Any, tuple[str, ...]]] = [
        (source.samples, ("left_", "right_")),
        (source.events, ("", "start_", "end_")),
        *((point, ("target_", "gaze_")) for point in source.validation_points),
    ]
    for table, prefixes in pairs:
        for x, y in ((f"{prefix}x_px", f"{prefix}y_px") for prefix in prefixes):
            if x in table:
                table[x], table[y] = to_pixels(table[x], table[y])


def _check_rate(path: Path, source: Source, rate_hz: float) -> None:
    if source.rate_hz and rate_hz != source.rate_hz:
        source.remarks.append(f"It states {source.rate_hz:g} Hz, but its stamps say {rate_hz:g}.")
    if np.isnan(rate_hz):
        raise GazerigError(f"{path}: no two time stamps differ. Export more than one moment.")
    if (rate_hz < 5 or rate_hz > 10_000) and len(source.samples["time_s"]) > 30:
        raise GazerigError(
            f"{path}: its time stamps give {rate_hz:.3g} Hz, which is no eye tracker's rate. "
            "Check that the time column is in the unit that its name says."
        )


def _blank_lost(samples: Columns, screen: Screen, source: Source) -> None:
    """NaN for both coordinates if one is missing, and for the codes that stand for lost gaze."""
    coded = np.zeros(len(samples["time_s"]), bool)
    for eye in EYES:
        if f"{eye}_x_px" in samples:
            x, y = samples[f"{eye}_x_px"], samples[f"{eye}_y_px"]
            lost = ~np.isfinite(x) | ~np.isfinite(y)
            for corner in ((0, 0), (-1, -1), (-screen.width_px, -screen.height_px)):
                lost |= (np.abs(x - corner[0]) < 1e-3) & (np.abs(y - corner[1]) < 1e-3)
            far = _is_code(x, y, screen) & ~lost
            coded |= far
            samples[f"{eye}_x_px"] = np.where(lost | far, np.nan, x)
            samples[f"{eye}_y_px"] = np.where(lost | far, np.nan, y)
    _remark_on_codes(int(coded.sum()), "samples", source)


def _is_code(x: np.ndarray, y: np.ndarray, screen: Screen) -> np.ndarray:
    """Where no tracker measures gaze, or off the screen with one number for both, as -999."""
    beyond = np.fmax(np.abs(x / screen.width_px - 0.5), np.abs(y / screen.height_px - 0.5)) - 0.5
    return (beyond > _FARTHEST_SCREENS) | ((x == y) & (beyond > 0) & (np.abs(x) >= 99))


def _remark_on_codes(count: int, what: str, source: Source) -> None:
    if count:
        source.remarks.append(
            f"{count} of its {what} lie far off the screen, as codes such as 9999 do, and were "
            "taken for lost gaze."
        )


def _check_on_screen(table: Columns, eyes: tuple[str, ...], screen: Screen, source: Source) -> None:
    """Gaze in other units, or counted from the centre, must not pass in silence."""
    step = max(map(len, table.values())) // 2000 + 1
    x, y = (
        np.concatenate([[], *(table.get(f"{eye}{axis}_px", [])[::step] for eye in eyes)])
        for axis in "xy"
    )
    inside = (x > 1.5) & (x < screen.width_px) & (y > 1.5) & (y < screen.height_px)
    if not (seen := np.count_nonzero(np.isfinite(x))):
        source.remarks.append("Gaze is lost in all or nearly all of it.")
    elif inside.sum() < 0.5 * seen:
        source.remarks.append(
            f"Only {inside.sum() / seen:.0%} of its gaze lies on a screen of {screen.width_px}x"
            f"{screen.height_px}. Check that size, and that pixels count from the top left."
        )


def _trial_tables(
    source: Source,
    screen: Screen,
    stimuli: Path | None,
    names: dict[str, str],
    clean: Callable[[str], str],
) -> tuple[list[Row], list[Row]]:
    trials, variables, unplaced = [], [], set()
    for number, trial in enumerate(sorted(source.trials, key=lambda row: row["onset_s"]), 1):
        key = {"trial": number, "attempt": 1}
        row = {"status": "complete", "block": 1, **trial, **key}
        row["stimulus"] = name = clean(names[row.get("stimulus", "")])
        for variable, value in row.pop("variables", {}).items():
            variables.append(key | {"name": variable, "value": clean(value)})
        if row.pop("fills_screen", False):
            row |= _centred(screen.centre_px, screen.size_px)
        centre = row.pop("centre_px", screen.centre_px)
        if np.abs(np.subtract(centre, screen.centre_px)).max() > 1:
            if stimuli:
                from gazerig.stimuli.pictures import picture_size

                row |= _centred(centre, picture_size(stimuli / name))
            else:
                unplaced.add(name)
        trials.append(row)
    if bare := sum(row["status"] == "complete" and not row["stimulus"] for row in trials):
        source.remarks.append(
            f"{bare} of its {len(trials)} trials name no picture, or several at once, and so add "
            "to no picture's results."
        )
    if unplaced:
        source.remarks.append(
            f"{len(unplaced)} pictures, such as {min(unplaced)}, were shown off centre at a size "
            "that it does not give. To place them, delete its session and import it again with "
            "--stimuli DIR."
        )
    return trials, variables


def _centred(centre: tuple[float, float], size: tuple[int, int]) -> Row:
    corner = {"left_px": centre[0] - size[0] / 2, "top_px": centre[1] - size[1] / 2}
    return corner | {"width_px": size[0], "height_px": size[1]}


def _short_names(names: set[str]) -> dict[str, str]:
    """Each picture's file name, with only as many folders as tell it from a namesake."""
    paths = {name: unicodedata.normalize("NFC", name).replace("\\", "/") for name in names}
    namesakes: dict[str, set[str]] = {}
    for path in paths.values():
        namesakes.setdefault(posixpath.basename(path), set()).add(path)
    short = {}
    for name, path in paths.items():
        shared = posixpath.commonprefix(list(namesakes[posixpath.basename(path)]))
        short[name] = path[shared.rfind("/") + 1 :]
    return short
