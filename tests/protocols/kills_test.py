import subprocess
import sys
from pathlib import Path

KILLS = Path(__file__).parents[2] / "benchmarks" / "kills.py"


def test_random_kills_lose_no_session_trial_or_rating():
    done = subprocess.run(
        [sys.executable, KILLS, "--kills", "8"], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    figures = dict(line.split(": ") for line in done.stdout.splitlines())
    assert int(figures["kills"]) == 8 and int(figures["ratings confirmed"]) > 0
