"""The sample lines of an EyeLink ASC file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from gazerig.analysis.importers.source import EYES, Columns

_NUMBER = re.compile(rb"[-+]?\d+(?:[.,]\d*)?(?:e[-+]?\d+)?|\.|nan", re.I)
_MISSING = [" " * count + "." for count in range(12)]


class BadSampleError(ValueError):
    """Line `row` of the text, from 0, is not a sample."""

    def __init__(self, row: int):
        self.row = row


@dataclass
class Layout:
    """What a block's header says about its sample lines."""

    eyes: tuple[str, ...] = ()
    """Empty where there is no header."""
    extras: int = 0
    """Numbers between the pupil and the head target: velocity, resolution, input port."""
    remote: bool = False
    prescaler: float = 1.0
    rate_hz: float | None = None


def is_sample(line: bytes) -> bool:
    fields = line.split(maxsplit=4)[:4]
    return len(fields) == 4 and all(map(_NUMBER.fullmatch, fields))


def eyes_in(line: bytes) -> tuple[str, ...]:
    """For a file with no header: one eye has three flags and two have five."""
    fields = line.split()
    flags = next((field for field in fields if not _NUMBER.fullmatch(field)), None)
    return EYES if (len(flags) == 5 if flags else len(fields) > 6) else EYES[:1]


def parse_samples(text: bytes, layout: Layout) -> Columns:
    """Columns of the samples table from whole lines that all have this layout."""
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
        raise BadSampleError(int(np.isfinite(stamps).argmin()))
    return {"time_s": stamps, **columns}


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
    for row, line in enumerate(text.replace(b",", b".").splitlines()):
        fields = line.split()
        if remote and (len(fields) <= places[-1] or not _NUMBER.fullmatch(fields[places[-1]])):
            fields += [b"."] * places[-1]
            fields[places[-1]] = b"."
            if len(line.split()) < len(places) - 1:
                raise BadSampleError(row)
        try:
            yield [np.nan if fields[at] == b"." else float(fields[at]) for at in places]
        except (IndexError, ValueError):
            raise BadSampleError(row) from None
