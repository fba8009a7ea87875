"""The steps that run once for each picture."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gazerig.analysis import heatmaps, resampling
from gazerig.analysis.areas import on_mask
from gazerig.analysis.maps import fixation_map
from gazerig.analysis.pipeline.cache import Record, digest
from gazerig.analysis.placement import File, Picture
from gazerig.analysis.settings import AnalysisSettings
from gazerig.analysis.vac import dilate, masked_vac, quantize
from gazerig.session.errors import GazerigError
from gazerig.session.geometry import Screen
from gazerig.stimuli.pictures import GREY, load_image, load_mask

PREVIEW_PX = 960
HEAT_PX = 240


@dataclass
class PictureJob:
    """One picture with its fixations: rows of x and y in its own pixels, weight and observer.

    `steps` names the methods to run. `people` is the cohort's size, and `sizes` the group sizes of
    the reliability curve.
    """

    picture: Picture
    fixations: NDArray[np.float64]
    screen: Screen
    settings: AnalysisSettings
    people: int
    sizes: list[int]
    simulated: bool
    thumbnail_px: int
    steps: tuple[str, ...] = ()

    def keys(self) -> dict[str, str]:
        return {step: self.key(step) for step in self.steps}

    def key(self, step: str) -> str:
        it, vac = self.picture, self.settings.vac
        file, mask, left = (part and part.sha256 for part in (it.file, it.mask, it.input))
        layout = [it.size_px, it.place, asdict(self.screen)]
        the_map = [self.fixations, layout, self.settings.maps.sigma_deg]
        the_mask = [mask, layout, vac.dilation_deg if mask else None]
        depends: dict[str, list[Any]] = {
            "thumbnail": [file, left, self.thumbnail_px],
            "heat": the_map,
            "write_map": [*the_map, file, self.simulated],
            "on_object": [self.fixations[:, :2], *the_mask],
            "vac": [*the_map, *the_mask],
            "resample": [*the_map, self.people, self.sizes, vac.resamples, vac.seed],
            "panels": [*the_map, *the_mask, file],
        }
        return digest(*depends[step])

    def cost(self) -> tuple[int, float]:
        pixels = max(np.prod(self.picture.size_px), np.prod(self.screen.size_px))
        return int(30 * pixels), 0.01 + 4e-9 * pixels + 2e-4 * self.people

    def thumbnail(self) -> Record:
        """The picture and its input texture as small JPEG files, for the report."""
        parts = {"picture": self.picture.file and self._preview}
        if self.picture.input:
            parts["input"] = _reduced(self.picture.input, self.thumbnail_px)
        return {
            name: heatmaps.encode(_within(part, self.thumbnail_px), "JPEG", quality=80)
            for name, part in parts.items()
            if part
        }

    def heat(self) -> Record:
        """The report's small heat layer, and inter-observer congruency within the picture."""
        width, height = self.picture.size_px
        shrink = min(1, HEAT_PX / max(width, height))
        layer = heatmaps.heat_layer(
            self._map(*(max(1, round(it * shrink)) for it in (width, height)))
        )
        seen = self._observers(*self.fixations.T[:2], (height, width), self._sigma(width, height))
        return {
            "layer": heatmaps.encode(layer, "PNG"),
            "observers": len(seen.observers),
            "fixations": sum(len(x) for x, _ in seen.cells),
            "sigma_px": self._sigma(width, height)[1],
            "congruency": resampling.congruency(seen),
        }

    def write_map(self) -> Record:
        """A picture of the map."""
        shown = heatmaps.overlay(self._preview, self._map(*self._preview.size))
        return {"png": heatmaps.png(shown, simulated=self.simulated)}

    def full_map(self) -> NDArray:
        """The map in the picture's own pixels. It is quicker to make than to send from a worker."""
        return self._map(*self.picture.size_px)

    def on_object(self) -> Record:
        """Which fixations lie on the dilated mask."""
        return {"hits": on_mask(self._grown, *self._on_screen)}

    def vac(self) -> Record:
        """The three variants of VAC, over the whole screen."""
        return asdict(masked_vac(self._screen_map, self._grown if self.picture.mask else None))

    def resample(self) -> Record:
        """Whole-screen entropy for the bootstrap's draws and for the split groups."""
        seen = self._observers(*self._on_screen, self._screen_shape, self._screen_sigma)
        vac, people = self.settings.vac, self.people
        return {
            "observers": len(seen.observers),
            "errors": resampling.bootstrap_errors(
                seen, people=people, resamples=vac.resamples, seed=vac.seed
            ),
            "split": resampling.split_entropy(seen, people=people, sizes=self.sizes, seed=vac.seed),
        }

    def panels(self) -> Record:
        """For the paper's figures 2 and 3: the map on the view, on its mask and on the dilation."""
        stride = -(-max(self.screen.size_px) // PREVIEW_PX)
        shaded = heatmaps.COLOURS[quantize(self._screen_map[::stride, ::stride])]
        panels = {"view": heatmaps.overlay(self._preview, self._map(*self._preview.size))}
        for name, mask in (("mask", self._mask), ("dilated", self._grown)):
            pixels = np.where(mask[::stride, ::stride, None], shaded, np.array(GREY, np.uint8))
            panels[name] = Image.fromarray(pixels)
        return {name: heatmaps.png(panel) for name, panel in panels.items()}

    @cached_property
    def _preview(self) -> Image.Image:
        if self.picture.file:
            return _reduced(self.picture.file, PREVIEW_PX)
        return _within(Image.new("RGB", self.picture.size_px, GREY), PREVIEW_PX)

    @cached_property
    def _screen_map(self) -> NDArray:
        x, y = self._on_screen
        return fixation_map(x, y, self._screen_shape, self._screen_sigma, self.fixations[:, 2])

    @cached_property
    def _mask(self) -> NDArray[np.bool_]:
        """The mask as it lay on the screen."""
        assert self.picture.mask is not None
        mask = load_mask(self.picture.mask.path)
        left, top, width, height = map(round, self.picture.place)
        screen = (-left, -top, self.screen.width_px - left, self.screen.height_px - top)
        if screen != (0, 0, width, height) or mask.shape != (height, width):
            shown = Image.fromarray(mask).resize((width, height), Image.Resampling.NEAREST)
            mask = np.asarray(shown.crop(screen).convert("L")) > 0
        if not mask.any():
            raise GazerigError(f"The mask {self.picture.mask.path} is empty. Make it again.")
        return mask

    @cached_property
    def _grown(self) -> NDArray[np.bool_]:
        return dilate(self._mask, self.settings.vac.dilation_deg * self.screen.px_per_deg)

    @property
    def _on_screen(self) -> tuple[NDArray, NDArray]:
        place, size = np.array(self.picture.place), self.picture.size_px
        x, y = (self.fixations[:, :2] * (place[2:] / size) + place[:2]).T
        return x, y

    @property
    def _screen_shape(self) -> tuple[int, int]:
        return self.screen.height_px, self.screen.width_px

    @property
    def _screen_sigma(self) -> tuple[float, float]:
        it = self.screen
        across = self.settings.maps.sigma_deg * it.px_per_deg
        return across * (it.height_px / it.height_mm) / (it.width_px / it.width_mm), across

    def _sigma(self, width: int, height: int) -> tuple[float, float]:
        """(vertical, horizontal) sigma in the pixels of the picture resized to this size."""
        (down, across), place = self._screen_sigma, self.picture.place
        return down * height / place[3], across * width / place[2]

    def _map(self, width: int, height: int) -> NDArray:
        x, y = (self.fixations[:, :2] * np.divide((width, height), self.picture.size_px)).T
        return fixation_map(x, y, (height, width), self._sigma(width, height), self.fixations[:, 2])

    def _observers(self, x: NDArray, y: NDArray, *grid: Any) -> resampling.ObserverMaps:
        weights, observer = self.fixations[:, 2], self.fixations[:, 3].astype(np.intp)
        return resampling.observer_maps(x, y, observer, weights, *grid)


def _reduced(file: File, side_px: int) -> Image.Image:
    return _within(load_image(file.path), side_px)


def _within(picture: Image.Image, side_px: int) -> Image.Image:
    shrink = min(1, side_px / max(picture.size))
    width, height = (max(1, round(side * shrink)) for side in picture.size)
    picture = picture.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=1)
    picture.info.clear()  # The file's own comments and profile are not the result's.
    return picture
