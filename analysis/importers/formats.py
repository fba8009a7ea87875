"""Recognise a file by its content, and call the reader of that format."""

import re
from contextlib import closing
from pathlib import Path

from gazerig.analysis.importers.source import Source
from gazerig.session.errors import GazerigError
from gazerig.session.text import file_pieces

_HEAD_BYTES = 2**17
_ASC_LINE = re.compile(rb"(?:^|[\r\n])(?:\*\* [A-Z]|(?:MSG|START|[SE]FIX [LR])[ \t]+\d)")
_ASC_SAMPLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+(?:[.,]\d+)?(?:\t *(?:-?\d+[.,]\d+|\.)){3}")
_OTHERS = {
    b"PK\x03\x04": "a spreadsheet or an archive. Export it as TSV or CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "a spreadsheet. Export it as TSV or CSV",
    b"\x1f\x8b": "compressed. Unpack it, or give it a name that ends in .gz",
}


def read_sources(path: Path, *, gaze_units: str | None = None) -> list[Source]:
    """Every recording in the file. Each reader is imported only when a file needs it."""
    with closing(file_pieces(path, _HEAD_BYTES)) as pieces:
        head = next(pieces, b"")
    if not head.strip():
        raise GazerigError(f"{path}: the file is empty. Copy it again from the original.")
    for start, what in _OTHERS.items():
        if head.startswith(start):
            raise GazerigError(f"{path}: the file is {what}.")
    if head.startswith((b"\x89HDF", b"SR_RESEARCH")) and path.suffix.lower() == ".gz":
        raise GazerigError(f"{path}: only text files are read compressed. Unpack it first.")
    if head.startswith(b"\x89HDF"):
        from gazerig.analysis.importers.iohub import read_iohub

        return read_iohub(path, gaze_units)
    if head.startswith(b"SR_RESEARCH"):
        from gazerig.analysis.importers.edf import read_edf

        return read_edf(path)
    if _ASC_LINE.search(head) or _ASC_SAMPLE.match(head):
        from gazerig.analysis.importers.asc import read_asc

        return read_asc(path)
    return _read_table(path, head)


def _read_table(path: Path, head: bytes) -> list[Source]:
    from gazerig.analysis.importers import plain, tobii, tobii_layouts
    from gazerig.session.tables import column_key, header_candidates
    from gazerig.session.text import as_utf8

    # Cut after a line, and evenly for UTF-16: half a character would spoil the decoding.
    end = head.rfind(b"\n") + 1 or len(head)
    text = as_utf8(head[: end + (end % 2) * (b"\0" in head)]).decode()
    widest: list[str] = []
    for line, _, cells in header_candidates(text):
        keys = {column_key(cell) for cell in cells}
        if layout := tobii_layouts.recognise(keys):
            return tobii.read_tobii(path, layout, keys, text.splitlines()[:line])
        if plain.is_sample_table(path, keys):
            return plain.read_samples(path, keys)
        if plain.is_fixation_table(keys):
            return plain.read_fixations(path)
        widest = cells if len(cells) > len(widest) else widest
    found = ", ".join(cell.strip() for cell in widest)[:200]
    raise GazerigError(
        f"{path}: not an EyeLink, Tobii or ioHub recording, and it lacks the columns of a plain "
        "table: time_ms, x_px, y_px for samples, or x_px, y_px, duration_ms for fixations, with "
        "pixels counted from the screen's top left."
        + (f" Its columns are: {found}." if len(widest) > 1 and found.isprintable() else "")
    )
