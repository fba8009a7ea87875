"""Progress bars, shown on a terminal once the work has taken a moment."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], label: str, *, total: int | None = None) -> Iterable[Item]:
    return tqdm(items, desc=label, total=total, delay=0.5, leave=False, disable=None)
