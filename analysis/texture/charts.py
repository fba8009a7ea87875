"""The figures of the texture report."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL.Image import Image

from gazerig.analysis.metrics import auc, nss, percentile_rate, roc_curve
from gazerig.analysis.report.page import AMBER, BLUE, GREY, RED
from gazerig.analysis.sonfin.rules import draw_rules
from gazerig.analysis.texture.attention import MODELS, Learnt
from gazerig.analysis.texture.grid import feature_rows
from gazerig.analysis.texture.panels import cell_overlay
from gazerig.analysis.texture.study import Pair
from gazerig.analysis.texture.validation import RATING_MODELS, Evaluation
from gazerig.stimuli.pictures import load_picture

_COLOURS = dict(zip(MODELS, [GREY, AMBER, "#7d5ba6", "#3f9b6d", BLUE, RED], strict=True))


def attention_chart(result: Evaluation, test: str) -> Figure:
    """Figures 5.2-5.5 and 5.8-5.10: each synthesis's percentile rate, and the mean ROC curves."""
    chart = Figure((9.5, 3.6), layout="constrained")
    rates, curves = chart.subplots(1, 2, width_ratios=(3, 2))
    scores = result.attention[result.attention["test"] == test]
    models = scores["model"].unique()
    for place, model in enumerate(models):
        values = scores.loc[scores["model"] == model, "percentile_rate"]
        spread = place + np.linspace(-0.3, 0.3, len(values))
        rates.plot(spread, values, ".", color=_COLOURS[model], markersize=4)
        rates.hlines(values.mean(), place - 0.38, place + 0.38, color="black")
        roc = result.roc[(result.roc["test"] == test) & (result.roc["model"] == model)]
        curves.plot(roc["false_rate"], roc["true_rate"], color=_COLOURS[model], label=MODELS[model])
    rates.set_xticks(range(len(models)), [MODELS[model].replace(" ", "\n") for model in models])
    rates.set(ylabel="Percentile rate (%)", ylim=(0, 102))
    rates.grid(axis="y")
    _frame_roc(curves)
    curves.legend(loc="lower right")
    return chart


def measure_chart(pair: Pair, model: Learnt) -> Figure:
    """Figure 5.1: a predicted map, and how its percentile rate and ROC curve come about."""
    chart = Figure((9.5, 2.7), layout="constrained")
    shown, predicted, histogram, curve = chart.subplots(1, 4)
    picture, cells = load_picture(pair.stimulus.path), model(pair.layers)
    seen = cells, *pair.fixated_cells
    own = pair.seen_by(pair.fixations["participant"].mode()[:1]).fixations
    _show(shown, picture, "Synthesis")
    _show(predicted, cell_overlay(picture, cells), "Predicted")
    predicted.plot(own["x_px"], own["y_px"], "o", color="white", fillstyle="none", scaley=False)
    histogram.hist((cells.ravel() - cells.mean()) / (cells.std() or 1), 30, color=GREY)
    histogram.axvline(nss(*seen), color=RED, linestyle="--")
    histogram.set(
        title=f"Percentile rate {percentile_rate(*seen):.0f}%",
        xlabel="z-score (dashed: at fixations)",
        ylabel="Cells",
    )
    curve.plot(*roc_curve(*seen), color=RED)
    _frame_roc(curve)
    curve.set_title(f"AUC {auc(*seen):.2f}")
    return chart


def _show(axes: Axes, picture: np.ndarray | Image, title: str) -> None:
    axes.imshow(picture)
    axes.set_title(title)
    axes.set_axis_off()


def _frame_roc(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    axes.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(0, 1), ylim=(0, 1))


def rating_chart(ratings: pd.DataFrame, scale: tuple[float, float]) -> Figure:
    chart = Figure((9.5, 2.6), layout="constrained")
    models = [name for name in RATING_MODELS if name != "constant"]
    for axes, model in zip(chart.subplots(1, 4, sharex=True, sharey=True), models, strict=True):
        axes.plot(scale, scale, ":", color=GREY, linewidth=1)
        axes.plot(ratings["user_score"], ratings[model], ".", color=BLUE)
        axes.set(title=RATING_MODELS[model], xlabel="User score")
    chart.axes[0].set_ylabel("Model's score")
    return chart


def rule_chart(pair: Pair, model: Learnt) -> Figure:
    """Figures 5.11 and 5.12: gaze, prediction, and the rules over position and over gradient."""
    chart = Figure((9.5, 2.7), layout="constrained")
    measured, predicted, position, gradient = chart.subplots(1, 4)
    picture = load_picture(pair.stimulus.path)
    _show(measured, cell_overlay(picture, pair.intensity), "Fixations")
    _show(predicted, cell_overlay(picture, model(pair.layers)), "Predicted")
    rows, network = feature_rows(pair.layers, "psi"), model.regressor.network_
    draw_rules(position, network, rows, (2, 3))
    position.set(title="Rules by position", xlabel="X", ylabel="Y")
    position.invert_yaxis()
    draw_rules(gradient, network, rows, (0, 1))
    gradient.set(title="Rules by error gradient", xlabel="Gx", ylabel="Gy")
    return chart


def transition_chart(transitions: pd.DataFrame) -> Figure:
    chart = Figure((9.5, 2.8), layout="constrained")
    panels = {
        "broken_share": "Share of cells that are broken",
        "p_regular_to_broken": "P(broken next | regular)",
        "p_broken_to_broken": "P(broken next | broken)",
    }
    for axes, name in zip(chart.subplots(1, 3, sharey=True), panels, strict=True):
        axes.plot(transitions[name], transitions["score"], ".", color=BLUE)
        axes.set_xlabel(panels[name])
    chart.axes[0].set_ylabel("User score")
    return chart
