"""Users' text files as bytes and as text."""

import gzip
import zlib
from collections.abc import Generator
from pathlib import Path

from gazerig.session.errors import GazerigError


def file_pieces(path: Path, size: int) -> Generator[bytes, None, None]:
    """The file's bytes, at most `size` at a time; a name ending in `.gz` is unpacked."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while piece := file.read(size):
                yield piece
    except FileNotFoundError:
        raise GazerigError(f"{path}: no such file. Check the path.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise GazerigError(
            f"{path}: cannot be read ({error}). Copy it again from the original."
        ) from error


def as_utf8(raw: bytes) -> bytes:
    """Text saved as UTF-8, UTF-16 (with its mark) or Windows-1252, as UTF-8 with no mark."""
    if raw.isascii():  # Nothing to convert, and the import takes longer than most files do.
        return raw
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return (text or "").encode()
