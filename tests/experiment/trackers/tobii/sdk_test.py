import platform
import sys
from importlib import metadata

import pytest

from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.tobii.sdk import load_tobii


@pytest.mark.parametrize(
    ("python", "installed", "message"),
    [
        ((3, 12, 1), None, "this is Python 3.12.*python bootstrap.py install tobii"),
        ((3, 10, 9), None, "not installed.*pip install tobii-research==1.11.0"),
        ((3, 10, 9), "2.1.0", "2.1.0 is installed.*pip install tobii-research==1.11.0"),
        ((3, 10, 9), "1.11.0", "Cannot load.*libavahi-client3"),
    ],
)
def test_a_wrong_installation_gets_the_command_that_mends_it(
    monkeypatch, python, installed, message
):
    def version(name):
        if installed is None:
            raise metadata.PackageNotFoundError(name)
        return installed

    with monkeypatch.context() as patch, pytest.raises(TrackerError, match=message):
        patch.setattr(sys, "version_info", python)
        patch.setattr(platform, "machine", lambda: "AMD64")
        patch.setattr(metadata, "version", version)
        patch.setitem(sys.modules, "tobii_research", None)
        load_tobii()


def test_a_processor_that_has_no_sdk_is_named(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    with pytest.raises(TrackerError, match="only for x86-64, and this computer is arm64"):
        load_tobii()
