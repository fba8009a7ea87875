"""`gazerig refit`: fit a deep model's head on recorded fixations."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gazerig.analysis import metrics
from gazerig.analysis.saliency import models
from gazerig.analysis.saliency.comparison import pearson
from gazerig.analysis.saliency.observed import given_degree, load_observed
from gazerig.analysis.settings import SettingsSource
from gazerig.analysis.vac import entropy
from gazerig.analysis.wording import count
from gazerig.session.atomic import writable_folder
from gazerig.session.errors import GazerigError
from gazerig.session.progress import progress
from gazerig.stimuli.pictures import file_hash, load_picture
from gazerig.stimuli.sets import Stimulus, load_stimuli

if TYPE_CHECKING:
    from gazerig.analysis.saliency.networks.fitting import Example
    from gazerig.analysis.saliency.networks.heads import Head

HOLD_OUT_EVERY = 6


def refit(
    pictures: Path | str,
    *,
    out: Path | str,
    model: str = models.DEFAULT,
    sessions: Sequence[Path | str] | Path | str = (),
    fixations: Path | str | None = None,
    detector: str | None = None,
    analysis: SettingsSource = None,
    px_per_deg: float | None = None,
    rig: Path | str | None = None,
    from_scratch: bool = False,
    max_pictures: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    credit: str | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Write a head to the .safetensors file `out`, for `predict(model=out)`.

    Every sixth object (or picture, where none is named) is held out, from the first in name
    order. Returns NSS, CC, AUC and the correlation of entropies on those, for the new head and
    for the shipped one that it started from.

    Args:
        sessions, fixations, detector, analysis, px_per_deg, rig: The gaze, as in `predict`.
        from_scratch: Start from random weights, which needs hundreds of pictures.
        max_pictures: Fit on no more than the first so many.
        credit: The data's source, which every report by this head states.
    """
    out, name = Path(out), models.plain_name(model)
    _check(out, name, overwrite, epochs=epochs, max_pictures=max_pictures, seed=seed)
    from gazerig.analysis.saliency.networks.fitting import Example, fit_head
    from gazerig.analysis.saliency.networks.heads import ARCHITECTURES, Details, load_head

    stimuli, it, degree = load_stimuli(pictures), ARCHITECTURES[name], given_degree(px_per_deg, rig)
    if sessions and degree:
        raise GazerigError("Sessions know their own degree. Leave out --px-per-deg and --rig.")
    observed = load_observed(
        stimuli,
        sessions=sessions,
        fixations=fixations,
        px_per_deg=degree,
        detector=detector,
        analysis=analysis,
    )
    if observed is None:
        raise GazerigError("There is no gaze to fit. Give --sessions or --fixations.")
    seen = [stimuli[picture] for picture in observed.gaze]
    groups = dict(zip(seen, pd.Index(s.object or s.name for s in seen).factorize()[0], strict=True))
    held = [s for s in seen if groups[s] % HOLD_OUT_EVERY == 0]
    fitted = [s for s in seen if groups[s] % HOLD_OUT_EVERY][:max_pictures]
    if (have := len({groups[s] for s in fitted})) < HOLD_OUT_EVERY - 1:
        raise GazerigError(
            f"Only {have} objects or pictures are left to fit once every sixth is held out. "
            f"Give gaze on at least {HOLD_OUT_EVERY}."
        )

    writable_folder(out.parent)
    start = None if from_scratch else load_head(models.HEADS / f"{name}.safetensors")
    source = f"{count(len(fitted), 'picture')} of {credit or observed.source}".rstrip(".") + "."
    details = Details(
        model=name,
        credit=f"{source} Before that, on {start.details.credit}" if start else source,
        simulated=observed.simulated,
        fitted_on=[file_hash(s.path)[: models.HASH_CHARS] for s in fitted]
        + (start.details.fitted_on if start else []),
        fixations=round(np.median([len(observed.gaze[s.name].x_px) for s in fitted])),
    )
    # Features take up to 5 MB a picture, so they wait on disk.
    with tempfile.TemporaryDirectory(prefix="gazerig-features-") as folder:

        def example(stimulus: Stimulus, *, mirror: bool) -> Example:
            rgb = load_picture(stimulus.path)
            views = [it.features(view) for view in (rgb, rgb[:, ::-1])[: 1 + mirror]]
            file = Path(folder) / f"{seen.index(stimulus)}.npy"
            np.save(file, np.array(views, np.float16))
            gaze = observed.gaze[stimulus.name]
            return Example(file, views[0].shape, rgb.shape[:2], gaze, groups[stimulus])

        examples = [example(s, mirror=it.members > 1) for s in progress(fitted, "Features")]
        head = fit_head(examples, details, start=start, epochs=epochs or it.epochs, seed=seed)
        tests = [example(s, mirror=False) for s in progress(held, "Held-out features")]
        heads = {"new": head} | ({"shipped": start} if start else {})
        scores = pd.DataFrame({"head": key} | _score(heads[key], tests) for key in heads)
    head.save(out)
    return scores.assign(simulated=True) if observed.simulated else scores


def _check(out: Path, name: str, overwrite: bool, **numbers: int | None) -> None:
    if name not in models.DEEP:
        raise GazerigError(f"{name} cannot be refitted. Use one of {', '.join(models.DEEP)}.")
    if not models.deep_installed():
        raise GazerigError(f"Refitting needs the deep-learning runtime. {models.INSTALL}")
    if out.suffix != ".safetensors" or out.is_dir():
        raise GazerigError(f"--out is {out}. Give a file name that ends in .safetensors.")
    if out.exists() and not overwrite:
        raise GazerigError(f"{out} exists. Choose another --out, or add --overwrite.")
    for option, value in numbers.items():
        least = 0 if option == "seed" else 1
        if value is not None and value < least:
            raise GazerigError(f"--{option.replace('_', '-')} is {value}. Give {least} or more.")


def _score(head: "Head", examples: list["Example"]) -> dict[str, object]:
    rows = []
    for example in progress(examples, "Scoring"):
        gaze, measured = example.gaze, example.measured()
        saliency = head.saliency(example.features()[0], example.shape, gaze.px_per_deg)
        nss, auc = (score(saliency, gaze.x_px, gaze.y_px) for score in (metrics.nss, metrics.auc))
        rows.append(
            (nss, metrics.cc(saliency, measured), auc, entropy(saliency), entropy(measured))
        )
    nss, cc, auc = np.mean(rows, axis=0)[:3]
    r = pearson(*np.transpose(rows)[3:])
    return {"held_out": len(rows), "nss": nss, "cc": cc, "auc": auc, "entropy_r": r}
