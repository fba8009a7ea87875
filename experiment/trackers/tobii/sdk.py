"""Import the one Tobii SDK that knows the T120, and call it without risking a hang."""

import importlib
import platform
import sys
import threading
from collections.abc import Callable
from importlib import metadata
from typing import Any, TypeVar

from gazerig.experiment.trackers.base import TrackerError

VERSION = "1.11.0"
_PIP = f"pip install tobii-research=={VERSION}"
_BOOTSTRAP = "In gazerig's folder, run: python bootstrap.py install tobii"
INSTALL = f"{_BOOTSTRAP} (in an environment of your own: {_PIP})"
# Real seconds. The longest honest call, collecting a calibration point, takes up to ten.
PATIENCE_S = 20.0
_ERRORS = (
    *("ConnectionFailed", "DisplayAreaNotValid", "FeatureNotSupported", "Internal", "License"),
    *("InvalidOperation", "OperationFailed", "SavedLicenseFailedToApply", "Unavailable"),
)
Result = TypeVar("Result")


def load_tobii() -> Any:
    """The `tobii_research` module. The version is checked first, as importing starts threads."""
    needs = f"The Tobii T120 needs tobii-research {VERSION}, which exists only for"
    if platform.machine() not in ("x86_64", "AMD64"):
        raise TrackerError(
            f"{needs} x86-64, and this computer is {platform.machine()}. Record on one with an "
            "Intel or AMD processor."
        )
    if sys.version_info[:2] != (3, 10):
        raise TrackerError(
            f"{needs} Python 3.10, and this is Python {sys.version_info[0]}.{sys.version_info[1]}. "
            f"{_BOOTSTRAP}"
        )
    try:
        installed = metadata.version("tobii-research")
    except metadata.PackageNotFoundError:
        raise TrackerError(f"Tobii's SDK is not installed. {INSTALL}") from None
    if installed != VERSION:
        raise TrackerError(
            f"tobii-research {installed} is installed, but the T120 needs {VERSION}: version 2 "
            f"dropped it. {INSTALL}"
        )
    try:
        return importlib.import_module("tobii_research")
    except (ImportError, OSError) as error:
        raise TrackerError(
            f"Cannot load Tobii's SDK ({error}). On Linux, run: sudo apt install "
            f"libavahi-client3. Elsewhere, run: {_PIP} --force-reinstall"
        ) from error


def sdk_errors(sdk: Any) -> tuple[type[Exception], ...]:
    """Everything that the SDK raises. Its errors have no common base but Exception."""
    return (ValueError, *(getattr(sdk, f"EyeTracker{name}Error") for name in _ERRORS))


def call(sdk: Any, doing: str, function: Callable[..., Result], *arguments: Any) -> Result:
    """Call the SDK, which has no time limit of its own, and raise only TrackerError for it."""
    results: list[Result] = []
    failures: list[Exception] = []

    def work() -> None:
        try:
            results.append(function(*arguments))
        except Exception as error:  # noqa: BLE001  Raised again below, on the caller's thread.
            failures.append(error)

    # A daemon, so that a call which never returns cannot keep the program from ending.
    thread = threading.Thread(target=work, name="tobii-call", daemon=True)
    thread.start()
    thread.join(PATIENCE_S)
    if results:
        return results[0]
    if failures and not isinstance(failures[0], sdk_errors(sdk)):
        raise failures[0]
    cause = str(failures[0]).strip("'") if failures else f"no answer in {PATIENCE_S:g} s"
    raise TrackerError(
        f"The Tobii failed while {doing}: {cause}. Check its power and its network cable."
    ) from (failures[0] if failures else None)
