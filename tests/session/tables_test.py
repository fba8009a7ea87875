import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazerig.session.errors import GazerigError
from gazerig.session.tables import read_table, write_csv

CLEAN = "name,x_px\nbär.png,1234.5\nb.png,-2\nc.png,\n"


def read(tmp_path, content, name="t.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    options = {"required": ["name", "x_px"], "numeric": ["x_px"]} | options
    return read_table(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "Total,1232.5\n",
        "name;x_px\nbär.png;1234,5\nb.png;-2.0\nc.png;\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.rstrip().encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", ", "),
        "My table\nmade: today, by me\n\n" + CLEAN + ",\n \n",
        "Name;X (px)\nbär.png;1234,5\nb.png;-2\nc.png;NA\n",
        "NAME\tx px\t\nbär.png\t1.234,5\nb.png\t\N{MINUS SIGN}2\nc.png\n",
        '"name","x_px"\n"bär.png","1,234.5"\n"b.png","-2"\n"c.png",""\n',
        'name,x_px\nbär.png,"1 234,5",\nb.png,-2,\nc.png,n/a,\n',
    ],
)
def test_every_form_gives_the_same_table(tmp_path, content):
    expected = pd.DataFrame({"name": ["bär.png", "b.png", "c.png"], "x_px": [1234.5, -2, np.nan]})
    pd.testing.assert_frame_equal(read(tmp_path, content), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("name,y_px\na,1\n", "no column named x_px"),
        ("name,x_px,X px\na,1,2\n", "two columns"),
        ("title\nname,x_px\na,1\n\nb,wide\n", "line 5: x_px 'wide' is not a number"),
        ("name,x_px\na,inf\n", "line 2: x_px 'inf'"),
        ("name,x_px\na,1\nb,2\nc,1,5\n", "line 4: more cells"),
        ("name,x_px\na,1,5\n", "line 2: more cells"),
        ("name;x_px\na;1,234\n", "fraction or a thousand"),
        (bytes(range(256)) * 4, "not a text table"),
    ],
)
def test_refusals_name_the_place(tmp_path, content, message):
    with pytest.raises(GazerigError, match=message):
        read(tmp_path, content)


def test_aliases_other_columns_and_line_numbers(tmp_path):
    content = gzip.compress(b"File,x_px,Input Texture\n\n007,1,a\n008,2\n")
    table = read(tmp_path, content, "t.csv.gz", aliases={"file": "name"}, line_index=True)
    assert table.to_dict("index") == {
        3: {"name": "007", "x_px": 1, "input_texture": "a"},
        4: {"name": "008", "x_px": 2, "input_texture": ""},
    }


def test_header_alone_is_an_empty_table(tmp_path):
    assert read(tmp_path, "name,x_px").shape == (0, 2)


def test_formulas_stay_text_and_read_back(tmp_path):
    frame = pd.DataFrame({"name": ["=1+1", "@a", "-5", "é"], "x_px": [-1.0, 2, 3, 4]})
    write_csv(frame, tmp_path / "t.csv")
    text = (tmp_path / "t.csv").read_text(encoding="utf-8")
    assert text == "name,x_px\n'=1+1,-1.0\n'@a,2.0\n-5,3.0\né,4.0\n"
    pd.testing.assert_frame_equal(read(tmp_path, text), frame)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e9, 1e9), max_size=8), st.sampled_from(".,"))
def test_numbers_survive_either_decimal_mark(tmp_path_factory, values, mark):
    values = [0.5, *values]
    rows = "".join(f"a;{value!r}\n".replace(".", mark) for value in values)
    assert read(tmp_path_factory.mktemp("t"), "name;x_px\n" + rows).x_px.tolist() == values
