"""Trial order. It rests on hashes, so it is the same on every machine and Python version."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TypeVar

from gazerig.session.errors import GazerigError

Item = TypeVar("Item")


def shuffled(items: Iterable[Item], key: str, name: Callable[[Item], str] = str) -> list[Item]:
    """`items` in a random order that follows from `key` and their names."""

    def rank(item: Item) -> bytes:
        return hashlib.sha256(f"{key}\n{name(item)}".encode(errors="backslashreplace")).digest()

    return sorted(items, key=rank)


def separated(items: list[Item], group: Callable[[Item], str]) -> list[Item]:
    """`items`, each put off only as far as needed for no two of one group to be neighbours."""
    left = Counter(map(group, items))
    [(largest, most)] = left.most_common(1)
    if 2 * most > len(items) + 1:
        raise GazerigError(
            f"`avoid_repeats` cannot be met: {most} of the {len(items)} pictures belong to "
            f"{largest!r}. Add other pictures, or turn it off."
        )
    waiting, order = list(items), []
    previous = None
    while waiting:
        # A group that holds over half of what is left has to take every other place from here.
        urgent = None
        if len(waiting) < 2 * most:
            urgent = next((name for name, count in left.items() if 2 * count > len(waiting)), None)
        place = next(
            place
            for place, item in enumerate(waiting)
            if group(item) != previous and urgent in (None, group(item))
        )
        order.append(waiting.pop(place))
        previous = group(order[-1])
        left[previous] -= 1
    return order
