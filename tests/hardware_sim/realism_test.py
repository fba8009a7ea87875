import runpy
from pathlib import Path

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "simulator_realism.py"


def test_the_simulator_stays_close_to_real_recordings(shared_data):
    table = runpy.run_path(str(BENCHMARK))["compare"](shared_data, people=8)
    assert len(table) > 45
    # Where the sources disagree with each other, one person lies between them.
    for name, rows in table.groupby("statistic"):
        slack = 1.3 if (rows.source == "OSIE").all() else 2.2
        assert rows.simulated.between(rows.real.min() / slack, rows.real.max() * slack).all(), name
