"""The report of `gazerig predict`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from gazerig.analysis.heatmaps import overlay
from gazerig.analysis.report import page
from gazerig.analysis.saliency.comparison import SIZE_ONLY, pearson
from gazerig.analysis.saliency.grids import resize
from gazerig.analysis.saliency.models import Model
from gazerig.analysis.wording import count

GALLERY_PICTURES = 120
_THUMBNAIL_PX = 400
_HEADINGS = {
    "stimulus": "Picture",
    "object": "Object",
    "model": "Model",
    "views": "Views",
    "view_r": "View-wise r",
    "view_r_low": "95% from",
    "view_r_high": "to",
    "view_partial_r": "View-wise, size held",
    "objects": "Objects",
    "object_r": "Object-wise r",
    "object_partial_r": "Object-wise, size held",
    "entropy_bits": "Entropy (bits)",
    "surface_ratio": "Surface ratio",
    "vac": "Predicted VAC",
    "measured_vac": "Measured VAC",
    "centre_vac": "Centre baseline",
    "size_only": "1 / ratio",
    "nss": "NSS",
    "cc": "CC",
    "auc": "AUC",
}


def thumbnail(rgb: np.ndarray, saliency: np.ndarray) -> Image.Image:
    small = Image.fromarray(rgb)
    small.thumbnail((_THUMBNAIL_PX, _THUMBNAIL_PX), Image.Resampling.BILINEAR, reducing_gap=1)
    return overlay(small, resize(saliency, small.size[::-1]))


def write_prediction_report(
    path: Path,
    tables: Mapping[str, pd.DataFrame],
    models: Sequence[Model],
    gallery: Sequence[tuple[Image.Image, str]],
    notes: Sequence[str],
    *,
    simulated: bool,
) -> None:
    """`tables` are the CSV files by name; `gallery` has overlays of the first model's maps."""
    views = tables["vac.csv"]
    headline = {
        "Model": models[0].name,
        "Pictures": len(views),
        "Predicted VAC": f"{views['vac'].min():.2f} to {views['vac'].max():.2f}",
    }
    summary = [
        page.facts(headline),
        "VAC is the entropy of a picture's saliency map over the share of the picture that its "
        "dilated mask covers. High values mean dispersed attention. Each picture is the screen.",
        page.bullets(notes),
        page.heading("Models"),
        page.bullets(f"{model.name}: {model.about}" for model in models),
    ]
    sections = [page.Section("Summary", summary)]
    if "table1.csv" in tables:
        sections.append(_agreement(tables["table1.csv"], tables["models.csv"]))
    listing = [_size_remark(views), _table(views.drop(columns="model"))]
    if "vac_objects.csv" in tables:
        objects = tables["vac_objects.csv"].drop(columns="model")
        listing += [page.heading("Per object"), _table(objects, "Means over each object's views.")]
    cut = f"The first {GALLERY_PICTURES} are shown." if len(views) > GALLERY_PICTURES else ""
    sections += [
        page.Section("Predicted VAC", listing),
        page.Section("Maps", [cut, page.gallery(gallery, width_px=_THUMBNAIL_PX)]),
    ]
    page.write_report(
        path,
        title="Predicted attention",
        subtitle=f"{count(len(views), 'picture')}, {models[0].name}",
        sections=sections,
        simulated=simulated,
    )


def _table(frame: pd.DataFrame, caption: str = "") -> str:
    filled = [name for name in _HEADINGS if name in frame and (frame[name] != "").any()]
    return page.table(frame[filled].rename(columns=_HEADINGS), caption)


def _size_remark(views: pd.DataFrame) -> str:
    r = pearson(views["vac"], views["size_only"])
    if np.isnan(r):
        return ""
    return page.note(
        f"Predicted VAC correlates at r = {r:.2f} with 1 / surface ratio, the size-only baseline: "
        f"object size alone accounts for {r**2:.0%} of its variance in this set."
    )


def _agreement(table1: pd.DataFrame, views: pd.DataFrame) -> page.Section:
    caption = (
        "Table 1. Pearson's r between predicted and measured VAC. Predicted and measured VAC are "
        "divided by the same surface ratio, so compare each model with size-only (1 / ratio), and "
        "read the partial correlation with size held. NSS, CC and AUC score the maps. A dash is "
        "undefined: under five pictures or objects, no masks, or a constant predictor."
    )
    return page.Section(
        "Against measured VAC",
        [_table(table1, caption), _scatter(table1, views.dropna(subset="measured_vac"))],
    )


@page.chart_style()
def _scatter(table1: pd.DataFrame, views: pd.DataFrame) -> str:
    from matplotlib.figure import Figure

    sized = views["surface_ratio"].nunique() > 1
    panels = table1[sized | (table1["model"] != SIZE_ONLY)]
    columns = min(len(panels), 3 if len(panels) in (5, 6) else 4)
    rows = -(-len(panels) // columns)
    chart = Figure((3 * columns, 2.8 * rows), layout="constrained")
    for place, (model, r) in enumerate(zip(panels["model"], panels["view_r"], strict=True), 1):
        axes = chart.add_subplot(rows, columns, place, xlabel="Measured VAC")
        if model == SIZE_ONLY:
            own = views.drop_duplicates("stimulus")
            axes.scatter(own["measured_vac"], 1 / own["surface_ratio"], 10, page.GREY)
        else:
            own = views[views["model"] == model]
            axes.scatter(own["measured_vac"], own["vac"], 10, page.BLUE)
            span = own["measured_vac"].agg(["min", "max"])
            axes.plot(span, span, color=page.GREY, linewidth=1)
        axes.set_ylabel("1 / surface ratio" if model == SIZE_ONLY else "Predicted VAC")
        axes.set_title(model if np.isnan(r) else f"{model}, r = {r:.2f}")
    return page.figure(chart, "One point per picture. The line is where the two are equal.")
