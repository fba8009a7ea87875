"""Numbers as people and spreadsheets write them: either decimal mark, grouped thousands."""

from collections.abc import Callable, Mapping
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Refuse = Callable[[str, int, str], NoReturn]

_MISSING = pa.array(["", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none"])
# "1,234" and "1.234" may be a fraction or a thousand, so they do not show a file's decimal mark.
_UNDECIDED = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_NUMBER = r"^[+-]?(\d+D?\d*|D\d+|[1-9]\d{0,2}(G\d{3})+(D\d*)?)([eE][+-]?\d{1,3})?$"
_PATTERNS = {
    mark: _NUMBER.replace("D", f"[{mark}]").replace("G", f"[{group} ']")
    for mark, group in ((".", ","), (",", "."))
}


def parse_numbers(columns: Mapping[str, pa.Array], refuse: Refuse) -> dict[str, np.ndarray]:
    """Convert one file's trimmed text columns to floats, NaN where a cell is empty or says so.

    The file has one decimal mark. `refuse(column, row, problem)` is called for the first cell
    that is not a number under it.
    """
    try:
        numbers = {name: _floats(column) for name, column in columns.items()}
        if not any(np.isinf(values).any() for values in numbers.values()):
            return numbers
    except pa.ArrowInvalid:
        pass  # Not plain numbers: the slower reading below accepts them or names the cell.

    columns = {name: _tidy(column) for name, column in columns.items()}
    mark = _decimal_mark(columns, refuse)
    numbers = {}
    for name, column in columns.items():
        row = pc.index(pc.match_substring_regex(column, _PATTERNS[mark]), False).as_py()
        if row >= 0:
            refuse(name, row, "is not a number. Correct the cell, or empty it if it is missing")
        for group in ("," if mark == "." else ".", " ", "'"):
            column = pc.replace_substring(column, group, "")
        numbers[name] = _floats(pc.replace_substring(column, ",", "."))
        if np.isinf(numbers[name]).any():
            refuse(name, int(np.isinf(numbers[name]).argmax()), "is too large. Correct the cell")
    return numbers


def _floats(column: pa.Array) -> np.ndarray:
    filled = pc.if_else(pc.equal(column, ""), None, column)
    return pc.cast(filled, pa.float64()).to_numpy(zero_copy_only=False)


def _tidy(column: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(column)).as_py():
        column = pc.replace_substring(pc.utf8_normalize(column, "NFKC"), "\N{MINUS SIGN}", "-")
    return pc.if_else(pc.is_in(pc.ascii_lower(column), _MISSING), None, column)


def _decimal_mark(columns: Mapping[str, pa.Array], refuse: Refuse) -> str:
    votes = dict.fromkeys(_PATTERNS, 0)
    undecided = None
    for name, column in columns.items():
        point, comma = (pc.match_substring_regex(column, p) for p in _PATTERNS.values())
        votes["."] += pc.sum(pc.and_not(point, comma)).as_py() or 0
        votes[","] += pc.sum(pc.and_not(comma, point)).as_py() or 0
        if not any(votes.values()) and undecided is None:
            either = pc.match_substring_regex(column, _UNDECIDED)
            row = pc.index(pc.and_(either, pc.match_substring(column, ",")), True).as_py()
            undecided = (name, row) if row >= 0 else None
    if undecided and not any(votes.values()):
        refuse(*undecided, "may be a fraction or a thousand. Save it with a decimal point")
    return "," if votes[","] > votes["."] else "."
