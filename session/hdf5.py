"""Read and write session files."""

import io
import json
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from gazerig.session.atomic import atomic_file, writable_folder
from gazerig.session.checksums import write_checksum
from gazerig.session.errors import GazerigError
from gazerig.session.recording import Recording
from gazerig.session.schema import FORMAT_VERSION, JSON_ATTRS, TABLES

CHUNK_ROWS = 1 << 15
# Only the filters built into HDF5, so that MATLAB and R read the file as it is.
_FILTERS = {"compression": "gzip", "compression_opts": 1, "shuffle": True, "fletcher32": True}


def load_session(path: Path | str, *, tables: Collection[str] | None = None) -> Recording:
    """Read a session: trials, samples, events and the rest, as data frames.

    `tables` limits the reading to those named. A session whose process died is recovered from
    its journal first.
    """
    from gazerig.session.recovery import recover

    recover(Path(path))
    return read_session(Path(path), tables=tables)


def save_session(recording: Recording, path: Path | str) -> Path:
    """Write `recording` as a new session file, with its checksum beside it."""
    path = Path(path)
    if path.exists():
        raise GazerigError(f"{path} exists, and a session is never overwritten. Use another name.")
    writable_folder(path.parent)
    write_session(path, recording, [recording.samples])
    return path


def read_session(
    path: Path, *, tables: Collection[str] | None = None, skip: Collection[str] = ()
) -> Recording:
    """Read the file as it stands, whether or not a journal lies beside it.

    The columns in `skip` are not read, and hold NaN that takes no memory and cannot be changed.
    """
    with _opened(path) as file:
        attrs = {name: _python_value(name, value) for name, value in file.attrs.items()}
        names = TABLES if tables is None else tables
        return Recording(attrs, path=path, **{it: _read_table(file[it], skip) for it in names})


def sample_blocks(path: Path) -> Iterator[Mapping[str, Any]]:
    """The samples of a file, a bounded number at a time."""
    with _opened(path) as file:
        group, step = file["samples"], 8 * CHUNK_ROWS
        for start in range(0, len(group["time_s"]), step):
            yield {name: column[start : start + step] for name, column in group.items()}


def sample_count(path: Path) -> int:
    with _opened(path) as file:
        return len(file["samples/time_s"])


def last_sample_time(path: Path) -> float:
    with _opened(path) as file:
        times = file["samples/time_s"]
        return float(times[-1]) if len(times) else np.nan


def write_session(
    path: Path, recording: Recording, samples: Iterable[Any], *, durable: bool = True
) -> None:
    """Put `recording` at `path` atomically, taking the samples block by block from `samples`."""
    attrs = {"session_id": uuid.uuid4().hex, "pupil_units": "unknown", **recording.attrs}
    with atomic_file(path, durable=durable) as partial, _created(partial) as file:
        for name, value in {**attrs, "format_version": FORMAT_VERSION}.items():
            text = json.dumps(value, ensure_ascii=False) if name in JSON_ATTRS else value
            file.attrs[name] = _storable(text) if isinstance(text, str) else text
        for name, columns in TABLES.items():
            group = file.create_group(name, track_order=True)
            if name == "samples":
                _write_samples(group, samples)
            else:
                _write_table(group, name, getattr(recording, name))
            for key, column in columns.items():
                group[key].attrs["units"] = attrs.get(column.units, column.units)
    write_checksum(path, durable=durable)


class _Sink(io.FileIO):
    """Keeps a failed write from HDF5, which would crash the process as it closes the file."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        view, done = memoryview(data).cast("B"), 0
        try:
            while done < len(view) and not self.error:
                done += super().write(view[done:])
        except OSError as error:
            self.error = error
        return len(view)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return 0


@contextmanager
def _created(path: Path) -> Iterator[h5py.File]:
    with _Sink(path, "w+") as sink:
        try:
            with h5py.File(sink, "w") as file:
                yield file
        finally:
            if sink.error:
                raise sink.error


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    if not path.is_file():
        raise GazerigError(f"There is no session file {path}. Check the path.")
    try:
        # A finished file is never written again, and network shares often refuse HDF5's locks.
        with h5py.File(path, "r", locking=False) as file:
            version = file.attrs.get("format_version")
            if version is None:
                raise GazerigError(f"{path} is not a gazerig session. Try `gazerig import`.")
            if version > FORMAT_VERSION:
                raise GazerigError(f"{path} has the newer format {version}. Upgrade gazerig.")
            yield file
    except (OSError, KeyError, RuntimeError) as error:
        raise GazerigError(
            f"{path} is damaged or is not a session file ({error}). Restore it from a backup."
        ) from error


def _python_value(name: str, value: Any) -> Any:
    if name in JSON_ATTRS:
        return json.loads(value)
    return value.item() if isinstance(value, np.generic) else value


def _read_table(group: h5py.Group, skip: Collection[str]) -> dict[str, np.ndarray]:
    # A session has over a hundred short columns, and h5py's objects cost more than reading them.
    columns = {}
    for name in group:
        column = h5py.h5d.open(group.id, name.encode())
        shape, dtype = column.shape, column.dtype
        if name in skip:
            columns[name] = np.broadcast_to(np.array(np.nan, dtype), shape)
            continue
        values = np.empty(shape, dtype)
        column.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
        if dtype.kind == "O":
            values = np.array([text.decode() for text in values.tolist()], object)
        columns[name] = values
    return columns


def _storable(text: str) -> str:
    # HDF5 strings end at a NUL and hold valid UTF-8 only.
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\0")


def _write_table(group: h5py.Group, name: str, frame: pd.DataFrame) -> None:
    for key, column in TABLES[name].items():
        if column.dtype == "str":
            text = np.array([_storable(str(value)) for value in frame[key]], object)
            group.create_dataset(key, data=text, dtype=h5py.string_dtype())
        else:
            filters = _FILTERS if len(frame) > 1000 else {}
            group.create_dataset(key, data=frame[key].to_numpy(column.dtype), **filters)


def _write_samples(group: h5py.Group, blocks: Iterable[Any]) -> None:
    datasets = {
        key: group.create_dataset(
            key, (0,), column.dtype, maxshape=(None,), chunks=(CHUNK_ROWS,), **_FILTERS
        )
        for key, column in TABLES["samples"].items()
    }
    stored = 0
    for block in blocks:
        count = len(block["time_s"])
        for key, dataset in datasets.items():
            dataset.resize((stored + count,))
            dataset[stored:] = np.ascontiguousarray(block[key])
        stored += count
