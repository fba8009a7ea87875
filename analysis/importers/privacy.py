"""Keep participants' names out of sessions, and give each recording a code in their place."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from gazerig.analysis.importers.source import Source

_NAME_VARIABLE = re.compile(r"(?:participant|subject|first|last|full|sur)[_ ]?name_?", re.I)
_CODE = re.compile(r"(?:[a-z]{0,2}|sub|subj|subject|participant|rec)?[ _-]?\d+[a-z]?", re.I)
_LONGEST_CODE = 48


def _names(source: Source) -> list[str]:
    given = [
        value
        for trial in source.trials
        for name, value in trial.get("variables", {}).items()
        if _NAME_VARIABLE.fullmatch(name)
    ]
    names = {name for name in (*source.private, *given) if not _CODE.fullmatch(name)}
    return sorted((name for name in names if len(name) > 2), key=len, reverse=True)


def name_remover(source: Source) -> Callable[[str], str]:
    """A function that takes the source's names out of a text."""
    if not (names := _names(source)):
        return lambda text: text
    choices = (r"[\W_]*".join(map(re.escape, name.split())) for name in names)
    pattern = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(choices)})(?![^\W\d_])", re.I)
    return lambda text: pattern.sub("[name]", text)


def shows_name(path: Path, source: Source) -> bool:
    """Whether the file is named after a participant, as Tobii's exports are by default."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKD", text.casefold()).translate(_NO_ACCENTS)

    words = {word for name in _names(source) for word in re.findall(r"[^\W\d_]{2,}", plain(name))}
    parts = re.findall(r"[^\W\d_]+", plain(path.name))
    return any(word in part if len(word) > 3 else word == part for word in words for part in parts)


_NO_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def participant_code(path: Path, source: Source, session_id: str) -> str:
    """The file's own code, else its name without the suffix, else part of the recording's hash."""
    if source.code:
        return _fit(source.code) or f"p{session_id[:8]}"
    stem = _fit(Path(re.sub(r"(?i)\.gz$", "", path.name)).stem)
    if not stem or shows_name(path, source):
        return f"p{session_id[:8]}"
    return f"{stem}-{source.person}" if source.person else stem


def _fit(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", text))[:_LONGEST_CODE].strip("-_")
