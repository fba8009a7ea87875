"""The page that `gazerig texture evaluate` writes."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.analysis.report import page
from gazerig.analysis.report.page import Section
from gazerig.analysis.texture import charts
from gazerig.analysis.texture.attention import MODELS
from gazerig.analysis.texture.grid import FEATURES
from gazerig.analysis.texture.statistics import STATISTICS
from gazerig.analysis.texture.study import NORMALISATIONS, Pair
from gazerig.analysis.texture.transitions import STEPS, relate_to_score
from gazerig.analysis.texture.validation import RATING_MODELS, TESTS, Evaluation

_LABELS = {
    **MODELS,
    **RATING_MODELS,
    "user_score": "User score",
    "test": "Test",
    "fold": "Fold",
    "stimulus": "Synthesis",
    "statistic": "Statistic",
}
_DESIGNS = {
    "new_texture": "Half of each input's syntheses train the models and the other half test them, "
    "and the reverse. Training and test share input textures.",
    "new_subject": "Half of the participants train the models and the other half test them, and "
    "the reverse. Training and test share every picture.",
    "new_input": "Leave one input out: the models are tested on a texture of which they have seen "
    "no synthesis. The thesis has no such test.",
}


def write_evaluation_report(result: Evaluation, path: Path, *, shuffle: bool) -> None:
    study = result.study
    error = NORMALISATIONS[study.normalisation]
    with page.chart_style():
        sections = [
            _summary(result, shuffle),
            *(_attention(result, test) for test in TESTS),
            _ratings(result),
            _rules(result),
            _transitions(result),
            Section(
                "Structural error",
                [f"The error is {error}.", page.table(study.edge_table(), "Settings.", digits=3)],
            ),
        ]
    page.write_report(
        path,
        title="Texture models" + ": shuffled control" * shuffle,
        subtitle=f"{len(study.participants)} participants, {len(study.pairs)} syntheses",
        sections=sections,
        simulated=study.simulated,
    )


def _table(frame: pd.DataFrame, caption: str, *, digits: int = 2) -> str:
    """A table with its index as columns, and our own names spelt out."""
    names = {"test": TESTS, "statistic": STATISTICS}
    shown = frame.rename_axis(columns=None).reset_index().replace(names)
    return page.table(shown.rename(columns=_LABELS), caption, digits=digits)


def _summary(result: Evaluation, shuffle: bool) -> Section:
    control = (
        "Each pair was given the gaze and ratings of another. No model should beat the centre-only "
        "and constant baselines on new textures or new inputs."
    )
    blocks = [
        *map(page.note, [control] * shuffle + result.study.notes),
        "Every figure is from pairs or people that the model was not trained on. Φ is structural "
        "error and position, Ψ the error's gradients and position. The MLP has Φ's features; "
        "modified saliency is a SONFIN on Itti-Koch saliency. Centre only is a Gaussian fitted to "
        "the training fixations, blind to the picture.",
        page.heading("Percentile rate (%)"),
        _table(
            result.attention_means(),
            "The thesis calls this NSS: the share of a map's cells below its mean value at the "
            "fixations. A narrow peak lifts it, so read it beside the AUC.",
            digits=1,
        ),
        page.heading("Area under the ROC curve (AUC)"),
        _table(result.attention_means("auc"), "Chance is 0.5.", digits=3),
        page.heading("Normalized scanpath saliency"),
        _table(result.attention_means("nss"), "Chance is 0."),
    ]
    if len(result.ratings):
        caption = (
            "Mean absolute error of the unrounded scores, by the rating model's fixation map. "
            "Constant always answers the mean training score."
        )
        if result.study.normalisation != "raw":
            caption += (
                " A lone pair cannot be normalised: to test the models that are saved for scoring, "
                "evaluate with --normalise raw."
            )
        blocks += [page.heading("Rating error"), _table(result.rating_errors(), caption)]
    pair = _worst_first(result)[0]
    caption = (
        f"The two measures on {pair.stimulus.name}, as in figure 5.1, for the Ψ model that did not "
        "see it. Circles are one participant's fixations; the measures use everyone's."
    )
    chart = charts.measure_chart(pair, result.psi[pair.stimulus.name])
    blocks += [page.heading("An example"), page.figure(chart, caption)]
    return Section("Summary", blocks)


def _worst_first(result: Evaluation) -> list[Pair]:
    """By score; by error if there are no ratings."""
    rated = [pair for pair in result.study.pairs if np.isfinite(pair.score)]
    return sorted(rated, key=lambda pair: pair.score) or sorted(
        result.study.pairs, key=lambda pair: -pair.error.mean()
    )


def _attention(result: Evaluation, test: str) -> Section:
    scores = result.attention[result.attention["test"] == test]
    if scores.empty:
        needs = "participants" if test == "new_subject" else "input textures"
        return Section(TESTS[test], [page.note(f"Not run: this test needs two or more {needs}.")])
    by = ["fold", "stimulus"] if test == "new_subject" else ["stimulus"]
    rates = scores.pivot_table("percentile_rate", by, "model")[scores["model"].unique()]
    if test != "new_subject":
        rates.loc["Average"] = rates.mean()
    caption = "Percentile rate (%)" + ", as in Tables A.2 and A.3" * (test == "new_texture") + "."
    return Section(
        TESTS[test],
        [
            _DESIGNS[test],
            page.figure(
                charts.attention_chart(result, test),
                "Left: each synthesis and the mean. Right: mean ROC, fixations against all cells.",
            ),
            page.folded("Each synthesis", _table(rates, caption, digits=1)),
        ],
    )


def _ratings(result: Evaluation) -> Section:
    blocks: list[str] = []
    for test, rows in result.ratings.groupby("test", sort=False):
        if len(rows) > 1:
            blocks += [
                page.heading(TESTS[test]),
                page.figure(charts.rating_chart(rows, result.study.rating_scale)),
                _table(result.rating_statistics(test), "As Table 5.3: whole scores.", digits=3),
                page.folded(
                    "Each synthesis", _table(result.rating_table(test), "As Tables 5.1 and 5.2.")
                ),
            ]
    about = (
        "A SONFIN gives the score from fixation-weighted error (F), the share of gaze near the "
        "centre (D), and the error's mean (A) and variance (V); with raw errors, also from the "
        "input's own irregularity (B). Predicted fixations come from the same fold's Ψ model. The "
        "thesis's t and p belong to different tests. The paired test asks whether a model "
        "rates too high or too low."
    )
    missing = page.note("Not run: too few syntheses were rated.")
    return Section("Ratings", [about, *blocks] if blocks else [missing])


def _rules(result: Evaluation) -> Section:
    counts = result.rules.pivot_table("rules", ["test", "fold"], "model", sort=False)
    caption = (
        "Rules in each SONFIN, as in Table A.1: the attention models, then the rating model with "
        "each fixation map. With one rule, a SONFIN is a linear model."
    )
    blocks = [_table(counts.astype("Int64"), caption)]
    ranked = _worst_first(result)
    for kind, pair in (("worst", ranked[0]), ("best", ranked[-1])):
        model = result.psi[pair.stimulus.name]
        caption = (
            f"The {kind} synthesis, {pair.stimulus.name}, under the Ψ model that did not see it. "
            "Dots are its cells. Ellipses are the rules that fire most, numbered in that order."
        )
        rules = model.regressor.rules(list(FEATURES["psi"]), "intensity")
        blocks += [
            page.figure(charts.rule_chart(pair, model), caption),
            page.folded("That model's rules", page.bullets(rules)),
        ]
    return Section("Rules", blocks)


def _transitions(result: Evaluation) -> Section:
    counts = pd.DataFrame(
        result.transitions[STEPS].sum().to_numpy().reshape(2, 2),
        index=pd.Index(["Regular", "Broken"], name="From"),
        columns=["To regular", "To broken"],
    )
    chain = counts.div(counts.sum(axis=1), axis=0).assign(Steps=counts.sum(axis=1))
    related = relate_to_score(result.transitions)
    related.columns = ["Measure", "Pairs", "Spearman's ρ", "p", "Partial ρ", "Its p"]
    return Section(
        "Transitions",
        [
            "Successive fixations on a synthesis, as a Markov chain. A cell is broken where its "
            "error is over Otsu's threshold for the whole study.",
            _table(chain, "Transition probabilities, over all pairs."),
            page.figure(charts.transition_chart(result.transitions)),
            page.table(
                related,
                "Each pair's chain against its score. Blind gaze too meets broken cells more often "
                "where there are more, so the partial correlation holds their share fixed.",
                digits=3,
            ),
        ],
    )
