"""Time one job in a process of its own. It runs in gazerig's environment and in the peers'.

    python job.py MODULE FUNCTION INPUT OUT

The function imports what it needs, gives its work to the timer, and returns its answer as arrays.
"""

import importlib
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

REPEAT_S = 0.5
"""Calls are repeated for this long, and the quickest counts."""
ONCE_S = 3.0
"""A first call that takes longer is not repeated."""


def _cpu() -> float:
    """Of this process, and of the workers that it has started and seen end."""
    return time.process_time() + sum(os.times()[2:4])


def _now() -> np.ndarray:
    return np.array([time.perf_counter(), _cpu()])


class Timer:
    """Times are pairs of wall and CPU seconds."""

    def __init__(self, out: Path):
        self.out = out / "written"
        self.times: dict[str, list[float]] = {}
        self._untimed = np.zeros(2)

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """For putting the input into the form that a library wants."""
        start = _now()
        yield
        self._untimed += _now() - start

    def __call__(self, work: Callable[[], Any]) -> Any:
        """Run `work`, with `out` emptied before each call, and return its result."""
        result, first = self._once(work)
        self.times["answered"] = list([time.time(), _cpu()] - self._untimed)
        calls = [first]
        while first[1] < ONCE_S and sum(call[0] for call in calls[1:]) < REPEAT_S:
            calls.append(self._once(work)[1])
        self.times["call"] = list(np.min(calls, axis=0))
        return result

    def _once(self, work: Callable[[], Any]) -> tuple[Any, np.ndarray]:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir(parents=True)
        start = _now()
        return work(), _now() - start


if __name__ == "__main__":
    module, function, source, out = sys.argv[1:]
    timer = Timer(Path(out))
    answer = getattr(importlib.import_module(module), function)(Path(source), timer)
    np.savez(Path(out, "answer.npz"), **answer)
    Path(out, "times.json").write_text(json.dumps(timer.times), encoding="utf-8")
