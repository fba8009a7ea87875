"""A protocol, a rig and a stimulus set, checked against each other before anyone sits down."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gazerig.experiment.order import separated, shuffled
from gazerig.experiment.scenes import Panel, Pictures
from gazerig.experiment.settings import ProtocolSettings
from gazerig.session.errors import GazerigError
from gazerig.session.progress import progress
from gazerig.session.rig import Rig
from gazerig.stimuli.pictures import file_hash, load_picture
from gazerig.stimuli.sets import Stimulus, StimulusSet


@dataclass(frozen=True)
class Trial:
    """One planned trial. `number` is its place in the order, from 1; practice is block 0."""

    number: int
    block: int
    pictures: Pictures

    @property
    def stimulus(self) -> Stimulus:
        return self.pictures.stimulus

    @property
    def practice(self) -> bool:
        return self.stimulus.practice

    def __repr__(self) -> str:
        return f"<Trial {self.number}, block {self.block}: {self.stimulus.name}>"


class Study:
    """Decodes, hashes and lays out every picture that the session may show.

    `trials` keeps that many main trials, the same ones for every participant, and no practice.
    """

    def __init__(
        self,
        settings: ProtocolSettings,
        rig: Rig,
        stimuli: StimulusSet,
        trials: int | None = None,
    ):
        self.settings, self.rig, self.folder = settings, rig, stimuli.folder
        self.full_length = len(stimuli.main)
        main, practice = stimuli.main, stimuli.practice[: settings.practice_trials]
        if trials is not None:
            if not 1 <= trials <= len(main):
                raise GazerigError(f"--trials is {trials}. Give 1 to {len(main)}, the set's size.")
            main, practice = self._ordered(main, "")[:trials], []
        self._main, self._practice = main, practice
        self._ordered(main, "")
        chosen = [self._as_shown(stimulus) for stimulus in practice + main]
        paths = sorted({p for it in chosen for p in (it.path, it.input_path, it.mask) if p})
        with ThreadPoolExecutor() as pool:
            facts = list(progress(pool.map(_inspect, paths), "Checking pictures", total=len(paths)))
        self.hashes = {path: digest for path, (digest, _) in zip(paths, facts, strict=True)}
        self._sizes = {path: size for path, (_, size) in zip(paths, facts, strict=True)}
        self.pictures = {stimulus.name: self._laid_out(stimulus) for stimulus in chosen}

    def plan(self, participant: str) -> list[Trial]:
        """Practice first, then the main trials in blocks of near-equal length."""
        main = self._ordered(self._main, participant)
        blocks = min(self.settings.blocks, len(main))
        order = [(0, stimulus) for stimulus in self._practice]
        order += [(1 + i * blocks // len(main), stimulus) for i, stimulus in enumerate(main)]
        return [
            Trial(number, block, self.pictures[stimulus.name])
            for number, (block, stimulus) in enumerate(order, 1)
        ]

    def planned_row(self, trial: Trial) -> dict[str, Any]:
        it = trial.stimulus
        return {
            "trial": trial.number,
            "stimulus": it.name,
            "stimulus_sha256": self.hashes[it.path],
            "mask_sha256": self.hashes[it.mask] if it.mask else "",
            "input": it.input,
            "input_sha256": self.hashes[it.input_path] if it.input_path else "",
            "object": it.object,
            "view": it.view,
            "method": it.method,
            "block": trial.block,
            "practice": it.practice,
        }

    def placement_row(self, trial: Trial) -> dict[str, Any]:
        panel, left = trial.pictures.panel, trial.pictures.input_panel
        width, height = self._sizes[panel.path]
        row = {"picture_width_px": width, "picture_height_px": height, "scale": panel.scale}
        for edge in ("left_px", "top_px", "width_px", "height_px"):
            row[edge] = getattr(panel, edge)
            if left:
                row[f"input_{edge}"] = getattr(left, edge)
        return row

    def _ordered(self, stimuli: list[Stimulus], participant: str) -> list[Stimulus]:
        order = shuffled(stimuli, f"{self.settings.seed}\n{participant}", lambda it: it.name)
        if not self.settings.avoid_repeats:
            return order
        if not any(it.object or it.input for it in order):
            raise GazerigError(
                f"`avoid_repeats` needs each picture's object or input. List them in "
                f"{self.folder / 'stimuli.csv'}, or turn it off."
            )
        group: Callable[[Stimulus], str] = lambda it: it.object or it.input or it.name  # noqa: E731
        return separated(order, group)

    def _as_shown(self, stimulus: Stimulus) -> Stimulus:
        if self.settings.layout == "single":
            return replace(stimulus, input="", input_path=None)
        if not stimulus.input_path:
            raise GazerigError(
                f"{stimulus.path} has no input texture to show beside it. Name one in "
                f"{self.folder / 'stimuli.csv'}, with the columns `stimulus` and `input`."
            )
        return stimulus

    def _laid_out(self, stimulus: Stimulus) -> Pictures:
        if stimulus.mask and self._sizes[stimulus.mask] != self._sizes[stimulus.path]:
            raise GazerigError(f"{stimulus.mask} is not the size of its picture. Make it again.")
        paths = [path for path in (stimulus.input_path, stimulus.path) if path]
        sizes = [self._sizes[path] for path in paths]
        screen_width, screen_height = self.rig.geometry.size_px
        gap = self.settings.gap_px * (len(paths) - 1)
        width, height = sum(size[0] for size in sizes), max(size[1] for size in sizes)
        room = min((screen_width - gap) / width, screen_height / height)
        scale = {"none": 1.0, "shrink": min(room, 1.0), "screen": room}[self.settings.fit]
        if scale > room or room <= 0:
            beside = f", with {stimulus.input} and `gap_px` beside it," if stimulus.input else ""
            raise GazerigError(
                f"{stimulus.path}{beside} needs {width + gap}x{height} px, and the screen has "
                f"{screen_width}x{screen_height}. Use smaller pictures, or set `fit: shrink` in "
                "the protocol's YAML file."
            )
        shown = [[max(1, int(side * scale + 1e-6)) for side in size] for size in sizes]
        left = (screen_width - gap - sum(size[0] for size in shown)) // 2
        panels = []
        for path, (width, height) in zip(paths, shown, strict=True):
            panels.append(Panel(path, left, (screen_height - height) // 2, width, height, scale))
            left += width + gap
        return Pictures(stimulus, *reversed(panels))


def _inspect(path: Path) -> tuple[str, tuple[int, int]]:
    # Only a full decode finds a truncated file.
    height, width, _ = load_picture(path).shape
    return file_hash(path), (width, height)
