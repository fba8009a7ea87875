"""Keep participants' names out of sessions, and give each recording a code in their place."""

import re
import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path

from gazerig.analysis.importers.source import Source

_NAME_VARIABLE = re.compile(r"(?:participant|subject|first|last|full|sur)[_ ]?name_?", re.I)
# A code is numbers, each after nothing, a usual word, or up to two letters unlike a name's.
_WORD = (
    "(?:sub|subj|subject|participant|part|observer|obs|proband|pp|vp|id|rec|recording|user|sim"
    "|pilot|test|control|ctrl|patient|group|exp|study|ses|session)"
)
_CODE = re.compile(
    rf"(?:{_WORD}?[ _.#-]?(?:(?-i:[A-Z]{{1,2}}|[a-z]{{1,2}})[ _.-]?)?\d+(?!\d)){{1,4}}"
    r"(?:[_-]?[a-z])?",
    re.I,
)
_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_CODE = 48


def _names(source: Source) -> list[str]:
    given = [
        value
        for trial in source.trials
        for name, value in trial.get("variables", {}).items()
        if _NAME_VARIABLE.fullmatch(name)
    ]
    names = {name for name in (source.label, *source.private, *given) if not is_code(name)}
    return sorted((name for name in names if len(name) > 2), key=len, reverse=True)


def is_code(label: str) -> bool:
    """Whether a label is shaped like `7`, `P07` or `sub-03b`. Any other may be a name."""
    return bool(_CODE.fullmatch(label))


def name_remover(source: Source, pictures: Collection[str]) -> Callable[[str], str]:
    """A function that takes the source's names out of a text.

    One word in a picture's name is no name: Rose may well have been shown rose.jpg.
    """
    if not (names := _names(source)):
        return lambda text: text
    words = [_LETTERS.findall(name) for name in names]
    full = [r"[\W\d_]*".join(parts) for parts in words if len(parts) > 1]
    single = [re.escape(name) for name, parts in zip(names, words, strict=True) if len(parts) < 2]

    def whole(choices: list[str]) -> str:
        return rf"(?<![^\W\d_])(?i:{'|'.join(choices) or '(?!)'})(?![^\W\d_])"

    spared = [
        it for it in pictures if re.search(whole(single), it) and not re.search(whole(full), it)
    ]
    kept = "|".join(map(re.escape, sorted(spared, key=len, reverse=True))) or "(?!)"
    pattern = re.compile(f"({kept})|{whole(full + single)}")
    return lambda text: pattern.sub(lambda found: found[1] or "[name]", text)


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
    if is_code(source.label):
        return _fit(source.label)
    if any(letter.isdigit() for letter in source.label):
        source.remarks.append(
            "Its participant labels may be names, and were not kept. Use labels such as P07, or "
            "give --participant."
        )
    stem = _fit(Path(re.sub(r"(?i)\.gz$", "", path.name)).stem)
    if not stem or shows_name(path, source):
        return f"p{session_id[:8]}"
    return f"{stem}-{source.person}" if source.person else stem


def _fit(text: str) -> str:
    return re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", text))[:_LONGEST_CODE].strip("-_")
