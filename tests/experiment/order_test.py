from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from gazerig.experiment.order import separated, shuffled
from gazerig.session import GazerigError


def test_the_order_follows_from_the_key_alone_and_is_uniform():
    assert shuffled("abcdefgh", "1") == shuffled("hgfedcba", "1") != shuffled("abcdefgh", "2")
    counts = Counter("".join(shuffled("abcd", f"0\nP{number}")) for number in range(2400))
    assert len(counts) == 24 and chisquare(list(counts.values())).pvalue > 0.001


@given(st.lists(st.sampled_from("aabbcd"), min_size=1, max_size=40))
def test_repeats_are_avoided_whenever_they_can_be(items):
    if 2 * max(Counter(items).values()) > len(items) + 1:
        with pytest.raises(GazerigError, match="cannot be met"):
            separated(items, str)
    else:
        order = separated(items, str)
        assert sorted(order) == sorted(items) and all(a != b for a, b in pairwise(order))
