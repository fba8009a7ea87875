"""Numbers as people and spreadsheets write them: either decimal mark, grouped thousands."""

from collections.abc import Callable, Mapping
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Refuse = Callable[[str, int, str], NoReturn]

MISSING = ("", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_MISSING = pa.array(MISSING)
_NUMBER = r"^[+-]?(\d+D?\d*|D\d+|[1-9]\d{0,2}(G\d{3})+(D\d*)?)([eE][+-]?\d{1,3})?$"
# A number with a decimal point, and one with a decimal comma.
_PATTERNS = [
    _NUMBER.replace("D", f"[{mark}]").replace("G", f"[{group} ']") for mark, group in (".,", ",.")
]


def parse_numbers(columns: Mapping[str, pa.Array], refuse: Refuse) -> dict[str, np.ndarray]:
    """Convert one file's trimmed text columns to floats, NaN where a cell is empty or says so.

    "1,234" and "1.234" may be a fraction or a thousand: the other cells of the column decide, or
    else those of the file. `refuse(column, row, problem)` is called for a cell that cannot be read.
    """
    try:
        numbers = {name: _floats(column) for name, column in columns.items()}
        if not any(np.isinf(values).any() for values in numbers.values()):
            return numbers
    except pa.ArrowInvalid:
        pass  # Not plain numbers: the slower reading below accepts them or names the cell.

    columns = {name: _tidy(column) for name, column in columns.items()}
    fits = {
        name: [pc.match_substring_regex(column, pattern) for pattern in _PATTERNS]
        for name, column in columns.items()
    }
    leanings = {
        name: (pc.sum(comma).as_py() or 0) - (pc.sum(point).as_py() or 0)
        for name, (point, comma) in fits.items()
    }
    numbers = {}
    for name, column in columns.items():
        point, comma = fits[name]
        if (row := pc.index(pc.or_(point, comma), False).as_py()) >= 0:
            refuse(name, row, "is not a number. Correct the cell, or empty it if it is missing")
        leaning = leanings[name] or sum(leanings.values())
        doubtful = pc.and_(pc.and_(point, comma), pc.match_substring(column, ","))
        if not leaning and (row := pc.index(doubtful, True).as_py()) >= 0:
            refuse(name, row, "may be a fraction or a thousand. Save it with a decimal point")
        with_comma = comma if leaning > 0 else pc.invert(point)
        plain = pc.if_else(with_comma, _drop(column, "."), _drop(column, ","))
        numbers[name] = _floats(pc.replace_substring(_drop(_drop(plain, " "), "'"), ",", "."))
        if np.isinf(numbers[name]).any():
            refuse(name, int(np.isinf(numbers[name]).argmax()), "is too large. Correct the cell")
    return numbers


def _drop(column: pa.Array, character: str) -> pa.Array:
    return pc.replace_substring(column, character, "")


def _floats(column: pa.Array) -> np.ndarray:
    filled = pc.if_else(pc.equal(column, ""), None, column)
    return pc.cast(filled, pa.float64()).to_numpy(zero_copy_only=False)


def _tidy(column: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(column)).as_py():
        column = pc.replace_substring(pc.utf8_normalize(column, "NFKC"), "\N{MINUS SIGN}", "-")
    return pc.if_else(pc.is_in(pc.ascii_lower(column), _MISSING), None, column)
