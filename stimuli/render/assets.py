"""The files that a model refers to: materials, buffers and textures."""

from __future__ import annotations

import io
import logging
import unicodedata
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from gazerig.session.errors import GazerigError

# Three samples per pixel cannot show more, and larger textures only take memory.
_MAX_TEXTURE_PX = 4096
logger = logging.getLogger(__name__)


class Assets:
    """Finds files in `folders`, at first that of `model`. It never uses a network."""

    def __init__(self, model: Path):
        self.model = model
        self.folders = [model.parent]
        self.problems: list[str] = []

    def find(self, name: str) -> Path | None:
        """The file named, allowing for backslashes, letter case and its author's own folders."""
        *folders, file = PureWindowsPath(name.strip().strip('"') or "?").parts
        typed = [] if PureWindowsPath(name.strip(' "')).anchor else folders
        for steps in (typed, [], ["textures"]):
            for place in self.folders:
                for step in [*steps, file]:
                    place = _child(place, step)
                if place.is_file():
                    return place
        return None

    def read(self, name: str) -> bytes | None:
        """The file's content, or None after noting that it is missing."""
        if path := self.find(name):
            return path.read_bytes()
        self.problems.append(f"{name} is missing")
        return None

    def picture(self, name: str) -> np.ndarray | None:
        """The texture in the file named, or None after noting what is wrong."""
        content = self.read(name)
        return None if content is None else self.texture(content, name)

    def texture(self, content: bytes, name: str) -> np.ndarray | None:
        """uint8 RGBA, or None after noting that it cannot be decoded."""
        try:
            image: Image.Image = Image.open(io.BytesIO(content))
            image.draft(None, (_MAX_TEXTURE_PX, _MAX_TEXTURE_PX))
            if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image = image.convert("RGBA")
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            self.problems.append(f"{name} is not a readable picture")
            return None
        factor = -(-max(image.size) // _MAX_TEXTURE_PX)
        # Channel by channel, because Pillow would blacken what lies under alpha 0.
        return np.stack([np.asarray(channel.reduce(factor)) for channel in image.split()], axis=-1)

    def report(self, *, allow_missing: bool) -> None:
        """Refuse a model that would come out in the wrong colours, unless that is allowed."""
        if problems := "; ".join(list(dict.fromkeys(self.problems))[:5]):
            if not allow_missing:
                raise GazerigError(
                    f"{self.model}: {problems}. Put the file beside the model, or add "
                    "--allow-missing-textures to render those parts in a plain colour."
                )
            logger.warning("%s: %s. Those parts have a plain colour.", self.model, problems)


def _child(folder: Path, name: str) -> Path:
    """`folder / name`, or else the entry that differs from it only in case or Unicode form."""
    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    alike = (path for path in sorted(folder.iterdir()) if _folded(path.name) == _folded(name))
    return next(alike, folder / name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
