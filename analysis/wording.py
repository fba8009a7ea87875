"""Small phrases for messages and reports."""

import math
from collections.abc import Iterable

SIMULATED = "SIMULATED DATA"


def count(number: int, noun: str) -> str:
    """`1 trial`, `2,856 trials`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[object], limit: int = 3) -> str:
    """`a, b, c and 5 more`."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


def number(value: float, form: str, missing: str = "–") -> str:
    """`form` filled with `value`, or `missing` if that is NaN."""
    return missing if math.isnan(value) else form.format(value)
