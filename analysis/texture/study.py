"""A texture cohort as the models see it: per pair, its maps, fixations and score."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.analysis.cohort import load_cohort
from gazerig.analysis.pipeline.cache import Cache, Record, digest
from gazerig.analysis.pipeline.parallel import Workers
from gazerig.analysis.ratings import score_ratings
from gazerig.analysis.saliency.itti_koch import itti_koch
from gazerig.analysis.settings import SettingsSource, resolve_settings
from gazerig.analysis.texture.error import structural_error
from gazerig.analysis.texture.grid import CELL_PX, block_means, cell_layers, intensity_map
from gazerig.analysis.texture.rating import as_inputs, rating_features
from gazerig.analysis.texture.settings import EdgeSettings, TextureSettings
from gazerig.analysis.wording import some
from gazerig.session.errors import GazerigError
from gazerig.stimuli.pictures import file_hash, load_picture, picture_size
from gazerig.stimuli.sets import Stimulus

MIN_PAIRS = 4
CACHE = ".texture-cache"
NORMALISATIONS = {
    "standard": "standardised to mean 0 and SD 1 over all the syntheses of each input",
    "peak": "divided by the greatest error among each input's syntheses",
    "raw": "raw",
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Pair:
    """A synthesis and its input.

    `fixations` has `participant`, `row` (the trial), `order` (its place in the trial),
    `duration_s`, and `x_px`, `y_px` in the synthesis's own pixels; those elsewhere are left out.
    `score` is NaN where nobody rated the pair. `irregularity` is the input's, beside a raw
    error; normalising leaves no use for it, and sets it to 0.
    """

    stimulus: Stimulus
    edges: EdgeSettings
    size_px: tuple[int, int]
    error: np.ndarray
    saliency: np.ndarray
    fixations: pd.DataFrame
    score: float
    irregularity: float = 0.0

    @cached_property
    def layers(self) -> dict[str, np.ndarray]:
        return cell_layers(self.error) | {"S": self.saliency}

    @cached_property
    def intensity(self) -> np.ndarray:
        x, y, duration = (self.fixations[name] for name in ("x_px", "y_px", "duration_s"))
        return intensity_map(x, y, duration, self.saliency.shape)

    @cached_property
    def fixated_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Each fixation's x and y, counted in cells."""
        x, y = self.fixations[["x_px", "y_px"]].to_numpy().T / CELL_PX
        return x, y

    def rating_inputs(self, fixation_map: np.ndarray, radius: float) -> np.ndarray:
        """What the rating network is given, if gaze is taken to follow this map."""
        error, own = self.layers["E"], self.irregularity
        return as_inputs(rating_features(error, fixation_map, radius=radius, irregularity=own))

    def seen_by(self, people: Collection[str]) -> Pair:
        return replace(self, fixations=self.fixations[self.fixations["participant"].isin(people)])


@dataclass(frozen=True, repr=False)
class Study:
    """The pairs that were looked at. `notes` say what was left out, and why."""

    pairs: list[Pair]
    participants: list[str]
    rating_scale: tuple[float, float]
    simulated: bool
    notes: list[str]
    normalisation: str = "raw"

    def __repr__(self) -> str:
        return f"<Study: {len(self.pairs)} pairs, {len(self.participants)} participants>"

    def edge_table(self) -> pd.DataFrame:
        """The edge settings that each input texture got."""
        edges = {pair.stimulus.input: pair.edges for pair in self.pairs}
        return pd.DataFrame([{"input": name} | own.model_dump() for name, own in edges.items()])

    def normalised(self, method: str = "standard") -> Study:
        """With the error maps of each input's syntheses put on one scale: see `NORMALISATIONS`.

        A lone synthesis scaled by itself would lose the size of its errors, which is what the
        rating model goes by. So if an input has only one, all errors stay raw, with a note.
        """
        if method == "raw":
            return self
        groups: dict[str, list[np.ndarray]] = {}
        for pair in self.pairs:
            groups.setdefault(pair.stimulus.input, []).append(pair.error.ravel())
        if lone := [name for name, maps in groups.items() if len(maps) == 1]:
            note = f"Errors stay raw: normalising needs two syntheses of each input ({some(lone)})."
            logger.warning("%s", note)
            return replace(self, notes=[*self.notes, note])
        scales = {}
        for name, maps in groups.items():
            pooled = np.concatenate(maps)
            scales[name] = (0, pooled.max()) if method == "peak" else (pooled.mean(), pooled.std())
        pairs = []
        for pair in self.pairs:
            zero, unit = scales[pair.stimulus.input]
            pairs.append(replace(pair, error=(pair.error - zero) / (unit or 1), irregularity=0.0))
        return replace(self, pairs=pairs, normalisation=method)

    def shuffled(self, seed: int) -> Study:
        """A control: each pair gets the gaze and score of another, at the same relative places."""
        order = np.random.default_rng(seed).permutation(len(self.pairs))
        pairs = list(self.pairs)
        for taker, giver in zip(order, np.roll(order, 1), strict=True):
            own, other = self.pairs[taker], self.pairs[giver]
            fixations = other.fixations.copy()
            fixations[["x_px", "y_px"]] *= np.divide(own.size_px, other.size_px)
            pairs[taker] = replace(own, fixations=fixations, score=other.score)
        return replace(self, pairs=pairs)


@dataclass
class _Maps:
    """The job that gives one pair its raw error and its Itti-Koch saliency."""

    input: Path
    synthesis: Path
    edges: EdgeSettings

    def keys(self) -> dict[str, str]:
        hashes = file_hash(self.input), file_hash(self.synthesis)
        return {"maps": digest(*hashes, self.edges.model_dump())}

    def cost(self) -> tuple[int, float]:
        # No seconds, so that threads are used: matching releases the GIL.
        return 200 * int(np.prod(picture_size(self.synthesis))), 0.0

    def maps(self) -> Record:
        result = structural_error(self.input, self.synthesis, settings=self.edges)
        saliency = block_means(itti_koch(load_picture(self.synthesis)), CELL_PX)
        return {
            "error": result.error,
            "irregularity": result.irregularity,
            "saliency": saliency,
            "edges": result.settings.model_dump(),
        }


def load_study(
    paths: Iterable[Path | str] | Path | str,
    *,
    stimuli: Path | str | None,
    settings: TextureSettings,
    analysis: SettingsSource = None,
    workers: Workers,
    cache: Path | None = None,
) -> Study:
    """ClearView fixations, scores and raw error maps of the sessions in `paths`.

    `analysis` is the settings of `gazerig analyze`, for its exclusions or another detector.
    Maps are kept in the folder `cache`, under a hash of the pictures, the settings and the code.
    """
    rules = resolve_settings(analysis)
    cohort = load_cohort(
        paths, stimuli=stimuli, detector=rules.detector or "clearview", settings=rules
    )
    if cohort.stimuli is None:
        raise GazerigError("The sessions' pictures were not found. Give their folder: --stimuli.")
    names = set(cohort.trials["stimulus"])
    shown = [stimulus for stimulus in cohort.stimuli if stimulus.name in names]
    fixations = cohort.fixations.sort_values(["row", "onset_s"])
    fixations["order"] = fixations.groupby("row").cumcount()
    on_synthesis = fixations.loc[
        fixations["panel"] == "synthesis",
        ["stimulus", "participant", "row", "order", "duration_s", "picture_x_px", "picture_y_px"],
    ].rename(columns={"picture_x_px": "x_px", "picture_y_px": "y_px"})
    gaze = dict(iter(on_synthesis.groupby("stimulus", observed=True)))
    paired = [stimulus for stimulus in shown if stimulus.input]
    kept = [stimulus for stimulus in paired if stimulus.name in gaze]
    if len(kept) < MIN_PAIRS:
        raise GazerigError(
            f"These sessions show {len(paired)} syntheses with an input texture, {len(kept)} of "
            f"them fixated; the models need {MIN_PAIRS} or more. Give sessions of the textures "
            "protocol, and with --stimuli the set whose stimuli.csv has an `input` column."
        )
    edges = settings.edges_for(sorted({s.input for s in cohort.stimuli if s.input}))
    jobs = [_Maps(s.input_path, s.path, edges[s.input]) for s in kept if s.input_path]
    scores = score_ratings(cohort.trials, limit_sd=rules.ratings.limit_sd)
    scores = scores.set_index("stimulus")["score"]
    store, pairs = Cache(cache), []
    for stimulus, made in zip(kept, store.run(jobs, workers, "Structural error"), strict=True):
        if isinstance(made, GazerigError):
            raise made
        maps = made["maps"]
        pairs.append(
            Pair(
                stimulus=stimulus,
                edges=EdgeSettings(**maps["edges"]),
                size_px=picture_size(stimulus.path),
                error=maps["error"],
                saliency=maps["saliency"],
                fixations=gaze[stimulus.name].drop(columns="stimulus"),
                score=float(scores.get(stimulus.name, np.nan)),
                irregularity=maps["irregularity"],
            )
        )
    store.prune()
    left_out = {
        "Left out, not being in the stimulus set": sorted(names - {s.name for s in shown}),
        "Left out, having no input texture": [s.name for s in shown if not s.input],
        "Left out, having no fixation": [s.name for s in paired if s.name not in gaze],
        "Rated by nobody": [pair.stimulus.name for pair in pairs if np.isnan(pair.score)],
    }
    notes = [f"{why}: {some(which)}." for why, which in left_out.items() if which]
    for note in notes:
        logger.warning("%s", note)
    ratings = cohort.trials["rating"].dropna().to_numpy(float)
    return Study(
        pairs=pairs,
        participants=sorted(set(cohort.trials["participant"])),
        rating_scale=(float(ratings.min(initial=1)), float(ratings.max(initial=5))),
        simulated=bool(cohort.simulated),
        notes=cohort.notes + notes,
    )
