from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import make_stimuli

from gazerig.analysis.selection import even_cover, select_stimuli
from gazerig.cli.main import main
from gazerig.session.errors import GazerigError
from gazerig.stimuli.sets import load_stimuli

MEANS = {"ant": 7, "bee": 7.5, "cat": 8, "dog": 12, "eel": 19}
VAC = {f"{it}{view}.png": mean + view - 1.5 for it, mean in MEANS.items() for view in (1, 2)}


@pytest.fixture
def source(tmp_path):
    folder = make_stimuli(tmp_path / "set", VAC, masks=True)
    make_stimuli(folder / "practice", ["try.png"], masks=True)
    rows = [{"stimulus": name, "object": name[:3], "view": name[3]} for name in VAC]
    pd.DataFrame(rows).to_csv(folder / "stimuli.csv", index=False)
    pd.DataFrame(VAC.items(), columns=["stimulus", "vac"]).to_csv(tmp_path / "vac.csv", index=False)
    return folder


@given(st.lists(st.integers(0, 30), min_size=1, max_size=6), st.integers(1, 6))
def test_no_other_choice_is_nearer_the_even_steps(values, n):
    n, values = min(n, len(values)), np.array(values)
    picks, targets = even_cover(values, n)
    assert len(set(picks)) == n
    best = min(((np.array(it) - targets) ** 2).sum() for it in permutations(values, n))
    assert ((values[picks] - targets) ** 2).sum() == pytest.approx(best)


def test_objects_come_with_all_their_views_masks_and_the_practice(source, tmp_path):
    out = tmp_path / "out"
    words = ["stimuli", "select", source, "-n", 3, "--vac", tmp_path, "--out", out]
    assert main(list(map(str, words))) == 0
    chosen = load_stimuli(out)
    assert [it.object + it.view for it in chosen.main] == [
        f"{it}{view}" for it in ("ant", "dog", "eel") for view in (1, 2)
    ]
    assert [it.name for it in chosen.practice] == ["practice/try.png"]
    for it in chosen:
        original = load_stimuli(source)[it.name]
        assert it.path.read_bytes() == original.path.read_bytes()
        assert it.mask.read_bytes() == original.mask.read_bytes()
    assert list(pd.read_csv(out / "selection.csv").target_vac) == [7, 13, 19]
    assert main(list(map(str, words))) == 1, "a set is not replaced unasked"


def test_a_labs_own_columns_and_the_defects_come_along(source, tmp_path):
    rows = pd.read_csv(source / "stimuli.csv")
    rows.assign(code="00" + rows["object"]).to_csv(source / "stimuli.csv", index=False)
    header = b"stimulus,x_px,y_px,radius_px,strength\n"
    (source / "defects.csv").write_bytes(header + b"ant1.png,1,2,3,1\nbee1.png,1,2,3,1\n")
    select_stimuli(source, n=2, by="view", vac=tmp_path, out=tmp_path / "out")
    assert list(pd.read_csv(tmp_path / "out/stimuli.csv")["code"].dropna()) == ["00ant", "00eel"]
    assert list(pd.read_csv(tmp_path / "out/defects.csv")["stimulus"]) == ["ant1.png"]


def test_views_by_measured_vac(source, tmp_path):
    chosen = select_stimuli(source, n=3, by="view", vac=tmp_path / "vac.csv", out=tmp_path / "out")
    assert list(chosen.stimulus) == ["ant1.png", "dog2.png", "eel2.png"]


def test_views_by_predicted_vac(source, tmp_path):
    chosen = select_stimuli(source, n=2, by="view", model="centre", out=tmp_path / "out")
    # The centre map is the same for all, so the largest mask has the lowest VAC.
    assert list(chosen.stimulus) == ["eel2.png", "ant1.png"]


@pytest.mark.parametrize(
    ("n", "rows", "message"),
    [
        (6, "ant1.png,7", "Cannot pick 6 from 5 objects"),
        (2, "ant1.png,7", "Cannot pick 2 from 1 object"),
        (1, "other.png,7", "no VAC for any picture"),
        (1, "ant1.png,7\nANT1,8", "more than once"),
        (1, "ant1.png,-7", "negative"),
    ],
)
def test_refusals_write_nothing(source, tmp_path, n, rows, message):
    (tmp_path / "vac.csv").write_text(f"stimulus,vac\n{rows}\n", encoding="utf-8")
    with pytest.raises(GazerigError, match=message):
        select_stimuli(source, n=n, vac=tmp_path, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
