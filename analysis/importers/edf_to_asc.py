"""Write an EDF file as ASC text: `python -m gazerig.analysis.importers.edf_to_asc EDF ASC`.

`eyelinkio.read_edf` would replace the tracker's clock by a count of samples, and refuses
non-ASCII messages, so this uses that package's bindings to the library instead.
"""

import ctypes
import math
import os
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_SAMPLE, _RECORDING, _MESSAGE, _BLINK, _SACCADE, _FIXATION = 200, 30, 24, 4, 6, 8
_HAS_GAZE, _ADD_HALF_MS = 0x0400, 0x0002
_MISSING = (1e8, -32768.0)
# Of FSAMPLE: time, both eyes' pupil, x and y, and flags.
_FIELDS = struct.Struct("<I32x6f120xH")


def asc_lines(path: str) -> Iterator[bytes]:
    from eyelinkio.edf import _edf2py as api

    error = ctypes.c_int()
    file = api.edf_open_file(os.fsencode(path), 2, 1, 1, ctypes.byref(error))
    if not file or error.value:
        raise SystemExit(f"error {error.value} on opening")
    preamble = ctypes.create_string_buffer(api.edf_get_preamble_text_length(file) + 1)
    api.edf_get_preamble_text(file, preamble, len(preamble))
    yield preamble.value + b"\n"

    eyes: list[int] = []
    while kind := api.edf_get_next_data(file):
        item = api.edf_get_float_data(file).contents
        if kind == _SAMPLE:
            time, *values, flags = _FIELDS.unpack_from(item)
            line = b"%d.5" % time if flags & _ADD_HALF_MS else b"%d" % time
            for eye in eyes:
                pupil, x, y = values[eye::2]
                lost = x in _MISSING or y in _MISSING
                line += b"\t.\t.\t0" if lost else b"\t%.1f\t%.1f\t%.1f" % (x, y, pupil)
            yield line + b"\n"
        elif kind == _RECORDING and item.rec.state:
            eyes = [eye for eye in (0, 1) if item.rec.eye >> eye & 1]
            yield _block_header(item.rec, eyes)
        elif kind == _RECORDING:
            yield b"END\t%d\n" % item.rec.time
        elif kind == _MESSAGE and item.fe.message:
            text = item.fe.message.contents
            raw = ctypes.string_at(ctypes.addressof(text) + api.LSTRING.c.offset, max(text.len, 0))
            # Later lines are indented, so that none can pass for a sample.
            yield b"MSG\t%d %s\n" % (item.fe.sttime, raw.strip(b"\0\n").replace(b"\n", b"\n "))
        elif kind in (_BLINK, _SACCADE, _FIXATION):
            yield _event(kind, item.fe)
    api.edf_close_file(file)


def _block_header(block: Any, eyes: list[int]) -> bytes:
    names = "\t".join(("LEFT", "RIGHT")[eye] for eye in eyes)
    has_samples = block.record_type & 1
    units = "GAZE" if block.sflags & _HAS_GAZE or not has_samples else "PUPIL"
    return (
        f"START\t{block.time}\t{names}\nPUPIL\t{'DIAMETER' if block.pupil_type else 'AREA'}\n"
        f"SAMPLES\t{units}\t{names}\tRATE\t{block.sample_rate}\n"
    ).encode()


def _event(kind: int, event: Any) -> bytes:
    keyword, values = "EBLINK", []
    if kind == _FIXATION:
        keyword, values = "EFIX", [event.gavx, event.gavy]
    elif kind == _SACCADE:
        # The file gives pixels per degree at both ends.
        x_scale, y_scale = (event.supd_x + event.eupd_x) / 2, (event.supd_y + event.eupd_y) / 2
        amplitude = math.hypot(
            (event.genx - event.gstx) / (x_scale or math.nan),
            (event.geny - event.gsty) / (y_scale or math.nan),
        )
        keyword = "ESACC"
        values = [event.gstx, event.gsty, event.genx, event.geny, amplitude, event.pvel]
    # A fixation's place has one decimal, as from edf2asc, so that copies are recognised.
    form = ".1f" if kind == _FIXATION else ".2f"
    numbers = "\t".join("." if value in _MISSING else format(value, form) for value in values)
    return f"{keyword} {'LR'[event.eye]} {event.sttime}\t{event.entime}\t.\t{numbers}\n".encode()


if __name__ == "__main__":
    with Path(sys.argv[2]).open("wb") as out:
        out.writelines(asc_lines(sys.argv[1]))
