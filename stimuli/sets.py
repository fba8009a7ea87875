"""A folder of pictures, with its optional masks and stimuli.csv."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from gazerig.session.errors import GazerigError
from gazerig.stimuli.pictures import SUFFIXES

MANIFEST = "stimuli.csv"
DEFECTS = "defects.csv"
MASK_SUFFIX = ".mask.png"
COLUMNS = ("stimulus", "object", "view", "input", "method", "practice")
MAX_PICTURES = 20_000
_ALIASES = {
    **dict.fromkeys(["file", "filename", "file_name", "picture", "image", "synthesis"], "stimulus"),
    **dict.fromkeys(["practise", "is_practice"], "practice"),
    "input_texture": "input",
}
_FLAGS = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes", "y", "x", "wahr", "vrai"], True),
    **dict.fromkeys(["", "0", "0.0", "0,0", "false", "no", "n", "falsch", "faux"], False),
}


@dataclass(frozen=True)
class Stimulus:
    """One picture. `name` and `input` are paths within the set, with forward slashes.

    `extra` holds its cells in the lab's own columns of stimuli.csv.
    """

    name: str
    path: Path
    mask: Path | None = None
    input: str = ""
    input_path: Path | None = None
    object: str = ""
    view: str = ""
    method: str = ""
    practice: bool = False
    extra: dict[str, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class StimulusSet:
    """The pictures of `folder` in name order. Iterating gives all of them, practice included."""

    folder: Path
    by_name: dict[str, Stimulus]

    @property
    def main(self) -> list[Stimulus]:
        return [stimulus for stimulus in self if not stimulus.practice]

    @property
    def practice(self) -> list[Stimulus]:
        return [stimulus for stimulus in self if stimulus.practice]

    def __iter__(self) -> Iterator[Stimulus]:
        return iter(self.by_name.values())

    def __len__(self) -> int:
        return len(self.by_name)

    def __contains__(self, name: str) -> bool:
        return name in self.by_name

    def __getitem__(self, name: str) -> Stimulus:
        return self.by_name[name]

    def __repr__(self) -> str:
        return f"<StimulusSet {self.folder}: {len(self.main)} main, {len(self.practice)} practice>"


def load_stimuli(folder: Path | str) -> StimulusSet:
    """List the set in `folder`. The pictures are not decoded.

    Without stimuli.csv, the set is the pictures in the folder and in `practice/`. With it, every
    picture directly in the folder must be listed, so that none is left out by accident.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise GazerigError(f"There is no stimulus folder {folder}. Check the path.")
    files = _Files(folder)
    loose = [
        name
        for name in files.pictures
        if "/" not in name or (_in_practice(name) and name.count("/") == 1)
    ]
    stimuli = {name: files.stimulus(name) for name in loose}
    if manifest := files.find(MANIFEST):
        listed = _read_manifest(files.paths[manifest], files)
        inputs = {stimulus.input for stimulus in listed.values()}
        unlisted = [name for name in loose if name not in listed and name not in inputs]
        if forgotten := [name for name in unlisted if not _in_practice(name)]:
            raise GazerigError(
                f"{folder / manifest} does not list {', '.join(forgotten[:5])}. Add a row for "
                "each picture, or move it out of the folder."
            )
        stimuli = {name: stimuli[name] for name in unlisted} | listed
    found = StimulusSet(folder, dict(sorted(stimuli.items())))
    if not found.main:
        raise GazerigError(f"{folder} holds no pictures. Put PNG, JPEG or TIFF files in it.")
    return found


def _in_practice(name: str) -> bool:
    return name.lower().startswith("practice/")


class _Files:
    """The files of a set by name. Names are composed Unicode, whichever system wrote them."""

    def __init__(self, folder: Path):
        self.paths: dict[str, Path] = {}
        self._folded: dict[str, list[str]] = {}
        self._walk(folder, "", depth=3)
        self.pictures = [
            name
            for name, path in self.paths.items()
            if path.suffix.lower() in SUFFIXES and not name.lower().endswith(MASK_SUFFIX)
        ]

    def _walk(self, folder: Path, prefix: str, depth: int) -> None:
        for path in sorted(folder.iterdir()):
            name = prefix + unicodedata.normalize("NFC", path.name)
            if path.name.startswith(".") or name == "_preview":
                continue
            if not path.is_dir():
                self.paths[name] = path
                self._folded.setdefault(name.casefold(), []).append(name)
            elif depth:
                self._walk(path, name + "/", depth - 1)
            if len(self.paths) > 3 * MAX_PICTURES:
                raise GazerigError(f"{folder} holds over {MAX_PICTURES} pictures. Split the set.")

    def find(self, typed: str) -> str | None:
        name = unicodedata.normalize("NFC", typed.strip()).replace("\\", "/").removeprefix("./")
        alike = self._folded.get(name.casefold(), [])
        return name if name in self.paths else alike[0] if len(alike) == 1 else None

    def stimulus(
        self, name: str, *, input: str = "", practice: bool = False, **labels: str
    ) -> Stimulus:
        mask = self.find(name.rpartition(".")[0] + MASK_SUFFIX)
        return Stimulus(
            name,
            self.paths[name],
            mask=self.paths[mask] if mask else None,
            input=input,
            input_path=self.paths[input] if input else None,
            practice=practice or _in_practice(name),
            extra={},
            **labels,
        )


def _read_manifest(path: Path, files: _Files) -> dict[str, Stimulus]:
    from gazerig.session.tables import read_table

    def picture(typed: str) -> str:
        name = files.find(typed) or files.find(f"practice/{typed.strip()}")
        if name is None:
            raise GazerigError(
                f"{path} names {typed!r}, which is missing from {path.parent}. "
                "Correct the name or put the picture there."
            )
        return name

    stimuli: dict[str, Stimulus] = {}
    for row in read_table(path, required=["stimulus"], aliases=_ALIASES).to_dict("records"):
        name, flag = picture(row["stimulus"]), row.get("practice", "").strip().lower()
        if name in stimuli:
            raise GazerigError(f"{path} lists {name} twice. Remove one row.")
        if flag not in _FLAGS:
            raise GazerigError(f"{path}: practice is {flag!r} for {name}. Write yes or no.")
        stimulus = files.stimulus(
            name,
            input=picture(row["input"]) if row.get("input") else "",
            practice=_FLAGS[flag],
            **{label: row.get(label, "").strip() for label in ("object", "view", "method")},
        )
        extra = {column: cell for column, cell in row.items() if column not in COLUMNS}
        stimuli[name] = replace(stimulus, extra=extra)
    return stimuli
