"""Gather a journal's rows into tables, after those of earlier runs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from gazerig.session.recording import Recording, conform
from gazerig.session.schema import KEYS, TABLES

ROW_TABLES = [name for name in TABLES if name != "samples"]
# As dictionaries, two hours of a tracker's events would take hundreds of megabytes.
_ROWS_PER_FRAME = 4096


class Rows:
    """Everything in a journal but its samples."""

    def __init__(self, rows: Iterable[tuple[str, dict[str, Any]]]):
        self.attrs: dict[str, Any] = {}
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._frames: dict[str, list[pd.DataFrame]] = defaultdict(list)
        for table, row in rows:
            if table == "attrs":
                self.attrs |= row
                continue
            self._rows[table].append(row)
            if table not in KEYS and len(self._rows[table]) == _ROWS_PER_FRAME:
                self._frames[table].append(conform(table, self._rows.pop(table)))

    @property
    def run_id(self) -> str | None:
        return next((row["run_id"] for row in self._rows["runs"]), None)

    def after(self, earlier: Recording | None) -> Recording:
        """The session so far, without samples."""
        tables: dict[str, Any] = {}
        for name in ROW_TABLES:
            before = [getattr(earlier, name)] if earlier else []
            if name in KEYS:
                latest: dict[tuple[Any, ...], dict[str, Any]] = defaultdict(dict)
                for row in (before[0].to_dict("records") if before else []) + self._rows[name]:
                    latest[tuple(row[column] for column in KEYS[name])] |= row
                tables[name] = [
                    latest[key] for key in (sorted(latest) if name == "plan" else latest)
                ]
            else:
                parts = [*before, *self._frames[name], conform(name, self._rows[name])]
                tables[name] = pd.concat(parts, ignore_index=True)
        return Recording((earlier.attrs if earlier else {}) | self.attrs, **tables)
