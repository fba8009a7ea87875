"""The report's overview of the cohort's data quality."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gazerig.analysis.pipeline.results import Results
from gazerig.analysis.report import page
from gazerig.analysis.report.charts import WIDTH_IN, Figures, shorten
from gazerig.analysis.trial_quality import WINDOW_S
from gazerig.analysis.wording import count

_NAMED_PEOPLE = 60
_COLUMNS = {
    "participant": "Participant",
    "included": "Used",
    "usable_trials": "Usable trials",
    "eye": "Eye",
    "accuracy_deg": "Accuracy (°)",
    "final_accuracy_deg": "At the end (°)",
    "rms_s2s_deg": "RMS-S2S (°)",
    "std_deg": "STD (°)",
    "bcea_deg2": "BCEA (deg²)",
    "data_loss": "Loss (%)",
    "effective_rate_hz": "Valid (Hz)",
    "dropped_frames": "Dropped frames",
    "reason": "Reason for exclusion",
}


def quality_section(results: Results, figures: Figures) -> page.Section:
    cohort, rules = results.cohort, results.settings.exclusions
    quality = cohort.quality.assign(data_loss=100 * cohort.quality["data_loss"])
    loss_limit = None if rules.max_session_loss is None else 100 * rules.max_session_loss
    limits = {"accuracy_deg": rules.max_accuracy_deg, "rms_s2s_deg": None, "data_loss": loss_limit}
    limits = {name: limit for name, limit in limits.items() if quality[name].notna().any()}
    blocks: list[str] = [" ".join(rules.describe())]
    if limits and len(quality) > 1:
        caption = "One bar per session. Red sessions are excluded; a dashed line is a limit."
        blocks.append(figures.chart("quality", _chart(quality, limits), caption))
    known = quality[list(_COLUMNS)].replace("", None).dropna(axis=1, how="all")
    blocks.append(
        page.table(
            quality[list(known)].rename(columns=_COLUMNS),
            "Accuracy is the mean error of the validations in force, and “at the end” that of the "
            f"last one. Precision is the median over {1000 * WINDOW_S:.0f} ms windows of the "
            "trials. A measure that no session has is not shown.",
            digits={
                "RMS-S2S (°)": 3,
                "STD (°)": 3,
                "BCEA (deg²)": 3,
                "Loss (%)": 1,
                "Valid (Hz)": 0,
            },
            marked=quality["excluded"],
        )
    )
    return page.Section("Quality", [*blocks, *_left_out(results)])


def _left_out(results: Results) -> list[str]:
    cohort = results.cohort
    trials, fixations = cohort.all_trials, cohort.all_fixations
    kinds = trials.loc[~trials["included"], "reason"].where(~trials["excluded"], "excluded")
    early = fixations.loc[trials["included"].to_numpy()[fixations["row"]], "reason"]
    parts = [count(n, f"{kind} trial") for kind, n in kinds.value_counts().items()]
    parts += [f"{count(n, 'fixation')} {why}" for why, n in early.value_counts().items() if why]
    blocks: list[str] = [f"Left out of the results: {'; '.join(parts)}."] * bool(parts)
    if repeats := int((cohort.trials["attempt"] > 1).sum()):
        blocks.append(
            f"{count(repeats, 'trial')} in the results replaced an earlier attempt; in "
            f"{cohort.trials['seen_before'].sum()} the picture had already been seen."
        )
    if clocked := int((cohort.trials["timing"] == "clock").sum()):
        blocks.append(f"{count(clocked, 'trial')} had no vsync and were timed by the clock.")
    excluded = trials[trials["excluded"] & (trials["reason"] != "participant excluded")]
    if len(excluded):
        table = excluded[["participant", "trial", "stimulus", "reason"]].rename(columns=str.title)
        blocks.append(page.folded(f"Excluded trials ({len(table):,})", page.table(table)))
    log = [(it.participant, *row) for it in cohort.sessions for row in it.log.to_numpy()]
    if log:
        table = pd.DataFrame(log, columns=["Participant", "Time (s)", "Note"])
        blocks.append(
            page.folded(f"Notes in the sessions ({len(log):,})", page.table(table, digits=0))
        )
    return blocks


@page.chart_style()
def _chart(quality: pd.DataFrame, limits: dict[str, float | None]) -> Figure:
    named = len(quality) <= _NAMED_PEOPLE
    height, below = 1.15 * len(limits) + 1, 0.8
    chart = Figure(figsize=(min(WIDTH_IN, 4 + 0.3 * len(quality)), height))
    edges = {"left": 0.7 / chart.get_figwidth(), "right": 0.995, "top": 1 - 0.2 / height}
    grid = chart.add_gridspec(len(limits), 1, hspace=0.2, bottom=below / height, **edges)
    at = np.arange(len(quality))
    for place, (name, limit) in enumerate(limits.items()):
        axes = chart.add_subplot(grid[place], xlim=(-0.7, len(at) - 0.3), xticks=[])
        # One stepped outline for each colour draws far quicker than a rectangle for each session.
        sides = (at[:, None] + [-0.38, 0.38]).ravel()
        for chosen, colour in ((quality["included"], page.BLUE), (quality["excluded"], page.RED)):
            heights = np.column_stack([quality[name].where(chosen).fillna(0), 0 * at]).ravel()
            axes.stairs(heights[:-1], sides, fill=True, color=colour, linewidth=0)
        if limit is not None:
            axes.axhline(limit, color=page.GREY, linestyle="--", linewidth=1)
        axes.set_ylabel(_COLUMNS[name])
        axes.set_ylim(bottom=0)
        axes.locator_params(axis="y", nbins=4)
        axes.grid(axis="y")
    if named:
        labels = [shorten(code, 12) for code in quality["participant"]]
        axes.set_xticks(at, labels, rotation=60, ha="right", rotation_mode="anchor", size=8)
    else:
        axes.set_xlabel("Sessions, in order of participant code")
    return chart
