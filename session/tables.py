"""The one reader of users' delimited files, and the one writer of CSV."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gazerig.session.atomic import atomic_file
from gazerig.session.errors import GazerigError
from gazerig.session.numerals import parse_numbers
from gazerig.session.text import as_utf8, file_pieces

MAX_BYTES = 2 * 2**30
HEAD_BYTES = 2**17
_HEAD_LINES = 300
_TOTAL = re.compile(r"(grand )?totals?:?", re.I)
_FORMULA = r"[=+\-@\t\r](?![\d.]+$)"


def column_key(name: str) -> str:
    """A column's name without case, spacing or punctuation: `X (px)` and `x_px` are `xpx`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def header_candidates(head: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each of a text's first lines, split at each usual separator: (line, separator, cells)."""
    for number, line in enumerate(re.split(r"\r\n?|\n", head)[:_HEAD_LINES]):
        line = line[: csv.field_size_limit()].replace("\0", "")
        for separator in "\t;,|":
            if separator in line or separator == "\t":
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                yield number, separator, cells


def read_table(
    path: str | Path,
    *,
    required: Collection[str],
    aliases: Mapping[str, str] | None = None,
    numeric: Collection[str] = (),
    others: bool = True,
    line_index: bool = False,
) -> pd.DataFrame:
    """Read a delimited text file (or its `.gz`) as users really save it.

    The header is the first line that holds every `required` column; lines above it, empty
    rows and a closing `Total` row are skipped. Tab, semicolon, comma and either decimal mark are
    recognised.

    `aliases` maps other spellings to a column's name, the preferred first: `{"rating": "score"}`.
    Names match without regard to case, spacing or punctuation and come back as given here;
    other columns come back in `lower_snake_case`, or not at all if `others` is false. `numeric`
    columns, which need not be present, are floats with NaN for missing; the rest are trimmed
    text, "" when empty. With `line_index` the index is each row's line number in the file.
    """
    path = Path(path)
    raw = _content(path)
    aliases = aliases or {}
    spellings = {name: [column_key(name)] for name in (*required, *numeric, *aliases.values())}
    for alias, name in aliases.items():
        spellings[name].append(column_key(alias))
    head = raw[:HEAD_BYTES].decode(errors="ignore")
    line, separator, cells = _header(path, head, {name: spellings[name] for name in required})
    places = _places(path, cells, spellings, others)
    table, lines = _cells(path, raw, head, line, separator, len(cells), places)

    def refuse(column: str, row: int, problem: str) -> NoReturn:
        heading, value = cells[places[column]].strip(), table[column][row].as_py()[:40]
        raise GazerigError(f"{path}, line {lines[row]}: {heading} {value!r} {problem}.")

    numbers = parse_numbers({name: table[name] for name in places if name in numeric}, refuse)
    columns = {name: numbers[name] if name in numbers else _text(table[name]) for name in places}
    return pd.DataFrame(columns, index=lines if line_index else None, copy=False)


def as_text(value: Any) -> Any:
    """`value`, with a leading apostrophe if a spreadsheet would run it as a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(_FORMULA, value) else value


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """Write UTF-8 CSV without the index, in one step.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, which
    `read_table` takes off again.
    """
    safe = frame.rename(columns=as_text)
    for name in safe.select_dtypes(["object", "string", "category"]):
        if any(as_text(value) is not value for value in safe[name].unique()):
            safe[name] = safe[name].astype(object).map(as_text)
    with atomic_file(Path(path)) as temporary:
        safe.to_csv(temporary, index=False, encoding="utf-8", lineterminator="\n")


def _content(path: Path) -> bytes:
    pieces = []
    for piece in file_pieces(path, 2**20):
        pieces.append(piece)
        if len(pieces) * 2**20 > MAX_BYTES:
            raise GazerigError(f"{path}: larger than {MAX_BYTES // 2**30} GB. Split the table.")
    raw = b"".join(pieces)
    del pieces
    raw = as_utf8(raw)
    if not raw or raw.isspace():
        raise GazerigError(f"{path}: the file is empty. Save the table again.")
    if b"\0" in raw:
        raise GazerigError(f"{path}: not a text table. Save it as 'CSV UTF-8'.")
    return raw if raw.endswith(b"\n") else raw + b"\n"


def _header(path: Path, head: str, wanted: Mapping[str, list[str]]) -> tuple[int, str, list[str]]:
    def absent(cells: list[str]) -> list[str]:
        keys = {column_key(cell) for cell in cells}
        return [name for name, spellings in wanted.items() if keys.isdisjoint(spellings)]

    def rank(candidate: tuple[int, str, list[str]]) -> tuple[int, int, int]:
        line, _, cells = candidate
        missing, filled = len(absent(cells)), sum(bool(cell.strip()) for cell in cells)
        return (missing, line, -filled) if wanted and not missing else (missing, -filled, line)

    line, separator, cells = min(header_candidates(head), key=rank)
    if missing := absent(cells):
        found = ", ".join(cell.strip() for cell in cells if cell.strip())[:200]
        raise GazerigError(
            f"{path}: no column named {', '.join(missing)} (line {line + 1} has: {found}). "
            f"The header must name {', '.join(wanted)}."
        )
    return line, separator, cells


def _places(
    path: Path, cells: list[str], spellings: Mapping[str, list[str]], others: bool
) -> dict[str, int]:
    """Each column's place in the row, under the name it comes back with."""
    keys = [column_key(cell) for cell in cells]
    names: dict[int, str] = {}
    for name, options in spellings.items():
        if key := next((key for key in options if key in keys), None):
            if keys.count(key) > 1:
                raise GazerigError(f"{path}: two columns are named {name}. Rename or remove one.")
            names[keys.index(key)] = name
    for place, cell in enumerate(cells if others else ()):
        if keys[place] and place not in names:
            name = re.sub(r"[\W_]+", "_", cell.lower()).strip("_")
            if name in names.values():
                raise GazerigError(f"{path}: two columns are named {name}. Rename or remove one.")
            names[place] = name
    return {names[place]: place for place in sorted(names)}


def _cells(
    path: Path,
    raw: bytes,
    head: str,
    header: int,
    separator: str,
    named: int,
    places: Mapping[str, int],
) -> tuple[pa.Table, np.ndarray]:
    """The non-empty rows as trimmed text, and their line numbers."""
    widths = Counter(len(c) for n, s, c in header_candidates(head) if n > header and s == separator)
    width = max(widths.most_common(1)[0][0] if widths else named, max(places.values()) + 1)
    wanted = {**places, **{f"\0{place}": place for place in range(named, width)}}
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    def refuse(line: int) -> NoReturn:
        raise GazerigError(
            f"{path}, line {line}: more cells than the header's {named}. "
            f"Put quotes around values that contain {separator!r}."
        )

    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(raw),
            pyarrow.csv.ReadOptions(
                column_names=[str(place) for place in range(width)],
                skip_rows=header,
                use_threads=False,  # rows have numbers only then
                block_size=2**22,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=[str(place) for place in wanted.values()],
                column_types={str(place): pa.string() for place in wanted.values()},
            ),
        ).rename_columns(list(wanted))
    except pa.ArrowInvalid as error:
        raise GazerigError(f"{path}: not a table ({error}). Save it as 'CSV UTF-8'.") from error

    lines = header + 1 + np.arange(len(table) + len(ragged))
    if ragged:
        rows = []
        for line, text in ragged.items():
            try:
                row = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            except csv.Error as error:
                raise GazerigError(f"{path}, line {line}: {error}. Check its quotes.") from error
            if "".join(row[named:]).strip():
                refuse(line)
            rows.append({name: row[at] if at < len(row) else "" for name, at in wanted.items()})
        order = np.argsort(np.concatenate([np.setdiff1d(lines, list(ragged)), list(ragged)]))
        table = pa.concat_tables([table, pa.Table.from_pylist(rows, table.schema)]).take(order)

    table = pa.table({name: pc.utf8_trim_whitespace(table[name][1:]) for name in wanted})
    filled = {name: pc.not_equal(table[name], "").to_numpy() for name in wanted}
    for name in wanted.keys() - places.keys():
        if filled[name].any():
            refuse(lines[1:][filled[name].argmax()])
    keep = np.logical_or.reduce(list(filled.values()))
    last = np.flatnonzero(keep)[-1:]
    if last.size and _TOTAL.fullmatch(table[0][last[0]].as_py()):
        keep[last] = False
    return (table if keep.all() else table.filter(keep)), lines[1:][keep]


def _text(column: pa.ChunkedArray) -> np.ndarray:
    # Each distinct value is cleaned and stored once: labels repeat down millions of rows.
    coded = column.combine_chunks().dictionary_encode()
    guarded = re.compile(f"^'(?={_FORMULA})")
    values = [guarded.sub("", value) for value in coded.dictionary.to_pylist()]
    return np.array(values, dtype=object)[coded.indices.to_numpy()]
