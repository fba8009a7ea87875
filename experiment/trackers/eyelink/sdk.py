"""Import SR Research's packages, or say how to get them."""

import contextlib
import importlib
import importlib.util
import io
from typing import Any

from gazerig.experiment.trackers.base import TrackerError

GRAPHICS_PACKAGE = "EyeLinkCoreGraphicsPsychoPy"
_PIP = 'pip install "sr-research-pylink>=2.2,<3" "psychopy-eyelink-coregraphics>=2.2,<3"'
INSTALL = (
    "In gazerig's folder, run: python bootstrap.py install eyelink "
    f"(in an environment of your own: {_PIP})"
)


def load_pylink() -> Any:
    """SR's pylink, 2.2 or later, with its PsychoPy graphics installed beside it."""
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # It announces itself.
            pylink = importlib.import_module("pylink")
    except (ImportError, OSError) as error:
        raise TrackerError(f"Cannot import SR Research's pylink ({error}). {INSTALL}") from error
    if not hasattr(pylink, "EyeLinkCustomDisplay"):
        raise TrackerError(
            "The installed `pylink` is an unrelated package of the same name. Run: "
            f"pip uninstall pylink pylink-square, and then: {_PIP} --force-reinstall --no-deps"
        )
    # Before 2.2, `__version__` was a module.
    if not isinstance(getattr(pylink, "__version__", None), str):
        raise TrackerError(f"The installed pylink is older than 2.2. {INSTALL}")
    if importlib.util.find_spec(GRAPHICS_PACKAGE) is None:
        raise TrackerError(f"SR Research's calibration graphics are missing. {INSTALL}")
    return pylink


def load_graphics() -> type:
    """SR's class that draws camera set-up and calibration in a PsychoPy window."""
    from psychopy import logging

    level = logging.console.level
    try:
        load_pylink()
        return getattr(importlib.import_module(GRAPHICS_PACKAGE), GRAPHICS_PACKAGE)
    except (ImportError, OSError) as error:
        raise TrackerError(
            f"Cannot import SR Research's calibration graphics ({error}). {INSTALL}"
        ) from error
    finally:
        logging.console.setLevel(level)  # The import silences PsychoPy's warnings.
