"""Which EDF files an EyeLink session has, and where they belong."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gazerig.session.recording import Recording

_OPENED = "EDF file on the EyeLink Host: "
_NAME = r"[0-9A-Z]{8}\.EDF"


def opened_message(name: str) -> str:
    """What the journal is told, and `names_in` later looks for."""
    return _OPENED + name


def names_in(recording: "Recording") -> list[str]:
    """The Host's names of all the session's EDF files, in order. It needs `messages`."""
    details = recording.attrs.get("tracker_details") or {}
    texts = [*recording.messages["text"], *map(opened_message, details.get("edf_files", []))]
    found = (re.search(f"{_OPENED}({_NAME})$", text) for text in texts)
    return list(dict.fromkeys(match[1] for match in found if match))


def local_path(session: Path, name: str) -> Path:
    return session.with_name(f"{session.stem}_{name.removesuffix('.EDF')}.edf")


def present(session: Path) -> set[Path]:
    """The EDF files beside `session`, with their checksums."""
    return set(session.parent.glob(local_path(session, "[0-9A-Z]" * 8).name + "*"))


def missing(session: Path, names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if not local_path(session, name).exists()]


def unfetched(recording: "Recording") -> list[Path]:
    """The files that a real Host should still have, where they belong."""
    if recording.simulated or not (path := recording.path):
        return []
    return [local_path(path, name) for name in missing(path, names_in(recording))]
