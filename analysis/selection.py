"""`gazerig stimuli select`: a stimulus set that covers the range of VAC evenly."""

import logging
import shutil
import tempfile
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazerig.analysis.placement import match_names
from gazerig.analysis.wording import SIMULATED, count, some
from gazerig.session.errors import GazerigError
from gazerig.session.tables import read_table, write_csv
from gazerig.stimuli.defects import load_defects
from gazerig.stimuli.sets import COLUMNS, DEFECTS, MASK_SUFFIX, Stimulus, StimulusSet, load_stimuli
from gazerig.stimuli.writing import new_set, save_manifest

log = logging.getLogger(__name__)


def select_stimuli(
    stimuli: Path | str,
    *,
    n: int,
    out: Path | str,
    vac: Path | str | None = None,
    by: Literal["object", "view"] | None = None,
    model: str | Path | None = None,
    px_per_deg: float | None = None,
    rig: Path | str | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Copy `n` objects or views of a set to `out`, with their masks and the practice pictures.

    The lab's own columns of stimuli.csv, and any defects.csv, come along.
    Returns `selection.csv`: the chosen, in order of VAC, each with its evenly spaced target.

    Args:
        vac: The `vac.csv` of `analyze` or of `predict`, or the folder that holds it. Without it
            VAC is predicted, with `model`, `px_per_deg` and `rig` as in `predict`.
        by: `object` ranks objects by the mean over their views, and keeps all the views.
            Default: `object` if every picture of the set names one, else `view`.
    """
    source = load_stimuli(stimuli)
    if Path(out).resolve() == source.folder.resolve():
        raise GazerigError(f"{out} is the set itself. Choose another folder with --out.")
    if vac is not None and (model, px_per_deg, rig) != (None, None, None):
        raise GazerigError(
            "--model, --px-per-deg and --rig are for predicting. Drop them or --vac."
        )
    unnamed = [it.name for it in source.main if not it.object]
    by = by or ("view" if unnamed else "object")
    if by == "object" and unnamed:
        raise GazerigError(
            f"{some(unnamed)}: no object is named in stimuli.csv. Name them, or use --by view."
        )
    unit = {it.name: it.object if by == "object" else it.name for it in source.main}
    _check_count(n, len(set(unit.values())), by)

    with new_set(out, overwrite=overwrite, sources=[it.path for it in source]) as stage:
        table = _predicted(source, model, px_per_deg, rig) if vac is None else _read(vac, source)
        known = table.dropna(subset="vac").set_index("stimulus")["vac"]
        known = known[known.index.isin(unit)]
        if missing := [name for name in unit if name not in known]:
            log.warning("There is no VAC for %s, so only the rest count.", some(missing))
        values = known.groupby(unit).mean()
        _check_count(n, len(values), by)
        picks, targets = even_cover(values, n)
        chosen = pd.DataFrame(
            {
                "object" if by == "object" else "stimulus": values.index[picks],
                "vac": values.to_numpy()[picks],
                "target_vac": targets,
            }
        )
        if "simulated" in table and table["simulated"].astype(str).str.lower().eq("true").any():
            log.warning("%s: this VAC says nothing about people.", SIMULATED)
            chosen["simulated"] = True
        wanted = set(values.index[picks])
        kept = [it for it in source if it.practice or unit[it.name] in wanted]
        _copy(kept, stage)
        if len(defects := load_defects(source.folder)):
            write_csv(defects[defects["stimulus"].isin([it.name for it in kept])], stage / DEFECTS)
        write_csv(chosen, stage / "selection.csv")
    return chosen


def even_cover(values: ArrayLike, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices of `n` different values nearest to `n` even steps over their range, and the steps.

    The sum of squared distances is the least possible. One pick aims at the middle of the range.
    """
    values = np.asarray(values, float)
    order = np.argsort(values, kind="stable")
    ranked = values[order]
    ends = ranked[[0, -1]]
    targets = np.linspace(ends[0], ends[1], n) if n > 1 else ends.mean(keepdims=True)
    # The best picks rise with their targets, so pick k is ranked[k + skipped] with skipped rising.
    spare = len(ranked) - n + 1
    best: np.ndarray = np.zeros(spare)
    improves = []
    for k, target in enumerate(targets):
        cost = best + (ranked[k : k + spare] - target) ** 2
        best = np.minimum.accumulate(cost)
        improves.append(cost == best)
    picks, skipped = np.empty(n, int), spare - 1
    for k in reversed(range(n)):
        skipped = int(np.flatnonzero(improves[k][: skipped + 1])[-1])
        picks[k] = k + skipped
    return order[picks], targets


def _check_count(n: int, available: int, by: str) -> None:
    if not 1 <= n <= available:
        raise GazerigError(
            f"Cannot pick {n} from {count(available, by)}. Give --n from 1 to {available}"
            + (", or use --by view." if by == "object" else ".")
        )


def _predicted(
    source: StimulusSet, model: str | Path | None, px_per_deg: float | None, rig: Path | str | None
) -> pd.DataFrame:
    from gazerig.analysis.saliency.prediction import predict

    with tempfile.TemporaryDirectory() as out:
        result = predict(source.folder, out=out, model=model, px_per_deg=px_per_deg, rig=rig)
    log.info("VAC is predicted by %s. %s", result.vac["model"].iloc[0], " ".join(result.notes))
    return result.vac


def _read(given: Path | str, source: StimulusSet) -> pd.DataFrame:
    path = Path(given) / "vac.csv" if Path(given).is_dir() else Path(given)
    aliases = dict.fromkeys(["image", "picture", "file"], "stimulus")
    table = read_table(path, required=["stimulus", "vac"], aliases=aliases, numeric=["vac"])
    table["stimulus"] = table["stimulus"].map(match_names(table["stimulus"].unique(), source))
    ours = table[table["stimulus"].isin([it.name for it in source.main])]
    if ours["vac"].isna().all():
        raise GazerigError(f"{path} has no VAC for any picture of {source.folder}. Check both.")
    if len(twice := ours.loc[ours["stimulus"].duplicated(), "stimulus"]):
        raise GazerigError(f"{path} lists {some(twice.unique())} more than once. Keep one row.")
    if len(odd := ours.loc[np.isinf(ours["vac"]) | (ours["vac"] < 0), "stimulus"]):
        raise GazerigError(f"{path}: the VAC of {some(odd)} is negative or infinite. Correct it.")
    return ours


def _copy(stimuli: list[Stimulus], stage: Path) -> None:
    """Byte for byte, so that the pictures keep the hashes that earlier sessions recorded."""
    for it in stimuli:
        mask = it.name.rpartition(".")[0] + MASK_SUFFIX
        for path, name in ((it.path, it.name), (it.mask, mask), (it.input_path, it.input)):
            if path is not None:
                (stage / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, stage / name)
    rows = [
        {"stimulus": it.name} | {key: getattr(it, key) for key in COLUMNS[1:]} | it.extra
        for it in stimuli
    ]
    save_manifest(rows, stage)
