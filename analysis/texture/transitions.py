"""The thesis's future work: gaze as a Markov chain over regular and broken regions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats
from skimage.filters import threshold_otsu

from gazerig.analysis.texture.study import Pair

STEPS = ["regular_to_regular", "regular_to_broken", "broken_to_regular", "broken_to_broken"]
_MEASURES = {
    "p_regular_to_broken": "P(broken next | regular)",
    "p_broken_to_broken": "P(broken next | broken)",
    "switch_rate": "Share of steps that change region",
}


def count_transitions(pairs: Sequence[Pair]) -> pd.DataFrame:
    """Per pair: its score, its share of broken cells, and the chain's counts and probabilities.

    A cell is broken where its error is over Otsu's threshold for all the pairs' cells. A step joins
    two successive fixations of one trial that both lie on the synthesis.
    """
    threshold = threshold_otsu(np.concatenate([pair.layers["E"].ravel() for pair in pairs]))
    rows = []
    for pair in pairs:
        broken = pair.layers["E"] > threshold
        x, y = pair.fixated_cells
        state = broken[y.astype(int), x.astype(int)].astype(int)
        place = pair.fixations.groupby("row")["order"]
        follows = (place.diff() == 1).to_numpy()[1:]
        counts = np.bincount((2 * state[:-1] + state[1:])[follows], minlength=4)
        rows.append((pair.stimulus.name, pair.score, broken.mean(), *counts))
    table = pd.DataFrame(rows, columns=["stimulus", "score", "broken_share", *STEPS])
    stay, enter, leave, linger = (table[step] for step in STEPS)
    return table.assign(
        p_regular_to_broken=enter / (stay + enter),
        p_broken_to_broken=linger / (leave + linger),
        switch_rate=(enter + leave) / table[STEPS].sum(axis=1),
    )


def relate_to_score(transitions: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each measure with the score; `partial` holds broken area fixed.

    Blind gaze too lands in broken regions more often where they are large, so only the partial
    correlation says anything of how people look.
    """
    rows = []
    for name, label in _MEASURES.items():
        ranks = transitions[[name, "score", "broken_share"]].dropna().rank()
        plain = partial = (np.nan, np.nan)
        if len(ranks) > 3 and ranks.nunique().min() > 1:
            r = ranks.corr().to_numpy()
            plain = _with_p(r[0, 1], len(ranks) - 2)
            if (free := (1 - r[0, 2] ** 2) * (1 - r[1, 2] ** 2)) > 1e-12:
                partial = _with_p((r[0, 1] - r[0, 2] * r[1, 2]) / np.sqrt(free), len(ranks) - 3)
        rows.append((label, len(ranks), *plain, *partial))
    return pd.DataFrame(rows, columns=["measure", "pairs", "rho", "p", "partial_rho", "partial_p"])


def _with_p(r: float, freedom: int) -> tuple[float, float]:
    return r, 2 * stats.t.sf(abs(r) * np.sqrt(freedom / max(1 - r * r, 1e-300)), freedom)
