"""The files that a model refers to: materials, buffers and textures."""

from __future__ import annotations

import io
import logging
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from gazerig.session.errors import GazerigError

# Three samples per pixel cannot show more, and larger textures only take memory.
_MAX_TEXTURE_PX = 4096
logger = logging.getLogger(__name__)


class Assets:
    """Finds files beside `model`. Nothing is ever fetched from a network."""

    def __init__(self, model: Path):
        self.model = model
        self.problems: list[str] = []

    def find(self, name: str) -> Path | None:
        """The file named, allowing for backslashes, letter case and its author's own folders."""
        *folders, file = PureWindowsPath(name.strip().strip('"') or "?").parts
        folder, typed = self.model.parent, "/".join(folders)
        places = [] if PureWindowsPath(name).anchor else [folder / typed]
        places += [
            folder,
            *(path for path in sorted(folder.iterdir()) if path.name.lower() == "textures"),
        ]
        for place in filter(Path.is_dir, places):
            alike = [path for path in place.iterdir() if path.name.casefold() == file.casefold()]
            if files := sorted(filter(Path.is_file, alike), key=lambda path: path.name != file):
                return files[0]
        return None

    def read(self, name: str) -> bytes | None:
        """The file's content, or None after noting that it is missing."""
        if path := self.find(name):
            return path.read_bytes()
        self.problems.append(f"{name} is missing")
        return None

    def texture(self, source: bytes | Image.Image, name: str) -> np.ndarray | None:
        """uint8 RGBA, or None after noting that it cannot be decoded."""
        try:
            image = Image.open(io.BytesIO(source)) if isinstance(source, bytes) else source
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
