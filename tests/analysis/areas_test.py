import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gazerig.analysis.areas import load_areas, measure_areas, own_areas
from gazerig.session import GazerigError

HEADER = "stimulus,area,left_px,top_px,width_px,height_px,shape\n"


def table(tmp_path, text):
    path = tmp_path / "areas.csv"
    path.write_text(text, encoding="utf-8")
    return load_areas(path, ["a.png", "b.png"])


def hits(areas, *points, panel="picture"):
    fixations = pd.DataFrame(points, columns=["picture_x_px", "picture_y_px"]).assign(panel=panel)
    return {name: list(inside) for name, inside in own_areas(areas, fixations, (100, 80)).items()}


def test_dwell_visits_and_transitions_of_a_known_scanpath():
    trials = pd.DataFrame(
        {"participant": "P", "trial": [1, 2, 3], "stimulus": "a", "onset_s": [10.0, 20, 30]},
        index=[4, 7, 9],
    )
    fixations = pd.DataFrame(
        {"row": [4, 4, 4, 4, 4, 9], "onset_s": [11.0, 12, 13, 14, 15, 31], "duration_s": 0.5}
    )
    eyes, face = np.array([[0, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1]], bool)

    dwell, moves = measure_areas({"eyes": eyes, "face": face}, fixations, trials)

    columns = ["fixations", "visits", "dwell_s", "dwell_share", "first_fixation_s"]
    found = dwell.set_index(["trial", "area"])[columns]
    assert list(found.loc[1, "face"]) == [4, 2, 2.0, 0.8, 1.0]
    assert list(found.loc[1, "eyes"]) == [1, 1, 0.5, 0.2, 2.0]
    assert list(found.loc[2, "face"]) == pytest.approx([0, 0, 0, np.nan, np.nan], nan_ok=True)
    assert list(found.loc[3, "face"]) == [1, 1, 0.5, 1.0, 1.0]
    assert {tuple(row) for row in moves[["trial", "from_area", "to_area"]].to_numpy()} == {
        (1, "face", "eyes"),
        (1, "eyes", "face"),
        (1, "face", "elsewhere"),
        (1, "elsewhere", "face"),
    }


def test_shapes_and_the_smallest_area_first(tmp_path):
    areas = table(tmp_path, HEADER + "a,box,0,0,40,40,\nA.png,round,0,0,40,40,Ellipse\n")
    found = hits(areas, (20, 20), (2, 2), (40, 20.5))
    assert list(found.items()) == [("round", [True, False, False]), ("box", [True, True, False])]
    assert hits(areas, (20, 20), panel="input") == {"round": [False], "box": [False]}


def test_a_drawn_area(tmp_path):
    Image.fromarray(np.tri(80, 100, dtype=np.uint8) * 255).save(tmp_path / "lower.png")
    areas = table(tmp_path, "area,mask\nlower,lower.png\n")
    assert hits(areas, (10, 50), (50, 10), (-5, 50)) == {"lower": [True, False, False]}
    Image.new("L", (5, 5)).save(tmp_path / "lower.png")
    with pytest.raises(GazerigError, match="not the size of its picture"):
        hits(areas, (1, 1))


def test_a_spreadsheet_s_version_reads_the_same(tmp_path):
    clean = table(tmp_path, HEADER + "a.png,box,1.5,2,30,40,\n")
    typed = "My areas\n\nPicture;AOI;Left;Top;Width (px);Height (px)\n;;;;;\nA;box;1,5;2;30;40\n"
    assert table(tmp_path, typed) == clean


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c.png,box,0,0,4,4,", "line 2: no session showed 'c.png'"),
        ("a.png,box,0,0,0,4,", "line 2: give left_px"),
        ("a.png,box,0,,4,4,", "line 2: give left_px"),
        ("a.png,,0,0,4,4,", "line 2: give the area a name"),
        ("a.png,box,0,0,4,4,star", "line 2: the shape is 'star'"),
        ("", "lists no areas"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(GazerigError, match=message):
        table(tmp_path, HEADER + row)
