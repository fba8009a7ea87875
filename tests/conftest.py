import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from xvfb import x_display  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _shared(name):
    folder = SHARED / name
    if not folder.is_dir():
        reason = f"needs the public material in ../shared/{name}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def shared_data():
    return _shared("data")


@pytest.fixture(scope="session")
def shared_papers():
    return _shared("papers")
