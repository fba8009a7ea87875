"""The sample lines of an EyeLink ASC file."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from gazerig.analysis.importers.source import EYES, Columns
from gazerig.session.errors import GazerigError

_NUMBER = re.compile(rb"[-+]?\d+(?:[.,]\d*)?(?:e[-+]?\d+)?|\.|nan", re.I)
_LOST = np.float32(np.nan).tobytes()
_MISSING = [" " * count + "." for count in range(12)]


class Layout(NamedTuple):
    """What a block's header says about its sample lines."""

    eyes: tuple[str, ...] = ()
    """Empty where there is no header."""
    extras: int = 0
    """Numbers between the pupil and the head target: velocity, resolution, input port."""
    remote: bool = False
    prescaler: float = 1.0


class _BadRowError(ValueError):
    def __init__(self, row: int):
        self.row = row


class SampleReader:
    """Gathers runs of sample lines, and parses many at once: each call of Arrow has a price."""

    def __init__(self, path: Path):
        self.path = path
        self.last_ms = -np.inf
        self.last_line = b""
        self.inferred_eyes: tuple[str, ...] = ()
        self._layout = Layout()
        # Buffers grow in place, where joining pieces at the end would take twice the memory.
        self._times = bytearray()
        self._signals: dict[str, bytearray] = {}
        self._runs: list[tuple[int, memoryview]] = []

    def add(self, lines: memoryview, first_line: int, layout: Layout) -> None:
        if layout != self._layout:
            self.flush()
            self._layout = layout
        self._runs.append((first_line, lines))

    def flush(self) -> None:
        if not self._runs:
            return
        text, layout = b"".join(lines for _, lines in self._runs), self._layout
        if not layout.eyes:
            self.inferred_eyes = self.inferred_eyes or _eyes_in(text[: text.index(b"\n")])
            layout = layout._replace(eyes=self.inferred_eyes)
        try:
            stamps, signals = _parse(text, layout)
        except _BadRowError as error:
            line = text.split(b"\n")[error.row]
            raise damaged_line(self.path, self._line_of(error.row), line) from None
        steps = np.diff(stamps, prepend=self.last_ms)
        if (steps < 0).any():
            raise GazerigError(
                f"{self.path}, line {self._line_of(int((steps < 0).argmax()))}: time runs "
                "backwards. If recordings were joined into this file, import them one by one."
            )
        self.last_ms, self.last_line = stamps[-1], text[text.rfind(b"\n", 0, -1) + 1 :]
        if (late := steps == 0).any():
            # At 2000 Hz each whole millisecond is written twice; a block may begin with its second.
            late[:-2] |= (steps[:-2] > 1) & (steps[1:-1] == 1) & late[2:]
            stamps = stamps + 0.5 * late
        for name in signals.keys() - self._signals.keys():
            self._signals[name] = bytearray(_LOST * (len(self._times) // 8))
        for name, stored in self._signals.items():
            stored += signals[name].tobytes() if name in signals else _LOST * len(stamps)
        self._times += (stamps / 1000).tobytes()
        self._runs = []

    def table(self) -> Columns:
        """Every sample so far; empty if there was none."""
        signals = {name: np.frombuffer(it, np.float32) for name, it in self._signals.items()}
        return {"time_s": np.frombuffer(self._times), **signals} if self._times else {}

    def _line_of(self, row: int) -> int:
        numbers = (range(first, first + bytes(run).count(b"\n")) for first, run in self._runs)
        return next(islice(chain.from_iterable(numbers), row, None))


def damaged_line(path: Path, number: int, line: bytes) -> GazerigError:
    shown = line.strip()[:60].decode(errors="replace")
    return GazerigError(
        f"{path}, line {number}: cannot read {shown!r}. Convert the EDF file again, or delete "
        "that line."
    )


def is_sample(line: bytes) -> bool:
    fields = line.split(maxsplit=4)[:4]
    return len(fields) == 4 and all(map(_NUMBER.fullmatch, fields))


def _eyes_in(line: bytes) -> tuple[str, ...]:
    """For a file with no header: one eye has three flags and two have five."""
    fields = line.split()
    flags = next((field for field in fields if not _NUMBER.fullmatch(field)), None)
    return EYES if (len(flags) == 5 if flags else len(fields) > 6) else EYES[:1]


def _parse(text: bytes, layout: Layout) -> tuple[np.ndarray, Columns]:
    """The stamps in ms, and columns of the samples table, from whole lines of one layout."""
    names = [f"{eye}_{part}" for eye in layout.eyes for part in ("x_px", "y_px", "pupil")]
    first = text[: text.index(b"\n")]
    numbers = [at for at, field in enumerate(first.split()) if _NUMBER.fullmatch(field)]
    # Headers promise the head target's x, y and distance even where the lines lack them.
    remote = layout.remote and len(numbers) >= 1 + len(names) + layout.extras + 3
    places = [*range(1 + len(names)), *numbers[-1:] * remote]
    try:
        stamps, *values = _regular(text, first, places, remote)
    except (pa.ArrowInvalid, pa.ArrowKeyError):
        stamps, *values = np.array(list(_irregular(text, places, remote))).T
    columns = {
        name: column.astype(np.float32, copy=False)
        for name, column in zip([*names, "sticker_distance_mm"], values, strict=False)
    }
    for eye in layout.eyes:
        x, y, pupil = (columns[f"{eye}_{part}"] for part in ("x_px", "y_px", "pupil"))
        # edf2asc's -miss option writes a number of the user's choice for both coordinates.
        lost = np.isnan(x) | np.isnan(y) | ((x == y) & ~(pupil > 0))
        x[lost] = y[lost] = pupil[~(pupil > 0)] = np.nan
        if layout.prescaler != 1:
            x /= layout.prescaler
            y /= layout.prescaler
    if remote:
        columns["sticker_distance_mm"][~(columns["sticker_distance_mm"] > 0)] = np.nan
    if not np.isfinite(stamps).all():
        raise _BadRowError(int(np.isfinite(stamps).argmin()))
    return stamps, columns


def _regular(text: bytes, first: bytes, places: list[int], remote: bool) -> list[np.ndarray]:
    """The usual case: tabs between the fields, and as many on every line."""
    if remote:
        # The distance and the head target's flags share a field.
        flags = first.rstrip().rsplit(None, 1)[-1]
        if b" " + flags in first and not _NUMBER.fullmatch(flags):
            text, first = _cut_flags(text, len(flags)), first[: first.rindex(b" " + flags)]
    if first.split() != [field.strip() for field in first.rstrip().split(b"\t")]:
        raise pa.ArrowInvalid("fields that tabs do not separate")
    types = {f"f{place}": pa.float32() if place else pa.float64() for place in places}
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text),
        pyarrow.csv.ReadOptions(autogenerate_column_names=True, use_threads=len(text) > 2**20),
        pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            include_columns=list(types),
            null_values=_MISSING,
            decimal_point="," if b"," in first else ".",
        ),
    )
    return [np.concatenate([_values(chunk) for chunk in column.chunks]) for column in table.columns]


def _cut_flags(text: bytes, length: int) -> bytes:
    """Put a tab in place of the space before the last `length` characters of each line."""
    characters = np.frombuffer(text, np.uint8).copy()
    ends = np.flatnonzero(characters == ord("\n"))
    spaces = ends - (characters[ends - 1] == ord("\r")) - length - 1
    characters[spaces[characters[spaces.clip(0)] == ord(" ")].clip(0)] = ord("\t")
    return characters.tobytes()


def _values(chunk: pa.Array) -> np.ndarray:
    # Arrow's own to_numpy imports pandas, which takes longer than reading most files.
    valid, data = chunk.buffers()
    values = np.frombuffer(data, f"f{chunk.type.byte_width}", len(chunk))
    if not chunk.null_count:
        return values
    bits = np.unpackbits(np.frombuffer(valid, np.uint8), count=len(chunk), bitorder="little")
    return np.where(bits, values, np.nan)


def _irregular(text: bytes, places: list[int], remote: bool) -> Iterator[list[float]]:
    gaze = places[:-1] if remote else places
    for row, line in enumerate(text.replace(b",", b".").split(b"\n")[:-1]):
        fields = line.split()
        try:
            words = [fields[place] for place in gaze]
            if remote:
                words.append(next(filter(_NUMBER.fullmatch, fields[places[-1] :][:1]), b"."))
            yield [np.nan if word == b"." else float(word) for word in words]
        except (IndexError, ValueError):
            raise _BadRowError(row) from None
