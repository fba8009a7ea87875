"""SONFIN (Juang and Lin 1998) as a scikit-learn regressor."""

from __future__ import annotations

import copy
import json
import math
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted, validate_data

from gazerig.analysis.sonfin.network import Network
from gazerig.analysis.sonfin.online import learn_until_novel
from gazerig.analysis.sonfin.rules import describe_rules
from gazerig.analysis.sonfin.structure import add_rule, add_terms, regressors, spread_width
from gazerig.session.atomic import atomic_file
from gazerig.session.errors import GazerigError

_FORMAT_VERSION = 1
_RECENT_SAMPLES = 1000  # what partial_fit keeps, to choose linear terms from
_REVIEW_EVERY = 100


class SonfinRegressor(RegressorMixin, BaseEstimator):
    """A self-constructing neural fuzzy inference network: fuzzy rules grown online from none.

    By the first data seen, inputs are scaled to 0..1 and the output is standardised; widths and
    the learning rate are in those units. The first four defaults are the texture study's.

    Parameters
    ----------
    threshold : a sample that fires no rule this strongly founds a rule. Higher gives more rules.
    learning_rate : of backpropagation, for the fuzzy sets' centres and widths.
    target_error : `fit` stops when a pass adds nothing and the RMSE is this share of the SD.
    max_iter : most passes over the data in `fit`.
    beta : a new rule's width is -beta ln(threshold). Higher gives fewer, broader rules.
        None takes a width from the first data's spread, for about 20 rules at most.
    min_width : no fuzzy set gets narrower. A narrow one can fit noise along a single line.
    decay : each pass of `fit` multiplies `threshold` and `set_similarity` by this.
    set_similarity : a new rule shares a fuzzy set that overlaps its own by more than this.
    output_threshold : it shares an output cluster to which its sample belongs this strongly.
    ridge : pulls constants to the mean and terms to zero; least squares starts at P = I / ridge.
    forgetting : of recursive least squares; 1 forgets nothing.
    tol, n_iter_no_change : `fit` also stops after so many passes in a row that do not lower the
        RMSE by the share `tol`, and keeps its best pass.
    max_rules : no rule is added beyond this many.
    random_state : seeds the order of the samples in `fit`.

    Attributes
    ----------
    network_ : the rules. `n_rules_` counts them, and `rules()` gives them as text.
    n_iter_, loss_curve_ : the passes made, and the training RMSE after each pass of `fit`.
    """

    network_: Network
    _covariance: np.ndarray
    _recent: np.ndarray
    _unreviewed: int
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "threshold": [Interval(Real, 0, 1, closed="neither")],
        "beta": [Interval(Real, 0, None, closed="neither"), None],
        **{name: [Interval(Real, 0, None, closed="neither")] for name in ("ridge", "min_width")},
        **{
            name: [Interval(Real, 0, 1, closed="right")]
            for name in ("decay", "set_similarity", "output_threshold", "forgetting")
        },
        **{
            name: [Interval(Real, 0, None, closed="left")]
            for name in ("learning_rate", "target_error", "tol")
        },
        **{
            name: [Interval(Integral, 1, None, closed="left")]
            for name in ("max_iter", "n_iter_no_change", "max_rules")
        },
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        threshold: float = 0.003,
        learning_rate: float = 0.004,
        target_error: float = 0.01,
        max_iter: int = 5000,
        beta: float | None = None,
        min_width: float = 0.01,
        decay: float = 0.9,
        set_similarity: float = 0.7,
        output_threshold: float = 0.7,
        ridge: float = 1e-5,
        forgetting: float = 0.99,
        tol: float = 0.01,
        n_iter_no_change: int = 10,
        max_rules: int = 64,
        random_state: int | None = 0,
    ) -> None:
        self.threshold = threshold
        self.learning_rate = learning_rate
        self.target_error = target_error
        self.max_iter = max_iter
        self.beta = beta
        self.min_width = min_width
        self.decay = decay
        self.set_similarity = set_similarity
        self.output_threshold = output_threshold
        self.ridge = ridge
        self.forgetting = forgetting
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.max_rules = max_rules
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> SonfinRegressor:
        """Learn from no rules, in shuffled passes over the samples."""
        x, targets = self._prepare(X, y, afresh=True)
        random = check_random_state(self.random_state)
        best, stalled = (math.inf, self.network_, self._covariance), 0
        for done in range(self.max_iter):
            size = len(self.network_.weights)
            order = random.permutation(len(x))
            self._learn(x[order], targets[order], self.decay**done)
            if done:  # the first pass only lays out the rules
                add_terms(self.network_, x, targets, ridge=self.ridge)
            error = self._settle(x, targets)
            self.loss_curve_.append(error * float(self.network_.output_scale[1]))
            stalled = 0 if error < best[0] * (1 - self.tol) else stalled + 1
            if error < best[0]:
                best = error, copy.deepcopy(self.network_), self._covariance.copy()
            reached = error <= self.target_error and len(self.network_.weights) == size
            if reached or stalled >= self.n_iter_no_change:
                break
        _, self.network_, self._covariance = best
        self.n_iter_ = len(self.loss_curve_)
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> SonfinRegressor:
        """Learn from these samples once, in their order, on top of what is known.

        The first call fixes the scales, so let it span the data's range. A column that it does not
        vary, as with a single sample, is taken to range over about 1.
        """
        x, targets = self._prepare(X, y, afresh=not hasattr(self, "network_"))
        start = 0
        while start < len(x):
            part = slice(start, start + _REVIEW_EVERY - self._unreviewed)
            self._learn(x[part], targets[part], 1.0)
            samples = np.column_stack([x[part], targets[part]])
            self._recent = np.vstack([self._recent, samples])[-_RECENT_SAMPLES:]
            self._unreviewed = (self._unreviewed + len(samples)) % _REVIEW_EVERY
            if not self._unreviewed:
                recent_x, recent_y = self._recent[:, :-1], self._recent[:, -1]
                add_terms(self.network_, recent_x, recent_y, ridge=self.ridge)
                self._grow_covariance()
            start += len(samples)
        self.n_iter_ += 1
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.network_.predict(validate_data(self, X, dtype=np.float64, reset=False))

    @property
    def n_rules_(self) -> int:
        return len(self.network_)

    def rules(self, inputs: list[str] | None = None, output: str = "y") -> list[str]:
        """One IF ... THEN sentence per rule, in the data's units."""
        check_is_fitted(self)
        names = inputs or list(getattr(self, "feature_names_in_", [])) or None
        return describe_rules(self.network_, names, output)

    def save(self, path: str | Path) -> None:
        """Write the settings and all that was learnt as JSON; `load` reads it back."""
        check_is_fitted(self)
        seed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        stored = {
            "format_version": _FORMAT_VERSION,
            "settings": self.get_params() | {"random_state": seed},
            "feature_names": list(getattr(self, "feature_names_in_", [])),
            "n_iter": self.n_iter_,
            "loss_curve": self.loss_curve_,
            "network": self.network_.to_dict(),
            "covariance": self._covariance,
            "recent": self._recent,
            "unreviewed": self._unreviewed,
            "width": self._width,
        }
        with atomic_file(Path(path)) as draft:
            draft.write_text(json.dumps(stored, default=lambda a: a.tolist()), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> SonfinRegressor:
        """A saved regressor, ready to predict or to go on with `partial_fit`."""
        try:
            stored = json.loads(Path(path).read_bytes())
            if stored["format_version"] != _FORMAT_VERSION:
                raise ValueError(f"its format is {stored['format_version']}")
            model = cls(**stored["settings"])
            model.network_ = network = Network.from_dict(stored["network"])
            model.n_features_in_ = len(network.input_low)
            if stored["feature_names"]:
                model.feature_names_in_ = np.array(stored["feature_names"], object)
            model.n_iter_, model.loss_curve_ = stored["n_iter"], stored["loss_curve"]
            size = len(network.weights)
            model._covariance = np.array(stored["covariance"], float).reshape(size, size)
            model._recent = np.array(stored["recent"], float).reshape(-1, model.n_features_in_ + 1)
            model._width = float(stored["width"])
            model._unreviewed = int(stored["unreviewed"]) % _REVIEW_EVERY
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise GazerigError(
                f"{path} cannot be read as a SONFIN ({error}). "
                "Give a file that SonfinRegressor.save wrote."
            ) from error
        return model

    def _prepare(
        self, X: ArrayLike, y: ArrayLike, *, afresh: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        self._validate_params()
        x, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True, reset=afresh)
        targets = targets.astype(np.float64)
        if afresh:
            self.network_ = Network.empty(x, targets)
            self.loss_curve_: list[float] = []
            self.n_iter_ = self._unreviewed = 0
            self._covariance = np.empty((0, 0))
            self._recent = np.empty((0, x.shape[1] + 1))
            self._width = spread_width(self.network_.scale_inputs(x))
        if self.beta is not None:
            self._width = -self.beta * math.log(self.threshold)
        return self.network_.scale_inputs(x), self.network_.scale_output(targets)

    def _learn(self, x: np.ndarray, y: np.ndarray, decayed: float) -> None:
        """One online pass, which stops to add a rule wherever a sample is new to all of them."""
        net, done = self.network_, 0
        log_threshold = math.log(max(self.threshold * decayed, 1e-300))
        while done < len(x):
            room = len(net) < self.max_rules
            if room and net.log_firing(x[done : done + 1]).max(initial=-np.inf) < log_threshold:
                add_rule(
                    net,
                    x[done],
                    y[done],
                    width=max(self._width, self.min_width),
                    set_similarity=self.set_similarity * decayed,
                    output_threshold=self.output_threshold,
                )
                self._grow_covariance()
            done += learn_until_novel(
                *(x[done:], y[done:], net.centres, net.widths, net.rule_sets, net.anchors),
                *(net.constant_slots, net.term_slots, net.weights, self._covariance),
                log_threshold if room else -math.inf,
                float(self.learning_rate),
                float(self.forgetting),
                float(self.min_width),
            )

    def _grow_covariance(self) -> None:
        """Nothing is known yet of weights that were just added."""
        known, grown = len(self._covariance), np.eye(len(self.network_.weights)) / self.ridge
        grown[:known, :known] = self._covariance
        self._covariance = grown

    def _settle(self, x: np.ndarray, y: np.ndarray) -> float:
        """Put least squares where a pass with today's premises would leave it; return the RMSE.

        What it gathered during the pass was measured against fuzzy sets that have since moved.
        """
        net = self.network_
        columns = regressors(net, x, net.shares(x))
        inverse = np.linalg.inv(columns.T @ columns + self.ridge * np.eye(columns.shape[1]))
        self._covariance = (inverse + inverse.T) / 2
        net.weights = inverse @ (columns.T @ (y - y.mean()))
        net.weights[np.unique(net.constant_slots)] += y.mean()
        return float(np.sqrt(np.mean(np.square(columns @ net.weights - y))))
