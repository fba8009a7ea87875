"""Have each trial's pictures decoded in the background and on the graphics card in time."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PIL import Image

from gazerig.experiment.display.canvas import Canvas
from gazerig.experiment.scenes import Panel, Pictures
from gazerig.session.errors import GazerigError
from gazerig.stimuli.pictures import file_hash, load_picture

_KEPT = 3


class Textures:
    def __init__(self, canvas: Canvas, hashes: Mapping[Path, str]):
        self._canvas, self._hashes = canvas, hashes
        self._pool = ThreadPoolExecutor(1, "decode")
        self._decoded: dict[Pictures, Future[list[Image.Image]]] = {}
        self._current: Pictures | None = None
        self._stimuli: list[Any] = []

    def prefetch(self, pictures: Pictures) -> None:
        if pictures not in self._decoded:
            self._decoded[pictures] = self._pool.submit(list, map(self._decode, pictures.panels))
            if len(self._decoded) > _KEPT:
                del self._decoded[next(iter(self._decoded))]

    def prepare(self, pictures: Pictures) -> bool:
        if pictures == self._current:
            return True
        self.prefetch(pictures)
        if not self._decoded[pictures].done():
            return False
        images = zip(self._decoded[pictures].result(), pictures.panels, strict=True)
        self._stimuli = [
            self._canvas.image(it, panel.left_px, panel.top_px) for it, panel in images
        ]
        self._current = pictures
        # Drivers finish an upload at the first draw, which must not be the onset.
        self.draw(pictures)
        self._canvas.window.clearBuffer()
        return True

    def draw(self, pictures: Pictures) -> None:
        if pictures != self._current:
            raise RuntimeError(f"{pictures.stimulus.name} was not prepared")
        for stimulus in self._stimuli:
            stimulus.draw()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._stimuli = []

    def _decode(self, panel: Panel) -> Image.Image:
        image = Image.fromarray(load_picture(panel.path, background=self._canvas.paper))
        if file_hash(panel.path) != self._hashes[panel.path]:
            raise GazerigError(f"{panel.path} changed during the session. Put the original back.")
        size = panel.width_px, panel.height_px
        return image.resize(size, Image.Resampling.LANCZOS).convert("RGBA")
