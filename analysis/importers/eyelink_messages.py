"""What an EyeLink file's messages say: the screen, calibrations, validations and trials."""

import re
from pathlib import Path

import numpy as np

from gazerig.analysis.importers.marks import find_trials
from gazerig.analysis.importers.source import EYES, Message, Row, Source
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen

_N = r"(-?\d+(?:\.\d+)?)"
_OFFSET = re.compile(r"(-?\d{1,6})\s+(?=\D)")
_COORDS = re.compile(rf"(GAZE|DISPLAY)_COORDS[\s=]+{_N}[\s,]+{_N}[\s,]+{_N}[\s,]+{_N}")
_CALIBRATION = re.compile(r"!CAL CALIBRATION \D*(\d+) \w+ +(LEFT|RIGHT) +(\w+)")
_VALIDATION = re.compile(
    rf"!CAL VALIDATION \S+ \w+ +(LEFT|RIGHT) +(\w+) +ERROR +{_N} avg\. +{_N} max"
)
_POINT = re.compile(
    rf"VALIDATE .*?(LEFT|RIGHT) +at +{_N}, *{_N} +OFFSET +{_N} deg\. +{_N}, *{_N} pix"
)
_DETAILS = {
    "model": r"\((EyeLink [^)]+)\)",
    "firmware": r"^(EYELINK .*?v\d\S*)",
    "serial": r"^SERIAL NUMBER: *(\S+)",
}
# The two eyes' reports of one calibration or validation are stamped within this of each other.
_TOGETHER_S = 0.5


def interpret(source: Source, preamble: str, path: Path) -> None:
    """Fill in everything that follows from `source.messages` and `source.blocks`."""
    for name, pattern in _DETAILS.items():
        if found := re.search(pattern, preamble, re.M):
            source.tracker_details[name] = found[1]
    source.started = " ".join(re.findall(r"^(?:DATE|SERIAL NUMBER):.*\S", preamble, re.M))
    messages = [_at_true_time(message) for message in source.messages]
    _read_screen(source, messages, path)
    _read_calibrations(source, messages)
    source.trials = find_trials(messages, source.blocks)


def _at_true_time(message: Message) -> Message:
    """A leading whole number says how many milliseconds late the message was sent."""
    time_s, text = message
    if offset := _OFFSET.match(text):
        return round(time_s - int(offset[1]) / 1000, 6), text[offset.end() :]
    return message


def _read_screen(source: Source, messages: list[Message], path: Path) -> None:
    found: dict[str, set[tuple[float, float, int, int]]] = {"GAZE": set(), "DISPLAY": set()}
    for _, text in messages:
        if coords := _COORDS.match(text):
            left, top, right, bottom = map(float, coords.groups()[1:])
            found[coords[1]].add((left, top, _extent(right - left), _extent(bottom - top)))
    # Gaze is in the tracker's coordinates, whatever the display's were.
    frames = found["GAZE"] or found["DISPLAY"]
    if len(frames) > 1:
        sizes = " and ".join(sorted(f"{width}x{abs(height)}" for *_, width, height in frames))
        raise GazerigError(
            f"{path}: the screen's coordinates change during the recording ({sizes}), and a "
            "session has one screen. Split the file between the blocks that differ."
        )
    if not frames:
        return
    [(left, top, width, height)] = frames
    source.stated = {"width_px": abs(width), "height_px": abs(height)}
    if found["DISPLAY"] and (width, height) not in {frame[2:] for frame in found["DISPLAY"]}:
        source.remarks.append("GAZE_COORDS and DISPLAY_COORDS differ. GAZE_COORDS was used.")

    def to_pixels(x: np.ndarray, y: np.ndarray, screen: Screen) -> tuple[np.ndarray, np.ndarray]:
        return (x - left) * (1 if width > 0 else -1), (y - top) * (1 if height > 0 else -1)

    if left or top or width < 0 or height < 0:
        source.to_pixels = to_pixels


def _extent(span: float) -> int:
    """Scripts give the last pixel or the size; that sizes are even tells the two apart."""
    size = round(abs(span))
    return int(np.sign(span)) * (size + size % 2)


def _read_calibrations(source: Source, messages: list[Message]) -> None:
    reports: list[tuple[Row, dict[str, tuple[str, float, float]]]] = []
    for time_s, text in messages:
        if not text.startswith(("!CAL CALIBRATION", "!CAL VALIDATION", "VALIDATE")):
            continue
        if found := _CALIBRATION.match(text):
            rows = source.calibrations
            if not rows or abs(time_s - rows[-1]["time_s"]) > _TOGETHER_S:
                rows.append({"calibration": len(rows) + 1, "time_s": time_s, "succeeded": False})
            detail = f"{rows[-1].get('detail', '')} {found[2].lower()}: {found[3]}".strip()
            rows[-1] |= {"points": int(found[1]), "detail": detail}
            rows[-1]["succeeded"] |= found[3] not in ("FAILED", "ABORTED")
        elif found := _VALIDATION.match(text):
            if not reports or abs(time_s - reports[-1][0]["time_s"]) > _TOGETHER_S:
                row = {"validation": len(reports) + 1, "time_s": time_s}
                reports.append((row | {"calibration": len(source.calibrations)}, {}))
            reports[-1][1][found[1].lower()] = found[2], float(found[3]), float(found[4])
        elif (found := _POINT.match(text)) and reports:
            x, y, error, dx, dy = map(float, found.groups()[1:])
            source.validation_points.append(
                {"validation": len(reports), "eye": found[1].lower(), "accuracy_deg": error}
                | {"target_x_px": x, "target_y_px": y, "gaze_x_px": x + dx, "gaze_y_px": y + dy}
            )
    for row, grades in reports:
        usable = [eye for eye in EYES if eye in grades and grades[eye][0] in ("GOOD", "FAIR")]
        eyes = usable or list(grades)
        source.validations.append(
            row
            | {
                "mean_deg": float(np.mean([grades[eye][1] for eye in eyes])),
                "worst_deg": max(grades[eye][2] for eye in eyes),
                "passed": bool(usable),
                "eyes": eyes[0] if len(eyes) == 1 else "both",
            }
        )
