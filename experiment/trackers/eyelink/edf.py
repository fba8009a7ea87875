"""Name EDF files on the Host, and bring them home."""

import secrets
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.eyelink.host import Host, pylink_errors
from gazerig.session.atomic import atomic_file
from gazerig.session.checksums import write_checksum

_HEADER_BYTES = 1 << 16
_COPY_TO_PATH = 6
_last_second = 0


def new_name() -> str:
    """Eight characters that no earlier file has, since the Host overwrites without a word.

    Six are the time in seconds, which comes round after 69 years, and two are random, in case
    the computer's date was set back or two computers share a Host.
    """
    global _last_second
    _last_second = max(int(time.time()), _last_second + 1)
    number = _last_second % 36**6 * 36**2 + secrets.randbelow(36**2)
    return f"{np.base_repr(number, 36):0>8}.EDF"


def open_file(host: Host) -> str:
    """Start a new file on the Host, which closes any that a dead session left open."""
    name = new_name()
    with pylink_errors(f"creating {name}; its disk may be full"):
        host.link.setOfflineMode()
        if code := host.link.openDataFile(name):
            raise RuntimeError(f"code {code}")
    host.command(f"add_file_preamble_text '{_signature(name)}'")
    return name


def fetch(host: Host, name: str, target: Path) -> None:
    """Copy a closed file, prove that it is whole and the right one, and write its checksum."""
    try:
        # pylink's C code gets a short, local path, whatever the lab's folders are called.
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, name)
            with pylink_errors(f"sending {name}"):
                size = host.link.receiveDataFile(name, str(copy), _COPY_TO_PATH)
            _verify(name, copy, size)
            with atomic_file(target, durable=True) as partial:
                shutil.copyfile(copy, partial)
        write_checksum(target)
    except OSError as error:
        raise TrackerError(f"Cannot write {target}: {error.strerror or error}.") from error


def _signature(name: str) -> str:
    return f"RECORDED BY gazerig AS {name}"


def _verify(name: str, copy: Path, size: int) -> None:
    received = copy.stat().st_size if copy.exists() else 0
    if not 0 < received == size:
        raise TrackerError(f"{received} bytes of {name} arrived, and the Host reported {size}.")
    with copy.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if not header.startswith(b"SR_RESEARCH") or _signature(name).encode() not in header:
        raise TrackerError(f"What the Host sent as {name} is not the file that was recorded.")
