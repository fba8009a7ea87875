from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerig.session import GazerigError, load_rig

RIG = """\
screen:
  width_px: 1920
  height_px: 1080
  width_mm: 531.5
  height_mm: 299
  distance_mm: 1100
tracker:
  kind: eyelink
"""
BOMB = "k0: &k0 [1]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(9))


def load(folder, content):
    (folder / "rig.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_rig(folder / "rig.yaml")


@pytest.mark.parametrize(
    "content",
    [
        RIG.replace("\n", "\r\n\r\n"),
        RIG.encode("utf-8-sig"),
        RIG.encode("utf-16"),
        RIG.replace("eyelink", "EyeLink"),
        RIG.replace("1920", '"1920"'),
        RIG.replace("531.5", "531,5"),
        RIG.replace("screen", "Screen").replace("width_px", "WIDTH_PX"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, RIG)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("width_px", "widht_px", r"line 2: unknown key `screen.widht_px`. Did you mean `width_px`"),
        ("1100", "110", r"line 6: `screen.distance_mm` is '110'"),
        ("1100", "1,100", r"line 6: .* decimal point"),
        ("1100", "", r"line 6: .* is empty"),
        ("1100", "true", r"line 6: .* number"),
        ("1100", ".nan", r"line 6"),
        ("299", "400", r"line 1: .* Measure the lit area again"),
        ("  height_px", "\theight_px", r"line 3: .* indent with spaces"),
        ("height_px", "width_px", r"line 3: .*duplicate"),
        ("height_px", "Width_px", r"line 3: unknown key"),
        ("eyelink", "eyelnk", r"line 8: .*'eyelink', 'tobii'"),
        (RIG, "- a", "key: value"),
        (RIG, "a: " + "[" * 5000 + "]" * 5000, "nests deeper"),
        (RIG, BOMB, "holds over"),
        (RIG, "#" * 300_000, "over 256 KiB"),
    ],
    ids=range(15),
)
def test_a_slip_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(GazerigError, match=message):
        load(tmp_path, RIG.replace(old, new))


@given(st.integers(0, len(RIG)), st.text("[]{}:&*!|>'\"%@-?, \n\t1a<=", max_size=8))
def test_any_slip_gives_a_rig_or_a_message(tmp_path_factory, place, slip):
    with suppress(GazerigError):
        rig = load(tmp_path_factory.getbasetemp(), RIG[:place] + slip + RIG[place:])
        assert rig.geometry.px_per_deg > 0
