"""Steps whose results are kept under a hash of everything that they depend on."""

import copy
import hashlib
import json
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from gazerig.analysis.pipeline.manifest import code_fingerprint
from gazerig.analysis.pipeline.parallel import Workers
from gazerig.session.atomic import atomic_file
from gazerig.session.errors import GazerigError
from gazerig.session.progress import progress

Record = dict[str, Any]
"""A step's result. Its values are data frames, arrays, bytes, or anything that JSON holds."""


class Job(Protocol):
    """Work on one session or picture. Each step is a method that returns a `Record`."""

    def keys(self) -> dict[str, str]:
        """For each step, the `digest` of what it depends on."""

    def cost(self) -> tuple[int, float]:
        """Rough bytes of memory, and seconds under the GIL, for all the steps."""


def digest(*parts: Any) -> str:
    """A hash of the code's version and of `parts`: arrays of numbers, or JSON values."""
    total = hashlib.sha256(code_fingerprint().encode())
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        data = part.tobytes() if is_array else json.dumps(part, sort_keys=True).encode()
        total.update(len(data).to_bytes(8, "little") + data)
    return total.hexdigest()[:32]


class Cache:
    """Records as NumPy archives in `folder`: no pickles, as results get passed around.

    With no folder nothing is kept.
    """

    def __init__(self, folder: Path | None = None):
        self.folder = folder
        self.computed: Counter[str] = Counter()
        self.reused: Counter[str] = Counter()
        self._wanted: set[str] = set()

    def run(
        self, jobs: Sequence[Job], workers: Workers, label: str
    ) -> Iterator[dict[str, Record] | GazerigError]:
        """For each job in order, its records by step, or the error that stopped it.

        A step whose name starts with `write_` is never kept: its record is too large to hold twice.
        """
        names = [{step: f"{step}-{key}.npz" for step, key in job.keys().items()} for job in jobs]
        kept = [{step: self._load(name) for step, name in steps.items()} for steps in names]
        todo = [[step for step, record in steps.items() if record is None] for steps in kept]
        tasks = [(job, steps) for job, steps in zip(jobs, todo, strict=True) if steps]
        costs = [job.cost() for job, _ in tasks]
        fresh = workers.map(
            run_steps,
            tasks,
            task_bytes=max((size for size, _ in costs), default=1),
            total_s=sum(seconds for _, seconds in costs),
        )
        for place in progress(range(len(jobs)), label):
            made = next(fresh) if todo[place] else {}
            if isinstance(made, GazerigError):
                yield made
                continue
            for step, record in made.items():
                if not step.startswith("write_"):
                    self._store(names[place][step], record)
            self.computed.update(list(made))
            self.reused.update(kept[place].keys() - made.keys())
            yield {
                step: record for step, record in kept[place].items() if record is not None
            } | made
        next(fresh, None)  # Lets the workers go.

    def prune(self) -> None:
        """Delete the records that this run had no use for."""
        for file in self.folder.glob("*.npz") if self.folder else ():
            if file.name not in self._wanted:
                file.unlink()

    def _load(self, name: str) -> Record | None:
        self._wanted.add(name)
        if self.folder is None:
            return None
        try:
            with (self.folder / name).open("rb") as file, np.load(file) as archive:
                record = json.loads(archive["json"].tobytes())
                for key in set(archive) - {"json"}:
                    kind, _, field = key.partition(":")
                    record[field] = _READERS[kind](archive[key])
                return record
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None  # Absent or damaged: the step runs again.

    def _store(self, name: str, record: Record) -> None:
        if self.folder is None:
            return
        arrays: dict[str, Any] = {}
        plain = {}
        for field, value in record.items():
            if isinstance(value, pd.DataFrame):
                columns = [value[key].to_numpy() for key in value]
                columns = [it.astype(str) if it.dtype == object else it for it in columns]
                kinds = [(key, it.dtype) for key, it in zip(value, columns, strict=True)]
                arrays[f"frame:{field}"] = np.rec.fromarrays(columns, np.dtype(kinds))
            elif isinstance(value, np.ndarray):
                arrays[f"array:{field}"] = value
            elif isinstance(value, bytes):
                arrays[f"bytes:{field}"] = np.frombuffer(value, np.uint8)
            else:
                plain[field] = value
        self.folder.mkdir(exist_ok=True)
        with atomic_file(self.folder / name) as partial, partial.open("wb") as file:
            np.savez(file, json=np.frombuffer(json.dumps(plain).encode(), np.uint8), **arrays)


def run_steps(job: Job, steps: list[str]) -> dict[str, Record] | GazerigError:
    """The task that a worker runs."""
    # A copy, so that what the steps load and share is freed when the task ends.
    job = copy.copy(job)
    try:
        return {step: getattr(job, step)() for step in steps}
    except GazerigError as error:
        return GazerigError(str(error))


_READERS: dict[str, Any] = {"frame": pd.DataFrame, "array": np.asarray, "bytes": np.ndarray.tobytes}
