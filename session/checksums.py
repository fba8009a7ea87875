"""SHA-256 checksums, kept beside each file in the form that `sha256sum -c` reads."""

import hashlib
from pathlib import Path

from gazerig.session.atomic import atomic_file

SUFFIX = ".sha256"


def file_hash(path: Path | str) -> str:
    digest = hashlib.sha256()
    with Path(path).open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def checksum_path(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)


def write_checksum(path: Path, *, durable: bool = True) -> None:
    with atomic_file(checksum_path(path), durable=durable) as partial:
        partial.write_bytes(f"{file_hash(path)} *{path.name}\n".encode())
