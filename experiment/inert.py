"""What a script gets in place of a PsychoPy stimulus when there is no window."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any


@cache
def is_visual(name: str) -> bool:
    """Whether `psychopy.visual` has `name`. It is read as text, as importing it needs a display."""
    spec = find_spec("psychopy")
    assert spec and spec.origin
    source = Path(spec.origin).with_name("visual").joinpath("__init__.py").read_text("utf-8")
    return name in re.findall(r"\w+", source)


class Inert:
    """Takes any attribute, call, index and sum, and is false, zero or a pair."""

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __float__(self) -> float:
        return 0.0

    def __iter__(self) -> Iterator["Inert"]:
        return iter((self, self))

    def _same(self, *args: Any, **options: Any) -> "Inert":
        return self

    def _false(self, *args: Any) -> bool:
        return False

    __call__ = __getitem__ = __setitem__ = __neg__ = __abs__ = _same
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _same
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _same
    __bool__ = __lt__ = __le__ = __gt__ = __ge__ = _false
