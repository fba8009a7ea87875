"""The container of a PLY model: its header, and its elements as columns.

trimesh reads PLY too, but refuses a binary file that mixes triangles with quads, as Blender's do.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}
_CUT_SHORT = "the file is cut short"


class Column(NamedTuple):
    """A property's values. A list property has them end to end, and each row's count."""

    values: np.ndarray
    counts: np.ndarray | None


Element = dict[str, Column]


class _Property(NamedTuple):
    name: str
    stored: np.dtype
    counter: np.dtype | None


def parse_ply(content: bytes) -> tuple[dict[str, Element], list[str]]:
    """Return the elements and their columns by lower-case name, and the header's comments."""
    if not (end := re.search(rb"\bend_header[ \t]*(\r\n|\n|\r)", content)):
        raise ValueError("it has no PLY header")
    order, comments = None, []
    layout: list[tuple[str, int, list[_Property]]] = []

    def stored(kind: str) -> np.dtype:
        # Text is turned into doubles, and then read like a binary file.
        return np.dtype(_TYPES.get(kind, kind)).newbyteorder(order) if order else np.dtype(float)

    for line in content[: end.start()].decode("utf-8", "replace").splitlines():
        match line.lower().split():
            case ["format", encoding, *_] if encoding != "ascii":
                order = _ORDERS[encoding]
            case ["comment", *_]:
                comments.append(line.strip()[len("comment") :].strip())
            case ["element", name, length]:
                layout.append((name, int(length), []))
            case ["property", *list_of, kind, name]:
                count = stored(list_of[1]) if list_of else None
                layout[-1][2].append(_Property(name, stored(kind), count))
    body = content[end.end() :]
    if order is None and (body := body.strip()):
        words = pc.ascii_split_whitespace(pa.array([body.replace(b",", b".")], pa.large_string()))
        body = pc.cast(words.flatten(), pa.float64()).to_numpy().tobytes()
    elements, offset = {}, 0
    for name, rows, properties in layout:
        if rows > 0 and properties:
            elements[name], offset = _element(body, offset, rows, properties)
    if order is None and offset < len(body):
        raise ValueError("it holds more numbers than its header lists")
    return elements, comments


def _element(
    body: bytes, offset: int, rows: int, properties: Sequence[_Property]
) -> tuple[Element, int]:
    """The element that starts at `offset`, and where it ends."""
    if rows > len(body) - offset:
        raise ValueError(_CUT_SHORT)

    def read(kind: np.dtype, places: np.ndarray) -> np.ndarray:
        if places.max(initial=0) + kind.itemsize > len(body):
            raise ValueError(_CUT_SHORT)
        return np.ndarray(len(body) - kind.itemsize + 1, kind, body, strides=(1,))[places]

    # Rows are nearly always as long as the first. Otherwise they must be walked one by one.
    length = _row_starts(body, offset, 1, properties)[1] - offset
    starts = offset + length * np.arange(rows + 1)
    even, place = starts[-1] <= len(body), starts[:-1]
    for each in properties:
        count = 1
        if even and each.counter is not None:
            counts = read(each.counter, place)
            even, count, place = (
                (counts == counts[0]).all(),
                int(counts[0]),
                place + each.counter.itemsize,
            )
        place = place + count * each.stored.itemsize
    if not even:
        starts = _row_starts(body, offset, rows, properties)

    element, place = {}, starts[:-1]
    for each in properties:
        size, places, lengths = each.stored.itemsize, place, None
        if each.counter is not None:
            lengths, place = read(each.counter, place).astype(int), place + each.counter.itemsize
            before = np.cumsum(lengths) - lengths
            places = (place - before * size).repeat(lengths) + np.arange(lengths.sum()) * size
        values = read(each.stored, places)
        element[each.name] = Column(values, lengths)
        place = place + size * (1 if lengths is None else lengths)
    return element, int(starts[-1])


def _row_starts(body: bytes, offset: int, rows: int, properties: Sequence[_Property]) -> np.ndarray:
    """Where each of `rows` rows starts, and where the last ends."""
    steps = [
        (size.itemsize, None if kind is None else struct.Struct(kind.str[0].strip("|") + kind.char))
        for _, size, kind in properties
    ]
    starts = [offset]
    for _ in range(rows):
        for size, counter in steps:
            if not counter:
                offset += size
            elif offset + counter.size <= len(body) and (
                0 <= (count := counter.unpack_from(body, offset)[0]) <= len(body)
            ):
                offset += counter.size + size * int(count)
            else:
                raise ValueError(_CUT_SHORT)
        if offset > len(body):
            raise ValueError(_CUT_SHORT)
        starts.append(offset)
    return np.array(starts)
