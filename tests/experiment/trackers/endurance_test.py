"""The first minutes of the benchmark's hour. clock_map_test.py has the clock's whole hour."""

import runpy
from pathlib import Path

import pytest

from gazerig.experiment.recorder import Recorder

BENCHMARK = Path(__file__).parents[3] / "benchmarks" / "tracker_endurance.py"


@pytest.fixture
def endure(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return lambda kind, minutes: runpy.run_path(str(BENCHMARK))["endure"](kind, minutes, tmp_path)


@pytest.mark.parametrize(
    ("kind", "rate_hz", "minutes"), [("sim-eyelink", 2000, 2), ("sim-tobii", 120, 3)]
)
def test_no_sample_is_lost_repeated_or_reordered_through_stalls(endure, kind, rate_hz, minutes):
    sent, *faults, clock_error_ms = endure(kind, minutes)
    assert sent >= minutes * 60 * rate_hz and not any(faults)
    assert clock_error_ms < 0.5


def test_the_benchmark_sees_a_sample_that_goes_missing(endure, monkeypatch):
    keep = Recorder.keep

    def leaky(recorder, batch):
        batch.samples = batch.samples[1:] if len(batch.samples) > 100 else batch.samples
        keep(recorder, batch)

    monkeypatch.setattr(Recorder, "keep", leaky)
    figures = endure("sim-tobii", 1)
    assert figures.lost >= figures.gaps >= 3 and figures.altered_columns == 6
