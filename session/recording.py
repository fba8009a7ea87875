"""A session in memory."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazerig.session.geometry import Screen
from gazerig.session.schema import TABLES


def screen_attrs(screen: Screen) -> dict[str, Any]:
    """The root attributes that describe `screen`."""
    return {f"screen_{name}": value for name, value in vars(screen).items()}


def conform(name: str, rows: Any = None) -> pd.DataFrame:
    """`rows` (anything that makes a data frame) with all the columns and types of table `name`."""
    given = _as_columns(rows)
    if unknown := set(given) - set(TABLES[name]):
        raise ValueError(f"Table {name} has no column {sorted(unknown)}")
    length = max(map(len, given.values()), default=0)
    columns: dict[str, Any] = {}
    for key, column in TABLES[name].items():
        dtype = object if column.dtype == "str" else np.dtype(column.dtype)
        if (values := given.get(key)) is None:
            columns[key] = np.full(length, column.missing, dtype)
        elif column.dtype.startswith("float"):
            columns[key] = values.astype(dtype, copy=False)
        else:
            columns[key] = np.where(pd.isna(values), column.missing, values).astype(dtype)
    return pd.DataFrame(columns, copy=False)


def _as_columns(rows: Any) -> dict[Any, np.ndarray]:
    # A data frame on the way would copy the samples, and take most of a small table's time.
    if isinstance(rows, dict) and all(isinstance(it, np.ndarray) for it in rows.values()):
        return rows
    if isinstance(rows, list) and all(isinstance(it, dict) for it in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return {key: np.fromiter((row.get(key, np.nan) for row in rows), object) for key in keys}
    return {key: values.to_numpy() for key, values in pd.DataFrame(rows).items()}


class Recording:
    """One session: its root attributes, and each table as a data frame of that name.

    `attrs` holds at least participant, protocol, simulated, complete, sample_rate_hz and
    `screen_attrs(screen)`. Tables and columns that are left out are empty or missing.
    """

    samples: pd.DataFrame
    plan: pd.DataFrame
    trials: pd.DataFrame
    variables: pd.DataFrame
    events: pd.DataFrame
    calibrations: pd.DataFrame
    validations: pd.DataFrame
    validation_points: pd.DataFrame
    fixation_checks: pd.DataFrame
    clock: pd.DataFrame
    gaps: pd.DataFrame
    messages: pd.DataFrame
    notes: pd.DataFrame
    runs: pd.DataFrame

    def __init__(self, attrs: Mapping[str, Any], *, path: Path | None = None, **tables: Any):
        self.attrs = dict(attrs)
        self.path = path
        for name, rows in tables.items():
            setattr(self, name, conform(name, rows))

    def __getattr__(self, name: str) -> pd.DataFrame:
        # Absent tables are made on demand: building a dozen empty frames is most of a small load.
        if name not in TABLES:
            raise AttributeError(name)
        return vars(self).setdefault(name, conform(name))

    @property
    def screen(self) -> Screen:
        return Screen(*(self.attrs[f"screen_{field.name}"] for field in fields(Screen)))

    @property
    def participant(self) -> str:
        return str(self.attrs["participant"])

    @property
    def protocol(self) -> str:
        return str(self.attrs["protocol"])

    @property
    def simulated(self) -> bool:
        return bool(self.attrs["simulated"])

    @property
    def complete(self) -> bool:
        return bool(self.attrs["complete"])

    @property
    def sample_rate_hz(self) -> float:
        return float(self.attrs["sample_rate_hz"])

    def __repr__(self) -> str:
        marks = ", simulated" * self.simulated + ", unfinished" * (not self.complete)
        return (
            f"<Recording {self.participant} {self.protocol}: {len(self.trials)} trials, "
            f"{len(self.samples)} samples at {self.sample_rate_hz:g} Hz{marks}>"
        )
