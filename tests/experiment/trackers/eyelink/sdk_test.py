import sys
from types import SimpleNamespace

import pytest

from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.eyelink.sdk import GRAPHICS_PACKAGE, load_pylink


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (None, "Cannot import"),
        (SimpleNamespace(JLink=object), "unrelated package.*pip uninstall pylink"),
        (SimpleNamespace(EyeLinkCustomDisplay=object, __version__=sys), "older than 2.2"),
        (SimpleNamespace(EyeLinkCustomDisplay=object, __version__="2.2"), "graphics are missing"),
    ],
)
def test_a_wrong_installation_gets_the_command_that_mends_it(monkeypatch, module, message):
    monkeypatch.setitem(sys.modules, "pylink", module)
    monkeypatch.setitem(sys.modules, GRAPHICS_PACKAGE, None)
    with pytest.raises(TrackerError, match=f'{message}.*pip install "sr-research-pylink'):
        load_pylink()
