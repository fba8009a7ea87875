from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from gazerig.session.errors import GazerigError
from gazerig.stimuli import builtin_set, find_lattice, load_defects, load_picture, load_stimuli
from gazerig.stimuli.pictures import load_mask
from gazerig.stimuli.procedural import texture_set
from gazerig.stimuli.synthesis.methods import METHODS


def test_views_have_the_papers_numbers_and_surface_ratios():
    views = load_stimuli(builtin_set("views3d"))
    assert list(Counter(view.object for view in views.main).values()) == [4] * 21
    assert len(views.practice) == 4
    assert not {view.object for view in views.practice} & {view.object for view in views.main}
    # Every eighth pixel, so half a degree is 4 of them.
    masks = [load_mask(view.mask)[::8, ::8] for view in views.main]
    ratios = [(distance_transform_edt(~mask) <= 4).mean() for mask in masks]
    assert (min(ratios), max(ratios)) == pytest.approx((0.12, 0.45), abs=0.03)


def test_textures_run_from_good_to_broken():
    pairs = load_stimuli(builtin_set("textures"))
    assert Counter(pair.method for pair in pairs.main) == dict.fromkeys(METHODS, 11)
    inputs = {pair.input_path for pair in pairs.main}
    assert pairs.practice and not inputs & {pair.input_path for pair in pairs.practice}
    assert Counter(bool(find_lattice(load_picture(it))) for it in inputs) == {True: 10, False: 1}
    damage = load_defects(pairs.folder).groupby("stimulus")["strength"].sum()
    damage = np.array([damage.get(pair.name, 0) for pair in pairs.main])
    assert (damage == 0).sum() >= 10 and (damage > 1).sum() >= 5


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """An empty cache, a set of one file, and a list that grows with each build."""
    made = []

    def write(folder):
        made.append(folder)
        (folder / "a.png").write_bytes(b"picture")

    monkeypatch.setenv("GAZERIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(texture_set, "write_texture_set", write)
    return made


def test_a_set_is_built_once_and_again_if_damaged(builds):
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(builtin_set, ["textures"] * 4))
    assert len(builds) == 1
    (folder / "a.png").write_bytes(b"cut")
    assert (builtin_set("textures") / "a.png").read_bytes() == b"picture" and len(builds) == 2


def test_a_cache_that_cannot_be_written_names_the_remedy(builds, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(GazerigError, match="Set GAZERIG_CACHE"):
        builtin_set("textures")
