"""The report's section on visual attention complexity, with the 3D study's figures 2 to 4."""

import io

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from gazerig.analysis.complexity import MIN_PICTURES, Complexity
from gazerig.analysis.heatmaps import label
from gazerig.analysis.pipeline.results import Results
from gazerig.analysis.report import page
from gazerig.analysis.report.charts import WIDTH_IN, Figures, shorten
from gazerig.analysis.wording import count

_NAMED_COLUMNS = 60
_HEADINGS = {
    "stimulus": "Picture",
    "object": "Object",
    "views": "Views",
    "observers": "Observers",
    "mask_entropy_bits": "Entropy in mask (bits)",
    "entropy_bits": "Entropy (bits)",
    "surface_ratio": "Surface ratio",
    "vac": "VAC",
    "vac_low": "95% from",
    "vac_high": "95% to",
    "cluster": "Cluster",
    "vac_range": "Range over views",
}


def complexity_section(results: Results, figures: Figures) -> page.Section:
    found = results.complexity
    views = found.views.dropna(subset="vac")
    if views.empty:
        return page.Section("Attention complexity", [])
    masks = bool(results.panels)
    blocks: list[str] = [
        "Visual attention complexity (VAC) is the entropy of a picture's map over the whole "
        "screen, divided by the share of the screen that the object covers. It is high where "
        f"attention is dispersed. Here it runs from {views['vac'].min():.1f} to "
        f"{views['vac'].max():.1f} over {count(len(views), 'picture')}.",
    ]
    if masks:
        blocks += [_size_remark(views), *_examples(results, figures)]
    else:
        remark = "These pictures have no masks, so the surface ratio is 1 and VAC is the entropy."
        blocks.append(page.note(remark))
    grouped = len(found.objects) > 0 and found.objects["views"].max() > 1
    caption = (
        "Figure 4. VAC of each object's numbered views, in two clusters: red for focused "
        "attention, blue for dispersed."
        if grouped
        else "VAC of each picture, in rising order."
    )
    if views["vac_low"].notna().any():
        caption += " Bars are 95% bootstrap intervals over observers."
    blocks.append(figures.chart("figure4", _vac_chart(found, views, grouped), caption))
    unused = [] if masks else ["mask_entropy_bits", "surface_ratio"]
    for title, table in (("object", found.objects), ("picture", found.views)):
        if len(table):
            shown = table.drop(columns=unused).replace("", None).dropna(axis=1, how="all")
            shown = shown[[name for name in _HEADINGS if name in shown]].rename(columns=_HEADINGS)
            blocks.append(page.folded(f"Table per {title}", page.table(shown)))
    blocks += [page.heading("Were there enough observers?"), *_reliability(found, masks, figures)]
    return page.Section("Attention complexity", blocks)


def _size_remark(views: pd.DataFrame) -> str:
    ratio = views["surface_ratio"]
    text = f"Surface ratios run from {ratio.min():.2f} to {ratio.max():.2f}."
    if len(views) >= MIN_PICTURES and ratio.nunique() > 1 and views["vac"].nunique() > 1:
        r = np.corrcoef(1 / ratio, views["vac"])[0, 1]
        text += f" Size alone (one over the ratio) correlates with VAC at r = {r:.2f}."
    return text


def _examples(results: Results, figures: Figures) -> list[str]:
    views = results.complexity.views.set_index("stimulus").loc[list(results.panels)]
    first = results.panels[views.index[0]]
    objects = set(views["object"]) - {""}
    subject = "views across the range of VAC"
    if len(objects) == 1 and len(views) > 1:
        subject = f"“{min(objects)}”, the object whose VAC varies most over its views"
    return [
        figures.picture(
            "figure2",
            _row([(first["mask"], "(a)"), (first["dilated"], "(b)")]),
            f"Figure 2. The map of {views.index[0]} on its mask, (a) as it is and (b) dilated by "
            f"a disc {results.settings.vac.dilation_deg:g}° across. The dilated mask gives the "
            "surface ratio.",
        ),
        figures.picture(
            "figure3",
            _row(
                [
                    (results.panels[it]["view"], f"VAC {views.loc[it, 'vac']:.1f}")
                    for it in views.index
                ]
            ),
            f"Figure 3. Attention on {subject}: {', '.join(views.index)}.",
        ),
    ]


def _row(panels: list[tuple[bytes, str]], gap_px: int = 8) -> Image.Image:
    pictures = [Image.open(io.BytesIO(data)) for data, _ in panels]
    width, height = (max(sizes) for sizes in zip(*(it.size for it in pictures), strict=True))
    rows = -(-len(panels) // 2)
    sheet = Image.new("RGB", (2 * width + gap_px, rows * (height + gap_px) - gap_px), "white")
    for place, (picture, (_, text)) in enumerate(zip(pictures, panels, strict=True)):
        label(picture, text)
        sheet.paste(picture, (place % 2 * (width + gap_px), place // 2 * (height + gap_px)))
    return sheet


@page.chart_style()
def _vac_chart(found: Complexity, views: pd.DataFrame, grouped: bool) -> Figure:
    if grouped:
        views = views[views["object"] != ""]
        names = pd.Index(found.objects.sort_values("vac", kind="stable")["object"])
        siblings = views.groupby("object")["vac"]
        rank, total = siblings.cumcount().to_numpy(), siblings.transform("size").to_numpy()
        at = names.get_indexer(views["object"]) + 0.8 * ((rank + 0.5) / total - 0.5)
    else:
        views = views.sort_values("vac", kind="stable")
        names, at = pd.Index(views["stimulus"]), np.arange(len(views), dtype=float)
    named = len(names) <= _NAMED_COLUMNS
    chart = Figure(figsize=(min(WIDTH_IN, 4 + 0.5 * len(names)), 4.4))
    below = 0.1 + 0.013 * max(len(shorten(name)) for name in names) if named else 0.1
    left = 0.65 / chart.get_figwidth()
    axes = chart.add_axes((left, below, 0.995 - left, 0.95 - below), xticks=[])
    colours = np.where(views["cluster"] == "low", page.RED, page.BLUE)
    axes.vlines(at, views["vac_low"], views["vac_high"], list(colours), linewidth=1, alpha=0.45)
    numbered = grouped and len(names) <= _NAMED_COLUMNS // 2
    axes.scatter(at, views["vac"], 85 if numbered else 18 if named else 4, colours, zorder=3)
    if numbered:
        # Views named v1 or 1 keep their numbers. Any others, such as angles, are counted.
        own = views["view"].str.lower().str.removeprefix("v")
        numbers = own if own.str.fullmatch(r"\d").all() else rank + 1
        for x, y, view in zip(at, views["vac"], numbers, strict=True):
            axes.text(x, y, str(view), color="white", size=6.5, ha="center", va="center_baseline")
    if named:
        labels = [shorten(name) for name in names]
        axes.set_xticks(range(len(names)), labels, rotation=50, ha="right", rotation_mode="anchor")
        if grouped:
            for column in range(0, len(names), 2):
                axes.axvspan(column - 0.5, column + 0.5, color="#f5f7f9", zorder=0, linewidth=0)
    else:
        axes.set_xlabel("Objects" if grouped else "Pictures")
    axes.set(xlim=(-0.5, len(names) - 0.5), ylabel="VAC")
    axes.grid(axis="y")
    return chart


@page.chart_style()
def _reliability(found: Complexity, masks: bool, figures: Figures) -> list[str]:
    if found.reliability.empty:
        return [f"A reliability curve needs two observers and {MIN_PICTURES} pictures."]
    split, whole = found.reliability.iloc[:-1], found.reliability.iloc[-1]
    chart = Figure(figsize=(6.4, 3.2))
    axes = chart.add_axes((0.1, 0.15, 0.88, 0.79))
    curves = [("vac", "VAC", page.BLUE), ("entropy", "Entropy, not divided by size", page.AMBER)]
    for key, name, colour in curves[: 1 + masks]:
        size, r, spread = split["observers"], split[f"{key}_r"], split[f"{key}_r_sd"]
        axes.fill_between(size, r - spread, r + spread, color=colour, alpha=0.15, linewidth=0)
        axes.plot(size, r, "o-", color=colour, label=name, markersize=4)
        ends = [size.iloc[-1], whole["observers"]], [r.iloc[-1], whole[f"{key}_r"]]
        axes.plot(*ends, "o:", color=colour, markersize=4, markerfacecolor="white", markevery=[1])
    lowest = min(0, split[["vac_r", "entropy_r"]].min().min() - 0.05)
    axes.set(
        xlabel="Observers in each group", ylabel="Pearson r over pictures", ylim=(lowest, 1.02)
    )
    axes.set_xlim(left=0)
    axes.locator_params(axis="x", integer=True)
    axes.grid(axis="y")
    axes.legend(loc="lower right")
    text = (
        f"Two separate groups of {count(int(split['observers'].iloc[-1]), 'observer')} agree on "
        f"VAC at r = {split['vac_r'].iloc[-1]:.2f}, which projects to {whole['vac_r']:.2f} for all "
        f"{whole['observers']}."
    )
    if masks:
        text += (
            " Both groups share each object's size, so the stricter figure is that of the entropy "
            f"alone: {whole['entropy_r']:.2f}."
        )
    caption = (
        "Agreement between two random groups with no observer in common (mean and SD over splits). "
        "The open point is the Spearman-Brown projection to the whole cohort."
    )
    return [text, figures.chart("reliability", chart, caption)]
