"""The append-only file that a running session writes in place of HDF5.

Each record is a marker, a kind, a length, a CRC-32 and a payload: raw samples, or one table row
as JSON. Nothing is ever rewritten and nothing is shared through memory, so a kill or a power cut
can tear only the end, on a local disk or a network share alike.
"""

import json
import struct
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gazerig.session.schema import SAMPLE_DTYPE, Samples

_MARKER = b"\xa7GZ1"
_HEADER = struct.Struct("<4scII")
_SAMPLES, _ROW = b"S", b"R"
_READ_BYTES = 1 << 22
MAX_RECORD_BYTES = 1 << 26
_MAX_OPENING_BYTES = 1 << 24


def samples_record(samples: Samples) -> bytes:
    return _record(_SAMPLES, samples.astype(SAMPLE_DTYPE, copy=False).tobytes())


def row_record(table: str, row: Mapping[str, Any]) -> bytes:
    """A row of `table`, or new root attributes if `table` is "attrs"."""
    return _record(_ROW, json.dumps([table, row], default=np.generic.item).encode())


def _record(kind: bytes, payload: bytes) -> bytes:
    return _HEADER.pack(_MARKER, kind, len(payload), zlib.crc32(payload, kind[0])) + payload


class JournalReader:
    """Reads every intact record in bounded memory, passing over damage."""

    def __init__(self, path: Path):
        self.path = path
        self.damaged_bytes = 0
        """Bytes passed over before the last intact record. A torn end does not count."""

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for payload in self._payloads(_ROW):
            table, row = json.loads(payload)
            yield table, row

    def sample_blocks(self, rows: int) -> Iterator[Samples]:
        """The samples, in blocks of `rows` and then the remainder."""
        pending, size = bytearray(), rows * SAMPLE_DTYPE.itemsize
        for payload in self._payloads(_SAMPLES):
            pending += payload
            while len(pending) >= size:
                yield np.frombuffer(pending[:size], SAMPLE_DTYPE)
                del pending[:size]
        yield np.frombuffer(pending, SAMPLE_DTYPE)

    def is_torn_opening(self) -> bool:
        """Whether it is no more than the first few records, cut off by a kill."""
        with self.path.open("rb") as file:
            start = file.read(len(_MARKER))
        if not _MARKER.startswith(start) or self.path.stat().st_size > _MAX_OPENING_BYTES:
            return False
        return next(self._payloads(_SAMPLES), None) is None and not self.damaged_bytes

    def _payloads(self, wanted: bytes) -> Iterator[bytes]:
        self.damaged_bytes = skipped = 0
        with self.path.open("rb", buffering=_READ_BYTES) as file:
            while len(header := file.read(_HEADER.size)) == _HEADER.size:
                marker, kind, length, crc = _HEADER.unpack(header)
                plausible = marker == _MARKER and length <= MAX_RECORD_BYTES
                payload = file.read(length) if plausible else b""
                if plausible and zlib.crc32(payload, kind[0]) == crc:
                    self.damaged_bytes = skipped
                    if kind == wanted:
                        yield payload
                    continue
                start = file.tell() - len(payload) - _HEADER.size
                file.seek(start + 1)
                ahead = file.read(1 << 12)
                found = ahead.find(_MARKER)
                step = 1 + (found if found >= 0 else len(ahead) - len(_MARKER) + 1)
                skipped += step
                file.seek(start + step)
