import numpy as np
import pandas as pd
import pytest

from gazerig.analysis.ratings import keep_ratings, score_ratings


@pytest.mark.parametrize(
    ("ratings", "dropped"),
    [
        ([4] * 17 + [1], [1]),
        ([5] * 16 + [4, 1], [4, 1]),  # the 4 stands out only once the 1 has gone
        ([3] * 18, []),
        ([1, 2, 3, 4, 5] * 4, []),
        ([5, 5, 5, 1], []),  # among four values none can lie 3 SD out
        ([], []),
    ],
)
def test_outliers_are_removed_until_none_is_left(ratings, dropped):
    assert np.array(ratings)[~keep_ratings(ratings)].tolist() == dropped


def test_scores_count_used_and_dropped_ratings_and_skip_unrated_trials():
    trials = pd.DataFrame(
        {"stimulus": ["a"] * 19 + ["b", "c"], "rating": [4] * 17 + [1, np.nan, 2, np.nan]}
    )
    scores = score_ratings(trials)[["stimulus", "score", "ratings_used", "ratings_dropped"]]
    assert scores.to_numpy().tolist() == [["a", 4, 17, 1], ["b", 2, 1, 0]]
