"""Run a job or a command in a fresh process. Times are pairs of wall and CPU seconds."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_REPEAT_S = 4.0
"""A process is started again, up to `_STARTS` times, until this long has gone by."""
_STARTS = 15


class Result(NamedTuple):
    call: np.ndarray
    """The work alone, in a process that has imported what it needs."""
    whole: np.ndarray
    """From the start of the process to its first answer."""
    answer: dict[str, Any]


def run_process(words: list[Any], **variables: str) -> np.ndarray:
    # Users' modules are compiled once, and so are the ones measured here.
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **variables}
    start, before = time.perf_counter(), _children_cpu()
    done = subprocess.run(list(map(str, words)), env=env, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stderr.decode(errors='replace')}")
    return np.array([time.perf_counter() - start, _children_cpu() - before])


def quickest(once: Callable[[], np.ndarray]) -> np.ndarray:
    start, times = time.perf_counter(), [once()]
    while len(times) < _STARTS and time.perf_counter() - start < _REPEAT_S:
        times.append(once())
    return np.min(times, axis=0)


def run_job(python: Path | str, module: str, job: str, source: Path, out: Path) -> Result:
    def once() -> np.ndarray:
        start = time.time()
        run_process([python, Path(__file__).with_name("job.py"), module, job, source, out])
        times = json.loads((out / "times.json").read_bytes())
        return np.array([times["call"], np.subtract(times["answered"], [start, 0])])

    call, whole = quickest(once)
    with np.load(out / "answer.npz") as answer:
        return Result(call, whole, dict(answer))


def run_command(words: list[Any], out: Path, *, fresh: bool = True, **variables: str) -> np.ndarray:
    if fresh:
        shutil.rmtree(out, ignore_errors=True)
    return run_process([gazerig(), *words, "--out", out], **variables)


def gazerig() -> str:
    return shutil.which("gazerig", path=Path(sys.executable).parent) or "gazerig"


def _children_cpu() -> float:
    try:
        import resource
    except ImportError:  # Windows does not count the time of child processes.
        return np.nan
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
