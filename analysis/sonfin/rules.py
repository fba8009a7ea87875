"""A network's rules for people: as sentences, and drawn as in the texture study's figure 5.11."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gazerig.analysis.sonfin.network import Network

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def premises(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Centres and widths of each rule's fuzzy sets, [rule, input], in the data's units."""
    centres = network.input_low + network.centres[network.rule_sets] * network.input_span
    return centres, network.widths[network.rule_sets] * network.input_span


def describe_rules(
    network: Network, inputs: Sequence[str] | None = None, output: str = "y"
) -> list[str]:
    """One sentence per rule. "x is m ± s" stands for the membership exp(-((x - m) / s) ** 2)."""
    names = inputs or [f"x{j + 1}" for j in range(len(network.input_low))]
    mean, sd = network.output_scale
    scaled = network.consequents()
    slopes = sd * scaled[:, 1:] / network.input_span
    constants = mean + sd * scaled[:, 0] - slopes @ network.input_low
    sentences = []
    for rule, (centres, widths) in enumerate(zip(*premises(network), strict=True)):
        conditions = " AND ".join(
            f"{name} is {centre:.4g} ± {width:.4g}"
            for name, centre, width in zip(names, centres, widths, strict=True)
        )
        terms = "".join(
            f" {'-' if slope < 0 else '+'} {abs(slope):.4g} {name}"
            for name, slope in zip(names, slopes[rule], strict=True)
            if slope
        )
        sentences.append(
            f"Rule {rule + 1}: IF {conditions} THEN {output} = {constants[rule]:.4g}{terms}"
        )
    return sentences


def draw_rules(
    axes: Axes, network: Network, x: np.ndarray, inputs: tuple[int, int] = (0, 1), *, most: int = 6
) -> None:
    """Draw the samples `x` and the rules that matter `most` to them, over two of the inputs.

    Each ellipse reaches one width from its rule's centre. Its number is its rank in significance,
    which is its mean normalised firing strength over `x`.
    """
    from matplotlib.patches import Ellipse

    significance = network.shares(network.scale_inputs(x)).mean(axis=0)
    centres, widths = (part[:, list(inputs)] for part in premises(network))
    axes.scatter(x[:, inputs[0]], x[:, inputs[1]], s=3, color="0.7", linewidths=0)
    for rank, rule in enumerate(np.argsort(-significance)[:most]):
        colour, centre = f"C{rank}", (centres[rule, 0], centres[rule, 1])
        axes.add_patch(Ellipse(centre, *(2 * widths[rule]), fill=False, color=colour, lw=1.5))
        axes.text(*centre, str(rank + 1), color=colour, weight="bold", ha="center", va="center")
    axes.autoscale_view()
