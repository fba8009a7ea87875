"""The output folder: new files appear together, unchanged ones stay, outdated ones go."""

import filecmp
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from gazerig.analysis.pipeline.manifest import NAME, read_manifest, stamp
from gazerig.analysis.wording import SIMULATED
from gazerig.session.atomic import atomic_file, staged_folder, writable_folder
from gazerig.session.errors import GazerigError
from gazerig.session.tables import write_csv

CACHE = ".cache"


class Outputs:
    """Files on their way into `out`. Names are relative to it, with forward slashes."""

    def __init__(self, out: Path, stage: Path):
        self.manifest: dict[str, Any] = {}
        self._out, self._stage = out, stage
        self._before: dict[str, Any] = read_manifest(out).get("outputs", {})
        self._keys: dict[str, str] = {}

    def keep(self, names: list[str], key: str) -> bool:
        """Keep files from the last run, if they are untouched and were made under `key`."""
        same = all(self._before.get(name) == self._entry(name, key) for name in names)
        if same:
            self._keys |= dict.fromkeys(names, key)
        return same

    def path(self, name: str, key: str = "") -> Path:
        """Where to write the file `name`."""
        self._keys[name] = key
        path = self._stage / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def table(self, name: str, frame: pd.DataFrame, *, simulated: bool) -> None:
        """Write a CSV file, with a `simulated` column so that the mark follows every row."""
        digits = {column: 3 if column.endswith("_px") else 6 for column in frame}
        frame = frame.drop(columns="row", errors="ignore").round(digits)
        write_csv(frame.assign(simulated=simulated), self.path(name))

    def array(self, name: str, values: np.ndarray, key: str, *, simulated: bool) -> None:
        """Write a NumPy file. It has no room for metadata, so the mark follows the last value."""
        with self.path(name, key).open("wb") as file:
            np.save(file, values)
            if simulated:
                file.write(f"\n{SIMULATED}\n".encode())

    def _entry(self, name: str, key: str) -> dict[str, Any]:
        return {"key": key, "stamp": stamp(self._out / name)}

    def _withdraw_unchanged(self) -> None:
        for name in self._keys:
            new, old = self._stage / name, self._out / name
            if new.exists() and old.is_file() and filecmp.cmp(new, old, shallow=False):
                new.unlink()

    def _refuse_replacing_others(self) -> None:
        new = [name for name in self._keys if (self._stage / name).exists()]
        for name in new + [NAME] * (not self._before):
            if name not in self._before and (self._out / name).exists():
                raise GazerigError(
                    f"{self._out / name} is not from an earlier analysis, and would be replaced. "
                    "Choose another folder with --out, or move it."
                )

    def _finish(self) -> None:
        for name in self._before.keys() - self._keys.keys():
            path = (self._out / name).resolve()
            # Only what an earlier run wrote here, and nobody has edited since.
            if path.is_relative_to(self._out) and stamp(path) == self._before[name]["stamp"]:
                path.unlink(missing_ok=True)
                for parent in path.relative_to(self._out).parents[:-1]:
                    if not any((self._out / parent).iterdir()):
                        (self._out / parent).rmdir()
        outputs = {name: self._entry(name, key) for name, key in sorted(self._keys.items())}
        with atomic_file(self._out / NAME) as partial:
            text = json.dumps({**self.manifest, "outputs": outputs}, indent=1)
            partial.write_text(text, encoding="utf-8")


@contextmanager
def open_outputs(out: Path) -> Iterator[Outputs]:
    """Yield an `Outputs`. If the block fails, the results in `out` are as they were."""
    existed = out.exists()
    try:
        with FileLock(writable_folder(out / CACHE) / "lock", timeout=0):
            for leftover in out.glob(".partial-*"):  # From a run that was killed.
                shutil.rmtree(leftover)
            with staged_folder(out) as stage:
                outputs = Outputs(out, stage)
                yield outputs
                outputs._withdraw_unchanged()
                outputs._refuse_replacing_others()
            outputs._finish()
    except Timeout:
        raise GazerigError(f"Another analysis is writing in {out}. Wait for it to end.") from None
    except GazerigError:
        if not existed and out.exists():
            shutil.rmtree(out)
        raise
