"""A session as part of a BIDS 1.11 dataset: eye tracking in `beh/`, one file for each eye."""

import gzip
import json
import re
import shutil
import unicodedata
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gazerig.analysis.export import bids_sidecars as sidecars
from gazerig.analysis.export.regular_rows import regular_rows
from gazerig.session.checksums import file_hash
from gazerig.session.errors import GazerigError
from gazerig.session.recording import Recording
from gazerig.session.tables import as_text

LONGEST_FILLED_GAP_S = 300.0
"""BIDS wants regular sampling: a shorter gap is filled with n/a, a longer one starts a run."""
_BLOCK_ROWS = 2**18


def export_name(recording: Recording) -> str:
    return f"sub-{_label(recording.participant)}_task-{_label(recording.protocol)}"


def write_session(recording: Recording, stage: Path, dataset: Path, stimuli: Path | None) -> None:
    """Write to `stage` the files that add this session to `dataset`, which may not exist yet."""
    if len(recording.samples) < 2:
        raise GazerigError(
            f"{recording.path} has no gaze samples, which BIDS eye tracking requires. "
            "Export its fixations as csv or parquet."
        )
    name = export_name(recording)
    subject = name.partition("_")[0]
    _check_dataset(recording, dataset, dataset / subject / "beh", name)
    _write_dataset_files(recording, subject, stage, dataset)
    folder = stage / subject / "beh"
    folder.mkdir(parents=True)
    trials = recording.trials.dropna(subset="onset_s")
    if stimuli:
        trials = trials.assign(stim_file=trials["stimulus"])
        _copy_pictures(recording, stimuli, stage / "stimuli")

    time = recording.samples["time_s"].to_numpy()
    edges = [0, *np.flatnonzero(np.diff(time) > LONGEST_FILLED_GAP_S) + 1, len(time)]
    # What happened in a pause belongs to the nearer run.
    bounds = [-np.inf, *((time[at - 1] + time[at]) / 2 for at in edges[1:-1]), np.inf]
    for run, ((start, stop), span) in enumerate(
        zip(pairwise(edges), pairwise(bounds), strict=True)
    ):
        stem = f"{name}_run-{run + 1}" if len(edges) > 2 else name
        events = _trial_events(recording, trials[trials["onset_s"].between(*span)], time[start])
        _write_tsv(events.map(as_text), folder / f"{stem}_events.tsv", header=True)
        _write_json(sidecars.events(recording, events.columns), folder / f"{stem}_events.json")
        rate_hz, rows = regular_rows(time[start:stop], recording.sample_rate_hz)
        for number, eye in enumerate(_eyes(recording), 1):
            base = f"{stem}_recording-eye{number}_physio"
            _write_gaze(recording.samples.iloc[start:stop], rows, eye, folder / f"{base}.tsv.gz")
            _write_json(sidecars.physio(recording, eye, rate_hz), folder / f"{base}.json")
            logged = _tracker_events(recording, eye)
            if len(logged := logged[logged["onset"].between(*span)]):
                _write_tsv(logged, folder / f"{base}events.tsv.gz", header=False)
                _write_json(sidecars.physio_events(recording), folder / f"{base}events.json")


def _label(text: str) -> str:
    """BIDS labels are ASCII letters and digits."""
    plain = unicodedata.normalize("NFKD", text)
    kept = (c if c.isascii() else f"u{ord(c):x}" for c in plain if c.isalnum())
    return "".join(kept) or "x"


def _eyes(recording: Recording) -> list[str]:
    seen = [eye for eye in ("left", "right") if recording.samples[f"{eye}_x_px"].notna().any()]
    return seen or ["left"]


def _check_dataset(recording: Recording, dataset: Path, folder: Path, name: str) -> None:
    """Refuse to replace another session's files, or to put simulated and real data together."""

    def stored(path: Path, key: str, default: Any) -> Any:
        try:
            return json.loads(path.read_text(encoding="utf-8-sig")).get(key, default)
        except ValueError as error:
            raise GazerigError(f"{path} is not valid JSON ({error}). Correct it.") from error

    description = dataset / "dataset_description.json"
    if description.exists() and stored(description, "Simulated", False) != recording.simulated:
        raise GazerigError(
            f"{recording.path} is {'simulated' if recording.simulated else 'real'}, and the "
            f"dataset in {dataset} is not. Export it to another folder."
        )
    for sidecar in folder.glob(f"{name}_*_physio.json"):
        if stored(sidecar, "SessionID", None) != recording.attrs["session_id"]:
            raise GazerigError(
                f"{dataset} holds another recording as {name}, so {recording.path} would replace "
                "it. Export it to another folder."
            )


def _write_dataset_files(recording: Recording, subject: str, stage: Path, dataset: Path) -> None:
    """Users add to these by hand, so what they hold already is kept."""
    if not (dataset / "dataset_description.json").exists():
        _write_json(sidecars.dataset(recording), stage / "dataset_description.json")
    if not any(dataset.glob("README*")):
        (stage / "README").write_text(sidecars.readme(recording), encoding="utf-8")
    listing = dataset / "participants.tsv"
    lines = listing.read_bytes().splitlines() if listing.exists() else []
    header, *rows = [line for line in lines if line.strip()] or [b"participant_id"]
    if subject.encode() not in (row.split(b"\t")[0] for row in rows):
        rows.append(subject.encode() + b"\tn/a" * header.count(b"\t"))
        (stage / listing.name).write_bytes(b"\n".join([header, *sorted(rows), b""]))


def _copy_pictures(recording: Recording, stimuli: Path, out: Path) -> None:
    shown = recording.trials[["stimulus", "stimulus_sha256"]].drop_duplicates()
    for name, sha256 in shown[shown["stimulus"] != ""].to_numpy():
        source, target = stimuli / name, out / name
        if not (source.is_file() and target.resolve().is_relative_to(out.resolve())):
            raise GazerigError(f"{recording.path} showed {name}, which is not in {stimuli}.")
        if sha256 and file_hash(source) != sha256:
            raise GazerigError(f"{source} has changed since {recording.path}. Restore it.")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _trial_events(recording: Recording, trials: pd.DataFrame, zero_s: float) -> pd.DataFrame:
    trials = trials.sort_values("onset_s", kind="stable")
    events = trials.assign(
        onset=(trials["onset_s"] - zero_s).round(6),
        duration=(trials["offset_s"] - trials["onset_s"]).round(6),
        trial_type=np.where(trials["practice"], "practice", "main"),
        response_time=trials["response_time_s"],
    )
    given = [name for name in sidecars.EVENT_COLUMNS if name in events]
    events = events[["onset", "duration", *given]].mask(lambda frame: frame == "")
    return events[
        [name for name in events if name in ("onset", "duration") or events[name].count()]
    ]


def _tracker_events(recording: Recording, eye: str) -> pd.DataFrame:
    own = recording.events[recording.events["eye"].isin([eye, "both"])]
    messages = recording.messages
    table = pd.DataFrame(
        {
            "onset": np.append(own["onset_s"], messages["time_s"]).round(6),
            "duration": np.append(own["offset_s"] - own["onset_s"], np.zeros(len(messages))).round(
                6
            ),
            "trial_type": [*own["kind"], *[None] * len(messages)],
            "message": [*[None] * len(own), *(text or None for text in messages["text"])],
        }
    )
    return table.sort_values("onset", kind="stable")


def _write_gaze(samples: pd.DataFrame, rows: np.ndarray, eye: str, path: Path) -> None:
    time = samples["time_s"].to_numpy()
    signals = [samples[f"{eye}_{name}"].to_numpy() for name in ("x_px", "y_px", "pupil")]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with path.open("wb") as raw, gzip.GzipFile("", "wb", 1, raw, mtime=0) as file:
        # Blocks overlap by one sample, so that no gap falls between two of them.
        for start in range(0, max(len(time) - 1, 1), _BLOCK_ROWS):
            part = slice(start, start + _BLOCK_ROWS + 1)
            places = rows[part] - rows[start]
            columns = [np.interp(np.arange(places[-1] + 1), places, time[part]).round(6)]
            for signal in signals:
                columns.append(np.full(places[-1] + 1, np.nan, np.float32))
                columns[-1][places] = signal[part]
            texts = [pc.cast(pa.array(it, from_pandas=True), pa.string()) for it in columns]
            table = pa.table([text.fill_null("n/a") for text in texts], sidecars.GAZE_COLUMNS)
            pyarrow.csv.write_csv(table[1:] if start else table, file, options)


def _write_tsv(frame: pd.DataFrame, path: Path, *, header: bool) -> None:
    flat = frame.map(
        lambda cell: re.sub(r"[\t\r\n]+", " ", cell) if isinstance(cell, str) else cell
    )
    text = flat.to_csv(sep="\t", na_rep="n/a", index=False, header=header, lineterminator="\n")
    raw = text.encode()
    path.write_bytes(gzip.compress(raw, mtime=0) if path.suffix == ".gz" else raw)


def _write_json(content: dict[str, Any], path: Path) -> None:
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(f"{text}\n", encoding="utf-8")
