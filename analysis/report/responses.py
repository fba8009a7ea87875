"""The report's sections on ratings and on areas of interest."""

from pathlib import PurePath

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from gazerig.analysis.areas import ELSEWHERE
from gazerig.analysis.pipeline.results import Results
from gazerig.analysis.report import page
from gazerig.analysis.report.charts import WIDTH_IN, Figures, shorten
from gazerig.analysis.trial_quality import median
from gazerig.analysis.wording import count, number

_NAMED_PICTURES = 70
_MAX_LEVELS = 11
_SCALE = ["#b5362c", "#eba58c", "#dfe3e8", "#8db8dc", "#2563a8"]
_AREA_SETS = {
    "panels": "The two panels",
    "mask": "The object, by its dilated mask",
    "own": "Your areas",
}


def ratings_section(results: Results, figures: Figures) -> page.Section:
    scores = results.ratings
    if scores.empty:
        return page.Section("Ratings", [])
    cohort = results.cohort
    rated = cohort.trials.dropna(subset="rating")
    blocks: list[str] = [
        f"{count(len(rated), 'rating')} of {count(len(scores), 'picture')} have a mean of "
        f"{rated['rating'].mean():.2f}"
        + number(median(rated["response_time_s"]), " and a median response time of {:.1f} s", "")
        + ". A picture's score is its mean rating once those beyond "
        f"{results.settings.ratings.limit_sd:g} SD are removed, repeatedly; that dropped "
        f"{scores['ratings_dropped'].sum()}.",
        figures.chart(
            "ratings",
            _ratings_chart(rated, scores),
            "The distribution of each picture's ratings, outliers included, in order of score.",
        ),
    ]
    methods = scores["stimulus"].map(rated.groupby("stimulus")["method"].first())
    if methods.nunique() > 1:
        table = scores["score"].groupby(methods).agg(["size", "mean", "std", "min", "max"])
        table = table.reset_index().set_axis(
            ["Method", "Pictures", "Mean score", "SD", "Lowest", "Highest"], axis=1
        )
        blocks.append(page.table(table, "Scores by synthesis method."))
    headings = ["Picture", "Score", "SD", "Ratings used", "Dropped", "Response time (s)"]
    blocks.append(page.folded("Table per picture", page.table(scores.set_axis(headings, axis=1))))
    return page.Section("Ratings", blocks)


@page.chart_style()
def _ratings_chart(rated: pd.DataFrame, scores: pd.DataFrame) -> Figure:
    levels = rated["rating"]
    if levels.nunique() > _MAX_LEVELS:  # A slider: show it in bands.
        levels = pd.cut(levels, len(_SCALE), precision=1)
    order = scores.sort_values("score", kind="stable")["stimulus"]
    shares = 100 * pd.crosstab(rated["stimulus"], levels, normalize="index").loc[order]
    named = len(order) <= _NAMED_PICTURES
    labels = [shorten(PurePath(name).stem) for name in order]
    below = 0.08 + 0.013 * max(map(len, labels)) if named else 0.1
    chart = Figure(figsize=(min(WIDTH_IN, 4 + 0.3 * len(order)), 4.2))
    left, right = 0.65 / chart.get_figwidth(), 1.1 / chart.get_figwidth()
    axes = chart.add_axes((left, below, 1 - left - right, 0.94 - below), xticks=[])
    colours = LinearSegmentedColormap.from_list("", _SCALE)(np.linspace(0, 1, shares.shape[1]))
    edges, tops = np.arange(len(order) + 1) - 0.5, shares.cumsum(axis=1)
    for level, colour in reversed(list(zip(shares, colours, strict=True))):
        name = f"{level:g}" if isinstance(level, float) else str(level)
        axes.stairs(tops[level], edges, fill=True, color=colour, label=name, linewidth=0)
    if named:
        axes.vlines(edges, 0, 100, "white", linewidth=2)
        axes.set_xticks(
            range(len(order)), labels, rotation=60, ha="right", rotation_mode="anchor", size=8
        )
    else:
        axes.set_xlabel("Pictures")
    axes.set(xlim=edges[[0, -1]], ylim=(0, 100), ylabel="Share of ratings (%)")
    axes.legend(title="Rating", loc="upper left", bbox_to_anchor=(1, 1))
    return chart


def areas_section(results: Results) -> page.Section:
    if results.dwell.empty:
        return page.Section("Areas of interest", [])
    blocks: list[str] = [
        "Means per trial. Dwell is the summed duration of fixations, and the first look is timed "
        "from the picture's onset, over the trials that had one."
    ]
    for kind, dwell in results.dwell.groupby("area_set"):
        means = dwell.groupby("area").agg(
            **{
                "Trials": ("trial", "size"),
                "Dwell (s)": ("dwell_s", "mean"),
                "Share of dwell (%)": ("dwell_share", "mean"),
                "Fixations": ("fixations", "mean"),
                "Visits": ("visits", "mean"),
                "First look (s)": ("first_fixation_s", "mean"),
            }
        )
        means["Share of dwell (%)"] *= 100
        means = means.sort_index(key=lambda names: names == ELSEWHERE, kind="stable")
        moves = results.transitions[results.transitions["area_set"] == kind]
        trials = (dwell["area"] == ELSEWHERE).sum()
        rates = moves.groupby(["from_area", "to_area"])["transitions"].sum().nlargest(6) / trials
        caption = "; ".join(f"{start} → {end} {rate:.2f}" for (start, end), rate in rates.items())
        blocks += [
            page.heading(_AREA_SETS[kind]),
            page.table(
                means.rename_axis("Area").reset_index(),
                caption and f"Commonest transitions, per trial: {caption}.",
                digits={"Share of dwell (%)": 1},
            ),
        ]
    return page.Section("Areas of interest", blocks)
