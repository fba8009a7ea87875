"""Whether gazerig's answer and a peer's agree. Each function says so, and how closely."""

from collections import Counter
from typing import Any

import numpy as np
from sklearn.metrics import cohen_kappa_score

from gazerig.analysis.events.labels import cover

Answer = dict[str, Any]


def stored(ours: Answer, theirs: Answer) -> tuple[bool, str]:
    columns = theirs.keys() - {"bytes"}
    same = all(np.allclose(ours[it], theirs[it], rtol=1e-6, equal_nan=True) for it in columns)
    mine, other = (it["bytes"] / len(it["time_s"]) for it in (ours, theirs))
    text = f"lossless; {mine:.0f} against {other:.0f} bytes a sample, {other / mine:.1f}x smaller"
    return same and bool(ours["exact"]), text


def positions(ours: Answer, theirs: Answer) -> tuple[bool, str]:
    # MNE lays the recording blocks on one grid, with missing samples between them.
    mine, other = (np.rint(10 * it["x_px"][np.isfinite(it["x_px"])]) for it in (ours, theirs))
    if np.array_equal(mine, other):
        return True, "the same samples"
    odd = Counter(mine)
    odd.subtract(other)
    count = sum(map(abs, odd.values()))
    return count < 1e-4 * len(mine), f"the same samples but {count}: the peer resamples"


def fixations(ours: Answer, theirs: Answer) -> tuple[bool, str]:
    """The algorithms are kin, not twins, so they can only agree closely."""
    size = max(it["stops"][-1] for it in (ours, theirs))
    masks = [
        cover(size, it["starts"], np.minimum(it["stops"], [*it["starts"][1:], size]))
        for it in (ours, theirs)
    ]
    same, counts = np.mean(masks[0] == masks[1]), [len(it["starts"]) for it in (ours, theirs)]
    text = f"{same:.0%} of samples alike (kappa {cohen_kappa_score(*masks):.2f}); "
    agreed = same > 0.85 and abs(counts[0] / counts[1] - 1) < 0.15
    return agreed, text + f"{counts[0]:,} against {counts[1]:,} fixations"


def maps(ours: Answer, theirs: Answer) -> tuple[bool, str]:
    """Both against the plain sum of Gaussians, since the peers cut theirs off at 4 sigma."""
    exact = theirs["exact"] / theirs["exact"].max()
    mine, other = (np.abs(it["map"] / it["map"].max() - exact).max() for it in (ours, theirs))
    return mine <= 1e-4 and other <= 1e-3, f"error {mine:.0e} of the peak; the peer's {other:.0e}"


def errors(ours: Answer, theirs: Answer) -> tuple[bool, str]:
    return np.allclose(ours["error"], theirs["error"], rtol=0, atol=1e-6), "the same values"


def vac(ours: Answer, theirs: Answer) -> tuple[bool, str]:
    """The script's detector is not ours, so the fixations differ a little."""
    other = dict(zip(theirs["stimulus"], theirs["vac"], strict=True))
    pairs = np.array([ours["vac"], [other[name] for name in ours["stimulus"]]])
    r, difference = np.corrcoef(pairs)[0, 1], np.median(np.abs(pairs[0] / pairs[1] - 1))
    return r > 0.95 and difference < 0.05, f"VAC r = {r:.3f}, median difference {difference:.1%}"
