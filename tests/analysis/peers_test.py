"""The speed benchmark's jobs still run, and agree with those peers that the tests have."""

import importlib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest


class Untimed:
    untimed = nullcontext

    def __call__(self, work):
        return work()


@pytest.mark.filterwarnings("ignore::UserWarning:pymovements")
@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("asc", "asc_pymovements"),
        ("dispersion", "dispersion_pymovements"),
        ("velocity", "velocity_pymovements"),
        ("map", "map_scipy"),
    ],
)
def test_the_answers_agree(shared_data, tmp_path, monkeypatch, name, peer):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks" / "speed")
    rows, ours, theirs = map(importlib.import_module, ("rows", "our_jobs", "peer_jobs"))
    row = rows.ROWS[name]
    source = tmp_path / f"input{row.suffix}"
    next(iter(row.cases.values()))(shared_data, source)
    answers = [job(source, Untimed()) for job in (getattr(ours, row.job), getattr(theirs, peer))]
    agreed, how = row.agree(*({key: np.asarray(it[key]) for key in it} for it in answers))
    assert agreed, how
