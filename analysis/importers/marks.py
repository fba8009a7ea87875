"""Trials, their variables and their pictures, from the messages that scripts send to a tracker.

The conventions are those of SR Research's Data Viewer, of PyGaze and of ioHub's demos.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from gazerig.analysis.importers.source import Message, Row

_FILE = r"\.(?:png|jpe?g|bmp|tiff?|gif|webp)\b"
PICTURE = re.compile(rf"{_FILE}$", re.I)
_NAMED_PICTURE = re.compile(rf"(?<![^\s=:,;'\"])[^\s=:,;'\"]+{_FILE}", re.I)
_STIMULUS_VARIABLE = re.compile(r"stim|image|img|pic|photo", re.I)
# A file may hold both kinds of start for each trial, so only the first kind it has is used.
_STARTS = (
    re.compile(r"TRIALID\b\s*(.*)"),
    re.compile(r"(?:start[_ ]?trial|trial[_ ]?start)\b\s*(.*)", re.I),
)
_END = re.compile(r"TRIAL[_ ](?:RESULT|OK|END|STOP)\b|(?:STOP|END)[_ ]?TRIAL\b", re.I)
_VARIABLE = re.compile(r"(?:!V\s+TRIAL_VAR|var)\s+(\S+)\s*(.*)", re.S)
_IMAGE = re.compile(rf"!V\s+IMGLOAD\s+(FILL|CENTER|TOP_LEFT)\s+(.+{_FILE}|\S+)(.*)", re.I)
_SHOWN = re.compile(r"SYNCTIME(?:\s|$)")
_SAME_MOMENT_S = 0.05


@dataclass
class _Marked:
    start_s: float
    label: str = ""
    end_s: float | None = None
    messages: list[Message] = field(default_factory=list)


def find_trials(messages: list[Message], blocks: list[tuple[float, float]]) -> list[Row]:
    """One trial per start mark, cut to the time that was recorded; with no marks, one per block.

    One that loads pictures in turn becomes a trial for each. `messages` are in the file's order.
    A trial whose picture fills the screen has `fills_screen`.
    """
    blocks = sorted(blocks)
    starts, ends = [block[0] for block in blocks], [block[1] for block in blocks]
    marked = _by_marks(messages) or _by_blocks(messages, blocks)
    marked.sort(key=lambda trial: trial.start_s)
    limits = [trial.start_s for trial in marked[1:]] + [float("inf")]
    trials = []
    for trial, limit in zip(marked, limits, strict=False):
        first = bisect_right(ends, trial.start_s)
        if trial.end_s is not None:
            limit = min(limit, trial.end_s)
        elif bisect_right(ends, limit) > first:
            # A block that runs on past the next mark is the next trial's.
            limit = ends[bisect_right(ends, limit) - 1]
        last = bisect_left(starts, limit) - 1
        if first <= last and limit > trial.start_s:
            span = max(trial.start_s, starts[first]), min(limit, ends[last])
            trials += _describe(trial, *span)
        else:
            unseen = _describe(trial, trial.start_s, trial.start_s)[0]
            trials.append(unseen | {"status": "interrupted"})
    return trials


def _by_marks(messages: list[Message]) -> list[_Marked]:
    for pattern in _STARTS:
        marked: list[_Marked] = []
        for time_s, text in messages:
            if start := pattern.match(text):
                marked.append(_Marked(time_s, start[1].strip()))
            if marked:
                marked[-1].messages.append((time_s, text))
                if marked[-1].end_s is None and _END.match(text):
                    marked[-1].end_s = time_s
        if marked:
            return marked
    return []


def _by_blocks(messages: list[Message], blocks: list[tuple[float, float]]) -> list[_Marked]:
    marked = [_Marked(start, end_s=end) for start, end in blocks]
    starts = [start for start, _ in blocks]
    for message in messages if blocks else ():
        number = bisect_right(starts, message[0]) - 1
        # Between two blocks, variables close the last trial and a picture opens the next.
        if _IMAGE.match(message[1]) and (number < 0 or message[0] > blocks[number][1]):
            number = min(number + 1, len(blocks) - 1)
        if number >= 0:
            marked[number].messages.append(message)
    return marked


def _describe(trial: _Marked, onset_s: float, offset_s: float) -> list[Row]:
    variables = {"trial_id": trial.label} if trial.label else {}
    for _, text in trial.messages:
        if variable := _VARIABLE.match(text):
            variables[variable[1]] = variable[2].strip()
    rows = _showings(trial.messages, onset_s, offset_s) or [
        {"onset_s": onset_s, "offset_s": offset_s}
        | {"stimulus": _mentioned_picture(trial.messages, variables)}
    ]
    if len(rows) == 1 and rows[0]["onset_s"] == onset_s:
        shown = (t for t, text in trial.messages if _SHOWN.match(text) and onset_s < t < offset_s)
        rows[0]["onset_s"] = next(shown, onset_s)
    return [row | {"variables": variables} for row in rows]


def _showings(messages: list[Message], onset_s: float, offset_s: float) -> list[Row]:
    """What the `IMGLOAD` messages show while the tracker records, with its time and place."""
    loads: list[tuple[float, re.Match[str]]] = []
    for time_s, text in sorted(messages, key=lambda message: message[0]):
        if (load := _IMAGE.match(text)) and (not loads or load[2] != loads[-1][1][2]):
            loads.append((time_s, load))
    if not any(time_s < offset_s - 2 * _SAME_MOMENT_S for time_s, _ in loads):
        # Some scripts describe the picture only as the trial ends.
        span = {"onset_s": onset_s, "offset_s": offset_s}
        return [_picture(loads[0][1]) | span] if len(loads) == 1 else []
    timely = [load for load in loads if load[0] < offset_s]
    rows: list[Row] = []
    for number, (time_s, load) in enumerate(timely):
        start_s = max(time_s, onset_s)
        if number and time_s - timely[number - 1][0] < _SAME_MOMENT_S:
            # Several pictures at once: none of them is the stimulus.
            rows[-1] = {"stimulus": "", "onset_s": rows[-1]["onset_s"]}
        else:
            rows.append(_picture(load) | {"onset_s": start_s})
    ends = [row["onset_s"] for row in rows[1:]] + [offset_s]
    rows = [row | {"offset_s": end} for row, end in zip(rows, ends, strict=False)]
    return [row for row in rows[:-1] if row["offset_s"] > row["onset_s"]] + rows[-1:]


def _picture(load: re.Match[str]) -> Row:
    anchor, name, rest = load.groups()
    row: Row = {"stimulus": name}
    numbers = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", rest)]
    if anchor.upper() == "FILL":
        row["fills_screen"] = True
    elif len(numbers) >= 4:
        x, y, width, height = numbers[:4]
        share = 0.5 * (anchor.upper() == "CENTER")
        row |= {"left_px": x - share * width, "top_px": y - share * height}
        row |= {"width_px": width, "height_px": height}
    elif len(numbers) == 2 and anchor.upper() == "TOP_LEFT":
        row |= {"left_px": numbers[0], "top_px": numbers[1]}
    elif len(numbers) == 2:
        row["centre_px"] = tuple(numbers)
    return row


def _mentioned_picture(messages: list[Message], variables: dict[str, str]) -> str:
    """The one picture that the variables name, or failing that the messages; else nothing."""
    values = {name: value.strip("\"'") for name, value in variables.items()}
    files = {name: value for name, value in values.items() if PICTURE.search(value)}
    for names in (
        {value for name, value in files.items() if _STIMULUS_VARIABLE.search(name)},
        set(files.values()),
        {name for _, text in messages for name in _NAMED_PICTURE.findall(text)},
        {value for name, value in values.items() if name.lower() in ("stimulus", "image")},
    ):
        if len(names) == 1:
            return names.pop()
    return ""
