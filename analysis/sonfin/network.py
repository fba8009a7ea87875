"""The six layers of a SONFIN, and its stored form."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy.special import softmax

_BLOCK = 4096  # rows per pass, which bounds the rows x rules x inputs arrays


@dataclass
class Network:
    """Fuzzy rules over inputs scaled to about 0..1, and a standardised output.

    Rule i fires with exp(-sum_j ((x_j - m_ij) / s_ij) ** 2), where m and s belong to the fuzzy set
    `rule_sets[i, j]`, which other rules may share. It answers with its output cluster's constant
    plus those of its own terms that are in use: an offset (term 0), and term j + 1 in proportion to
    x_j - `anchors[i, j]`. `weights` holds each constant and each term's coefficient in the order in
    which they were added; `constant_slots` and `term_slots` say where, with -1 for an unused term.
    """

    input_low: np.ndarray
    input_span: np.ndarray
    output_scale: np.ndarray  # mean, SD
    centres: np.ndarray
    widths: np.ndarray
    rule_sets: np.ndarray
    anchors: np.ndarray
    constant_slots: np.ndarray
    term_slots: np.ndarray
    weights: np.ndarray

    @classmethod
    def empty(cls, x: np.ndarray, y: np.ndarray) -> Network:
        """No rules yet, with scales that take the range of `x` to 0..1 and standardise `y`."""
        inputs, spans = x.shape[1], np.ptp(x, axis=0)
        return cls(
            input_low=x.min(axis=0),
            input_span=np.where(spans > 0, spans, 1.0),
            output_scale=np.array([y.mean(), y.std() if np.ptp(y) else 1.0]),
            centres=np.empty(0),
            widths=np.empty(0),
            rule_sets=np.empty((0, inputs), np.int64),
            anchors=np.empty((0, inputs)),
            constant_slots=np.empty(0, np.int64),
            term_slots=np.empty((0, inputs + 1), np.int64),
            weights=np.empty(0),
        )

    def __len__(self) -> int:
        return len(self.rule_sets)

    def __repr__(self) -> str:
        terms = np.count_nonzero(self.term_slots >= 0)
        return f"<Network: {len(self)} rules, {len(self.centres)} fuzzy sets, {terms} terms>"

    def scale_inputs(self, x: np.ndarray) -> np.ndarray:
        """Layer 1."""
        return np.ascontiguousarray((x - self.input_low) / self.input_span)

    def scale_output(self, y: np.ndarray) -> np.ndarray:
        return (y - self.output_scale[0]) / self.output_scale[1]

    def log_firing(self, scaled: np.ndarray) -> np.ndarray:
        """Layers 2 and 3, [sample, rule], as logarithms, since the products may underflow."""
        total = np.zeros((len(scaled), len(self)))
        for values, sets in zip(scaled.T, self.rule_sets.T, strict=True):
            total -= np.square((values[:, None] - self.centres[sets]) / self.widths[sets])
        return total

    def shares(self, scaled: np.ndarray) -> np.ndarray:
        """Layer 4: each sample's firing strengths, normalised to sum to 1."""
        return softmax(self.log_firing(scaled), axis=1)

    def consequents(self) -> np.ndarray:
        """Layer 5's polynomials of the scaled inputs, [rule, (a0, a1, ...)]."""
        terms = np.where(self.term_slots >= 0, self.weights[self.term_slots], 0.0)
        terms[:, 0] += self.weights[self.constant_slots] - (terms[:, 1:] * self.anchors).sum(axis=1)
        return terms

    def predict(self, x: np.ndarray) -> np.ndarray:
        """All six layers, from inputs to output in the data's own units."""
        terms, outputs = self.consequents(), np.empty(len(x))
        for start in range(0, len(x), _BLOCK):
            scaled = self.scale_inputs(x[start : start + _BLOCK])
            answers = terms[:, 0] + scaled @ terms[:, 1:].T
            outputs[start : start + _BLOCK] = (self.shares(scaled) * answers).sum(axis=1)
        return self.output_scale[0] + self.output_scale[1] * outputs

    def to_dict(self) -> dict[str, Any]:
        """Plain lists of numbers, for JSON."""
        return {field.name: getattr(self, field.name).tolist() for field in fields(self)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Network:
        """The inverse of `to_dict`. Raises ValueError unless the parts make a working network."""
        try:
            parts = {field.name: np.array(stored[field.name], float) for field in fields(cls)}
        except (KeyError, TypeError) as error:
            raise ValueError(f"a part of the network is missing or no number: {error}") from error
        rules, inputs = parts["constant_slots"].size, parts["input_low"].size
        sets, weights = parts["centres"].size, parts["weights"].size
        expected = {  # shape, and for indices their range
            "input_low": ((inputs,), None),
            "input_span": ((inputs,), None),
            "output_scale": ((2,), None),
            "centres": ((sets,), None),
            "widths": ((sets,), None),
            "rule_sets": ((rules, inputs), range(sets)),
            "anchors": ((rules, inputs), None),
            "constant_slots": ((rules,), range(weights)),
            "term_slots": ((rules, inputs + 1), range(-1, weights)),
            "weights": ((weights,), None),
        }
        for name, (shape, indices) in expected.items():
            part = parts[name]
            if part.shape != shape or not np.isfinite(part).all():
                raise ValueError(f"the network's {name} does not fit its other parts")
            if indices is not None:
                if not np.isin(part, indices).all():
                    raise ValueError(f"the network's {name} points at nothing")
                parts[name] = part.astype(np.int64)
        if min(parts["widths"].min(), parts["input_span"].min()) <= 0:
            raise ValueError("the network has a width that is not positive")
        return cls(**parts)
