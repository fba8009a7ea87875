"""What every maker of a stimulus set shares: naming sources, the folder, its list and previews."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from gazerig.session.errors import GazerigError
from gazerig.session.tables import write_csv
from gazerig.stimuli.ownership import own_files
from gazerig.stimuli.pictures import SUFFIXES
from gazerig.stimuli.sets import DEFECTS, MANIFEST, MASK_SUFFIX

Paths = Path | str | Iterable[Path | str]
Row = dict[str, object]
PREVIEW = "_preview"
# Where a set keeps pictures. Others there would be overwritten, or taken for part of it.
_PLACES = ("*", "inputs/*", "practice/*")
_SHEET_ROWS = 12
_CAPTION_PX = 22
_FONT = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"


def find_sources(
    main: Paths, practice: Paths, suffixes: Collection[str], *, out: Path | str
) -> list[tuple[str, Path, bool]]:
    """List (name, file, is practice) for files and for folders searched to any depth.

    A name is the file's stem, lengthened by its folder or its suffix where two files share one.
    """
    practised = _files(practice, suffixes, Path(out))
    files = _files(main, suffixes, Path(out)) | practised
    if len(files) == len(practised):
        raise GazerigError(
            "No files are left for the main trials. Name some that are not practice."
        )
    names = {key: _clean(path.stem) for key, path in files.items()}
    for by_folder in (True, False):
        shared = Counter(name.casefold() for name in names.values())
        neighbours = {(key.parent, name.casefold()) for key, name in names.items()}
        folders = Counter(name for _, name in neighbours)
        for key, name in names.items():
            if by_folder and folders[name.casefold()] > 1:
                names[key] = _clean(f"{key.parent.name}_{name}")
            elif not by_folder and shared[name.casefold()] > 1:
                names[key] = _clean(f"{name}_{files[key].suffix[1:].lower()}")
    taken: set[str] = set()
    for key, stem in names.items():
        count = 1
        while names[key].casefold() in taken:
            count += 1
            names[key] = f"{stem}_{count}"
        taken.add(names[key].casefold())
    return [(names[key], path, key in practised) for key, path in files.items()]


def _files(paths: Paths, suffixes: Collection[str], out: Path) -> dict[Path, Path]:
    """The files as typed, by their true paths."""
    kinds = ", ".join(sorted(suffixes))
    found: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        if path.is_dir():
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in suffixes
                and file.is_file()
                and not file.name.lower().endswith(MASK_SUFFIX)
                and not any(p.startswith(".") or p == PREVIEW for p in file.relative_to(path).parts)
                and out.resolve() not in file.resolve().parents
            ]
            if not inside:
                raise GazerigError(
                    f"{path} holds no {kinds} files outside the output folder. Check both paths."
                )
            found += inside
        elif not path.exists():
            raise GazerigError(f"There is no file or folder {path}. Check the path.")
        elif path.suffix.lower() not in suffixes:
            raise GazerigError(
                f"{path} is not a kind of file read here. Convert it to one of {kinds}."
            )
        else:
            found.append(path)
    return {path.resolve(): path for path in found}


def _clean(stem: str) -> str:
    """A name that is a valid file name on every system."""
    return re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", stem)).strip("_-")[:80] or "item"


@contextmanager
def new_set(
    out: Path | str, *, overwrite: bool = False, sources: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield an empty folder that becomes the set in `out` once the block ends without an error.

    Sessions refer to their pictures by checksum, so a set is replaced only when that is asked for.
    A set that was made or changed by hand never is, nor one that holds any of `sources`.
    """
    out = Path(out)
    parts = [path for place in _PLACES for path in sorted(out.glob(place)) if _is_part(path)]
    with own_files(out, "stimuli", claims=parts, sources=sources) as stage:
        if parts and not overwrite:
            raise GazerigError(
                f"{out} already holds a stimulus set. Choose another folder with --out, or add "
                "--overwrite if no recorded session needs it."
            )
        yield stage


def _is_part(path: Path) -> bool:
    name = path.name.lower()
    return name in (MANIFEST, DEFECTS) or (path.suffix.lower() in SUFFIXES and name[0] != ".")


def save_png(picture: np.ndarray, folder: Path, name: str) -> None:
    """Write an RGB picture or a boolean mask (as 0 and 255) under its name in the set."""
    (folder / name).parent.mkdir(exist_ok=True)
    pixels = picture.view(np.uint8) * np.uint8(255) if picture.dtype == bool else picture
    Image.fromarray(pixels).save(folder / name, compress_level=1, compress_type=zlib.Z_RLE)


def save_manifest(rows: Sequence[Row], folder: Path) -> None:
    write_csv(pd.DataFrame(rows), folder / MANIFEST)


def save_contact_sheets(rows: Sequence[Mapping[str, Image.Image]], folder: Path) -> None:
    """Write `_preview/sheet01.jpg` and so on. Each row maps captions to small pictures."""
    width, height = np.max([picture.size for row in rows for picture in row.values()], axis=0)
    width, height = int(width) + 6, int(height) + _CAPTION_PX
    (folder / PREVIEW).mkdir(exist_ok=True)
    # Pillow's own font has no accented letters.
    font = ImageFont.truetype(str(distribution("matplotlib").locate_file(_FONT)), 13)
    for number, first in enumerate(range(0, len(rows), _SHEET_ROWS), 1):
        page = rows[first : first + _SHEET_ROWS]
        sheet = Image.new("RGB", (width * max(map(len, page)), height * len(page)), "white")
        pen = ImageDraw.Draw(sheet)
        for y, row in enumerate(page):
            for x, (caption, picture) in enumerate(row.items()):
                pen.text((x * width + 4, y * height + 4), caption, fill="black", font=font)
                sheet.paste(picture, (x * width + 3, y * height + _CAPTION_PX))
        sheet.save(folder / PREVIEW / f"sheet{number:02}.jpg", quality=90)
