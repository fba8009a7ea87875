import numpy as np
import pytest

from gazerig.session.errors import GazerigError
from gazerig.stimuli import defects, load_defects, load_picture, load_stimuli, plant_defects


def test_a_picture_is_changed_in_the_listed_discs_and_nowhere_else(tmp_path, monkeypatch):
    flawless = []

    def draw(*arguments, real=defects.draw_pattern):
        flawless.append(real(*arguments))
        return flawless[-1].copy()

    monkeypatch.setattr(defects, "draw_pattern", draw)
    pairs = load_stimuli(plant_defects(tmp_path, inputs=1))
    assert (len(pairs.main), len(pairs.practice)) == (4, 1)
    listed, (y, x) = load_defects(tmp_path), np.indices((512, 512))
    strengths, changes = [], []
    for pair, clean in zip(pairs.main, flawless[1:5], strict=True):
        change = abs(load_picture(pair.path).astype(int) - clean).sum(axis=2)
        for disc in listed[listed["stimulus"] == pair.name].itertuples():
            inside = np.hypot(x - disc.x_px, y - disc.y_px) < disc.radius_px
            strengths.append(disc.strength)
            changes.append(change[inside].mean())
            change[inside] = 0
        assert not change.any()
    assert len(changes) == 1 + 2 + 3 + 4 and np.corrcoef(strengths, changes)[0, 1] > 0.5


def test_a_list_saved_by_a_spreadsheet(tmp_path):
    assert load_defects(tmp_path).empty
    text = "Stimulus;X_px;Y_px;Radius_px;Strength\r\na.png;10;20;30;0,5\r\n;;;;\r\n"
    (tmp_path / "defects.csv").write_bytes(text.encode("utf-8-sig"))
    assert load_defects(tmp_path).to_numpy().tolist() == [["a.png", 10, 20, 30, 0.5]]
    (tmp_path / "defects.csv").write_bytes(text.replace("0,5", "50").encode())
    with pytest.raises(GazerigError, match=r"line 2: .* strength from 0 to 1"):
        load_defects(tmp_path)
