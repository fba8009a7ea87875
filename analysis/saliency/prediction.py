"""`gazerig predict`: saliency maps and VAC for a folder of pictures, with no experiment."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pathvalidate import sanitize_filename
from PIL import Image

from gazerig.analysis import metrics
from gazerig.analysis.maps import fixation_map
from gazerig.analysis.pipeline import manifest
from gazerig.analysis.placement import check_masks
from gazerig.analysis.saliency import models
from gazerig.analysis.saliency.comparison import table_one
from gazerig.analysis.saliency.observed import (
    DEFAULT_PX_PER_DEG,
    Gaze,
    Observed,
    given_degree,
    load_observed,
)
from gazerig.analysis.saliency.report import GALLERY_PICTURES, thumbnail, write_prediction_report
from gazerig.analysis.vac import dilate, masked_vac
from gazerig.analysis.wording import SIMULATED, count, some
from gazerig.session.atomic import staged_folder
from gazerig.session.errors import GazerigError
from gazerig.session.progress import progress
from gazerig.session.tables import write_csv
from gazerig.stimuli.pictures import file_hash, load_mask, load_picture, picture_size
from gazerig.stimuli.sets import Stimulus, load_stimuli

if TYPE_CHECKING:
    from gazerig.analysis.settings import SettingsSource

_TABLES = ("vac.csv", "vac_objects.csv", "models.csv", "table1.csv")
_RECORD = "predict.json"


@dataclass(frozen=True, repr=False)
class Prediction:
    """What `predict` wrote. `table1` is empty without recorded gaze."""

    out: Path
    vac: pd.DataFrame
    """One row per picture, by the first model."""
    models: pd.DataFrame
    """One row per picture and model, the centre baseline among them."""
    table1: pd.DataFrame
    notes: list[str]
    """What a reader of the results must know."""

    def __repr__(self) -> str:
        return f"<Prediction {self.out}: {len(self.vac)} pictures by {self.vac['model'].iloc[0]}>"


def predict(
    pictures: Path | str,
    *,
    out: Path | str,
    model: str | Path | Sequence[str | Path] | None = None,
    px_per_deg: float | None = None,
    rig: Path | str | None = None,
    sessions: Sequence[Path | str] | Path | str = (),
    fixations: Path | str | None = None,
    detector: str | None = None,
    analysis: "SettingsSource" = None,
) -> Prediction:
    """Write `<stem>.npy` per picture, `vac.csv` and `report.html`. Each picture is the screen.

    Args:
        pictures: A stimulus set. Its practice pictures are left out.
        model: A name, `all`, a head written by `refit`, a folder of your own maps, or a list of
            these. The first one's maps go in `out`, the others' in a folder each. Default:
            `dinov2`, or `itti-koch` without the extra `deep`.
        px_per_deg, rig: One degree in the picture's pixels. Default: the sessions', else 64.
        sessions, fixations, detector, analysis: Gaze for `table1.csv`; see `load_observed`.
    """
    out, stimuli = Path(out), load_stimuli(pictures)
    notes: list[str] = []
    check_masks(stimuli)
    px_per_deg = given_degree(px_per_deg, rig)
    typed = _asked_for(model, notes)
    _check_out(out, typed)
    chosen = [models.load_model(it, [s.name for s in stimuli.main]) for it in typed]
    if len({it.name.casefold() for it in chosen}) < len(chosen):
        raise GazerigError(f"Two of {some(typed, 9)} share a name. Drop or rename one.")
    observed = load_observed(
        stimuli,
        sessions=sessions,
        fixations=fixations,
        px_per_deg=px_per_deg,
        detector=detector,
        analysis=analysis,
    )
    gaze = observed.gaze if observed else {}
    usual = float(np.median([it.px_per_deg for it in gaze.values()])) if gaze else None
    origin = (
        "--rig" if rig else "--px-per-deg" if px_per_deg else "the sessions" if sessions else ""
    )
    notes.append(
        f"One degree is {px_per_deg or usual or DEFAULT_PX_PER_DEG:.4g} px, "
        + (f"from {origin}." if origin else "the default. Set it with --px-per-deg or --rig.")
    )
    if px_per_deg and usual and abs(usual / px_per_deg - 1) > 0.05:
        notes.append(f"Measured VAC keeps the sessions' own degree, {usual:.4g} px.")
    if not (px_per_deg or usual):
        notes += _assumed_extent(chosen, stimuli.main)

    outdated = _earlier_maps(out) | {out / name for name in _TABLES}
    with staged_folder(out) as stage:
        run = _Run(chosen, stage)
        stems = _stems([it.name for it in stimuli.main])
        for stimulus in progress(stimuli.main, "Predicting"):
            own = gaze.get(stimulus.name)
            degree = px_per_deg or (own.px_per_deg if own else usual)
            run.add(stimulus, stems[stimulus.name], degree, own)
        views = pd.DataFrame(run.rows)
        notes += _remarks(views, run.chosen, stimuli.main, observed)
        simulated = any(it.simulated for it in chosen) or bool(observed and observed.simulated)
        tables = _tables(views, compared=observed is not None)
        for name, table in tables.items():
            write_csv(table.assign(simulated=True) if simulated else table, stage / name)
        used = {"gazerig": version("gazerig"), "pictures": str(pictures), "simulated": simulated}
        used |= {"models": {it.name: it.about for it in run.models}, "notes": notes}
        used["maps"] = maps = sorted(
            it.relative_to(stage).as_posix() for it in stage.rglob("*.npy")
        )
        (stage / _RECORD).write_text(json.dumps(used, indent=2), encoding="utf-8")
        write_prediction_report(
            stage / "report.html", tables, run.models, run.gallery, notes, simulated=simulated
        )
    for file in outdated - {out / name for name in [*maps, *tables]}:
        file.unlink(missing_ok=True)
    return Prediction(
        out, tables["vac.csv"], views, tables.get("table1.csv", pd.DataFrame()), notes
    )


@dataclass
class _Run:
    """Every model on one picture after another, so that few maps are in memory at a time."""

    chosen: list[models.Model]
    stage: Path
    rows: list[dict[str, Any]] = field(default_factory=list)
    gallery: list[tuple[Image.Image, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        has_centre = any(it.name == "centre" for it in self.chosen)
        self.models = self.chosen + ([] if has_centre else [models.load_model("centre", [])])

    def add(self, stimulus: Stimulus, stem: str, known: float | None, gaze: Gaze | None) -> None:
        """`known` is one degree in pixels, or None if nothing says what it is."""
        rgb, px_per_deg = load_picture(stimulus.path), known or DEFAULT_PX_PER_DEG
        shape, mask = rgb.shape[:2], load_mask(stimulus.mask) if stimulus.mask else None
        if mask is not None and not (mask.shape == shape and mask.any()):
            raise GazerigError(
                f"{stimulus.mask} is empty, or not the size of {stimulus.name}. Make it again."
            )
        grown = None if mask is None else dilate(mask, px_per_deg)
        label = {"stimulus": stimulus.name, "object": stimulus.object, "view": stimulus.view}
        if gaze:
            measured = fixation_map(gaze.x_px, gaze.y_px, shape, gaze.px_per_deg)
            around = None if mask is None else dilate(mask, gaze.px_per_deg)
            truth = gaze.on_screen() if gaze.on_screen else masked_vac(measured, around)
        shown = len(self.rows) < GALLERY_PICTURES * len(self.models)

        for place, model in enumerate(self.models):
            saliency = model.saliency(stimulus.name, rgb, known)
            saliency = saliency / np.float32(saliency.sum(dtype=float) or 1)
            result = masked_vac(saliency, grown)
            row = label | {"model": model.name, "px_per_deg": px_per_deg} | asdict(result)
            if model.needs_degree:
                row["smoothing_px_per_deg"] = known or max(shape) / models.SCREEN_DEG
            if gaze:
                row |= {
                    "measured_entropy_bits": truth.entropy_bits,
                    "measured_vac": truth.vac,
                    "nss": metrics.nss(saliency, gaze.x_px, gaze.y_px),
                    "cc": metrics.cc(saliency, measured),
                    "auc": metrics.auc(saliency, gaze.x_px, gaze.y_px),
                }
            self.rows.append(row)
            if place < len(self.chosen):
                folder = self.stage / (sanitize_filename(model.name) if place else "")
                (folder / stem).parent.mkdir(parents=True, exist_ok=True)
                np.save(folder / f"{stem}.npy", saliency)
            if shown and not place:
                caption = f"{stimulus.name}: VAC {result.vac:.2f}"
                self.gallery.append((thumbnail(rgb, saliency), caption))
                if gaze:
                    caption = f"{stimulus.name}, measured: VAC {truth.vac:.2f}"
                    self.gallery.append((thumbnail(rgb, measured), caption))


def _stems(names: list[str]) -> dict[str, str]:
    """Each name without its suffix, unless two maps could then share a file."""
    stems = {name: name.rpartition(".")[0] for name in names}
    uses = Counter(it.casefold() for it in [*names, *stems.values()])
    return {name: stem if uses[stem.casefold()] == 1 else name for name, stem in stems.items()}


def _earlier_maps(out: Path) -> set[Path]:
    try:
        names = json.loads((out / _RECORD).read_bytes())["maps"]
    except (OSError, ValueError, KeyError):
        return set()
    return {out / name for name in names} & set(out.rglob("*.npy"))


def _check_out(out: Path, typed: list[str | Path]) -> None:
    """Only an earlier prediction may be replaced, and not one whose maps are being read."""
    taken = any(out.glob("*.npy")) or any((out / it).exists() for it in (*_TABLES, "report.html"))
    foreign = (out / manifest.NAME).exists() or (taken and not (out / _RECORD).exists())
    if foreign or out.resolve() in [Path(it).resolve() for it in typed if Path(it).is_dir()]:
        raise GazerigError(f"{out} holds results or maps that would be lost. Choose another --out.")


def _asked_for(model: Any, notes: list[str]) -> list[str | Path]:
    typed = [model] if isinstance(model, str | Path) else list(model or [])
    if not typed and not models.deep_installed():
        notes.append(
            "The model is itti-koch because the extra `deep` is not installed. The default model "
            f"predicts gaze far better. {models.INSTALL}"
        )
        return ["itti-koch"]
    every = [*models.DEEP, "itti-koch"]
    groups = (every if models.plain_name(it) == "all" else [it] for it in typed or [models.DEFAULT])
    return list(dict.fromkeys(it for group in groups for it in group))


def _assumed_extent(chosen: list[models.Model], stimuli: list[Stimulus]) -> list[str]:
    names = [it.name for it in chosen if it.needs_degree]
    side_px = models.SCREEN_DEG * DEFAULT_PX_PER_DEG
    if not names or all(max(picture_size(it.path)) == side_px for it in stimuli):
        return []
    return [
        f"With no degree given, {some(names)} smooths each map as if the picture's longer side "
        f"spanned {models.SCREEN_DEG} degrees, as {side_px:g} px do at the default."
    ]


def _tables(views: pd.DataFrame, *, compared: bool) -> dict[str, pd.DataFrame]:
    first = views[views["model"] == views["model"].iloc[0]].reset_index(drop=True)
    first["centre_vac"] = views.loc[views["model"] == "centre", "vac"].to_numpy()
    first["size_only"] = 1 / first["surface_ratio"]
    tables = {"vac.csv": first, "models.csv": views}
    if len(named := first[first["object"] != ""]):
        means = named.assign(views=1).groupby(["object", "model"], as_index=False)
        how = dict.fromkeys(first.select_dtypes("number"), "mean")
        tables["vac_objects.csv"] = means.agg({"views": "sum"} | how)
    if compared:
        tables["table1.csv"] = table_one(views)
    return tables


def _remarks(
    views: pd.DataFrame,
    chosen: list[models.Model],
    stimuli: list[Stimulus],
    observed: Observed | None,
) -> list[str]:
    notes = []
    if stimuli[0].mask is None:
        notes.append("The set has no masks, so the surface ratio is 1 and VAC is the entropy.")
    if len(blank := views.loc[views["vac"].isna(), "stimulus"].unique()):
        notes.append(f"The map of {some(blank)} is zero everywhere, so it has no VAC.")
    notes += [f"{SIMULATED}: {it.name} was fitted on it." for it in chosen if it.simulated]
    if observed is None:
        return notes
    notes.append(
        f"Scores are against {observed.source}, on {len(observed.gaze)} of {len(stimuli)} pictures."
    )
    if part := sum(it.on_screen is not None for it in observed.gaze.values()):
        notes.append(
            f"{count(part, 'picture')} did not fill the sessions' screen. Measured VAC is over "
            "that screen, as in analyze, and predicted VAC over the picture: compare how they "
            "vary, and not their levels."
        )
    if observed.simulated:
        notes.append(f"{SIMULATED}: the scores check the software and say nothing about people.")
    hashes = [file_hash(it.path)[: models.HASH_CHARS] for it in stimuli if it.name in observed.gaze]
    for model in chosen:
        if seen := sum(it in model.fitted_on for it in hashes):
            notes.append(
                f"{model.name} was fitted on {count(seen, 'picture')} of these, so its scores are "
                "better than on new pictures."
            )
    return notes
