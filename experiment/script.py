"""A protocol's Python script."""

import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from gazerig.session.errors import GazerigError

_MODULE = "gazerig_protocol_script"


@dataclass(frozen=True)
class Script:
    """The source is read once, so what runs is what the session stores."""

    path: Path
    source: str

    @classmethod
    def read(cls, path: Path) -> "Script":
        """Read the script and run its top level, so that a slip shows before the session."""
        try:
            script = cls(path.resolve(), decode_source(path.read_bytes()))
        except OSError as error:
            raise GazerigError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        except (SyntaxError, UnicodeError):
            raise GazerigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        script.function()
        return script

    def function(self) -> Callable[[Any], None]:
        """The script's `run`, from a fresh module, so no participant inherits another's state."""
        module = sys.modules[_MODULE] = ModuleType(_MODULE)
        module.__file__ = str(self.path)
        # Last, so that a lab's own modules are found and hide nothing.
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        try:
            exec(compile(self.source, self.path, "exec"), vars(module))
        except Exception as error:
            raise GazerigError(f"{self.explain(error)}. Correct the script.") from error
        if not callable(getattr(module, "run", None)):
            raise GazerigError(f"{self.path} has no `def run(session):`. Add one.")
        return module.run

    def explain(self, error: Exception) -> str:
        """One line that says what went wrong, and where in the script."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
        cause = (
            str(error) if isinstance(error, GazerigError) else f"{type(error).__name__}: {error}"
        )
        if isinstance(error, SyntaxError) and not lines:
            lines, cause = [error.lineno], error.msg
        return (f"{self.path}, line {lines[-1]}: {cause}" if lines else cause).rstrip(".")
