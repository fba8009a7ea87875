import pytest

from gazerig.session import GazerigError
from gazerig.stimuli.sets import load_stimuli


def load(folder, names, manifest=None):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    if manifest:
        (folder / "stimuli.csv").write_text(manifest, "utf-8")
    return load_stimuli(folder)


def test_a_plain_folder(tmp_path):
    others = ["a.mask.png", "._a.png", "Thumbs.db", "_preview/sheet.png"]
    found = load(tmp_path, ["a.png", "b é #1.JPG", "practice/c.tif", *others])
    assert [it.name for it in found.main] == ["a.png", "b é #1.JPG"]
    assert [it.name for it in found.practice] == ["practice/c.tif"]
    assert found["a.png"].mask == tmp_path / "a.mask.png"


@pytest.mark.parametrize(
    "manifest",
    [
        "stimulus,input,practice\na.png,in/x.png,0\nb.png,in/x.png,1\n",
        "Set\n\nStimulus;Input texture;PRACTICE\n\nA.PNG;in\\x.png;\nb.png ;./in/x.png;Yes\n;;\n",
    ],
)
def test_a_manifest_as_people_type_it(tmp_path, manifest):
    found = load(tmp_path, ["a.png", "b.png", "in/x.png"], manifest)
    facts = [(it.name, it.input, it.practice) for it in found]
    assert facts == [("a.png", "in/x.png", False), ("b.png", "in/x.png", True)]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("stimulus\na.png\n", "does not list b.png"),
        ("stimulus\na.png\nb.png\nc.png\n", "'c.png', which is missing"),
        ("stimulus\na.png\nb.png\na.png\n", "a.png twice"),
        ("stimulus,practice\na.png,maybe\nb.png,\n", "'maybe'"),
    ],
)
def test_a_wrong_manifest_is_refused(tmp_path, manifest, message):
    with pytest.raises(GazerigError, match=message):
        load(tmp_path, ["a.png", "b.png"], manifest)
