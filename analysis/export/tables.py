"""A session as a folder of CSV or Parquet tables."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from pathvalidate import sanitize_filename

from gazerig.session.recording import Recording
from gazerig.session.schema import TABLES
from gazerig.session.tables import as_text, write_csv


def export_name(recording: Recording) -> str:
    return sanitize_filename(f"{recording.participant}_{recording.protocol}", "_")


def write_session(recording: Recording, out: Path, format: str) -> None:
    """Write each table that has rows, and `session.json`, to the session's folder in `out`."""
    folder = out / export_name(recording)
    folder.mkdir()
    attrs = {
        name: None if isinstance(value, float) and np.isnan(value) else value
        for name, value in recording.attrs.items()
    }
    units: dict[str, dict[str, str | None]] = {}
    for name, columns in TABLES.items():
        frame = getattr(recording, name)
        if frame.empty:
            continue
        units[name] = {key: attrs.get(it.units, it.units) for key, it in columns.items()}
        path = folder / f"{name}.{format}"
        marks = {"participant": recording.participant, "simulated": recording.simulated}
        if format == "parquet":
            table = _samples(recording, str) if name == "samples" else _arrow(frame.assign(**marks))
            about = json.dumps({"attrs": attrs, "units": units[name]})
            pyarrow.parquet.write_table(table.replace_schema_metadata({"gazerig": about}), path)
        elif name == "samples":
            # Arrow writes numbers many times faster than pandas does.
            options = pyarrow.csv.WriteOptions(batch_size=2**16)
            pyarrow.csv.write_csv(_samples(recording, as_text), path, options)
        else:
            write_csv(frame.assign(**marks), path)
    text = json.dumps({"attrs": attrs, "units": units}, indent=2, ensure_ascii=False)
    (folder / "session.json").write_text(text, encoding="utf-8")


def _arrow(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame, preserve_index=False)


def _samples(recording: Recording, text: Callable[[str], Any]) -> pa.Table:
    """The samples, each with the trial whose picture was on the screen, if any."""
    table, trials = _arrow(recording.samples), recording.trials
    time = recording.samples["time_s"].to_numpy()
    row = np.full(len(time), -1, np.int32)
    for number, span in enumerate(trials[["onset_s", "offset_s"]].to_numpy()):
        if np.isfinite(span).all():
            row[slice(*np.searchsorted(time, span))] = number
    shown, everywhere = pa.array(row, mask=row < 0), pa.array(np.zeros(len(time), np.int8))
    codes, names = pd.factorize(trials["stimulus"])
    added = {
        "trial": pa.array(trials["trial"]).take(shown),
        "attempt": pa.array(trials["attempt"]).take(shown),
        "stimulus": pa.DictionaryArray.from_arrays(
            pa.array(codes, pa.int32()).take(shown), pa.array(list(map(text, names)), pa.string())
        ),
        "participant": pa.DictionaryArray.from_arrays(everywhere, [text(recording.participant)]),
        "simulated": pa.repeat(recording.simulated, len(time)),
    }
    for name, column in added.items():
        table = table.append_column(name, column)
    return table
