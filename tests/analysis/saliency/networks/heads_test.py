"""The shipped heads, through `predict`, on photographs that they were not fitted on."""

import shutil

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

from gazerig.analysis import predict
from gazerig.analysis.saliency import models
from gazerig.analysis.saliency.networks.heads import Head, load_head
from gazerig.cli.main import main
from gazerig.session.errors import GazerigError

SHIPPED = models.HEADS / "salicon.safetensors"


def test_every_head_beats_itti_koch_and_the_centre_on_unseen_photographs(shared_data, tmp_path):
    scenes, pictures = shared_data / "scenes", tmp_path / "pictures"
    pictures.mkdir()
    for path in sorted((scenes / "images").glob("*.jpg"))[::150]:
        shutil.copy(path, pictures)
    gaze = scenes / "fixations.csv"
    result = predict(pictures, out=tmp_path / "out", model="all", fixations=gaze, px_per_deg=24)
    assert not any("was fitted on" in note for note in result.notes)
    cc = result.table1.set_index("model").cc
    refitted = cc[["salicon-refitted", "sam-vgg-refitted", "sam-resnet-refitted"]]
    assert cc["dinov2"] > refitted.max()
    assert refitted.min() > cc[["itti-koch", "centre"]].max() + 0.1
    assert np.load(next((tmp_path / "out" / "sam-vgg-refitted").iterdir())).shape == (600, 800)


def test_scores_on_a_picture_that_was_fitted_carry_a_warning(shared_data, tmp_path):
    scenes = shared_data / "scenes"
    shutil.copy(sorted((scenes / "images").glob("*.jpg"))[1], tmp_path)
    result = predict(tmp_path, out=tmp_path / "out", fixations=scenes / "fixations.csv")
    assert any("dinov2 was fitted on 1 picture" in note for note in result.notes)


def test_the_default_finds_a_lone_object_and_credits_its_data(tmp_path):
    picture = np.full((300, 400, 3), 128, np.uint8)
    picture[60:100, 280:320] = (220, 30, 30)
    Image.fromarray(picture).save(tmp_path / "spot.png")
    assert main(["predict", str(tmp_path), "--out", str(tmp_path / "out")]) == 0
    saliency = np.load(tmp_path / "out" / "spot.npy")
    assert saliency.sum() == pytest.approx(1, abs=1e-4)
    assert np.unravel_index(saliency.argmax(), (300, 400)) == pytest.approx((80, 300), abs=20)
    assert "OSIE" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("fault", ["text", "cut", "foreign", "shape", "nan"])
def test_a_file_that_is_no_head_is_refused(tmp_path, fault):
    path, head = tmp_path / "head.safetensors", load_head(SHIPPED)
    inlet = head.weights["inlet"]
    if fault == "foreign":
        save_file(head.weights, path)
    elif fault in ("text", "cut"):
        path.write_bytes(b"hello" if fault == "text" else SHIPPED.read_bytes()[:-9])
    else:
        changed = inlet[:, 1:] if fault == "shape" else inlet * np.nan
        Head(head.weights | {"inlet": changed}, head.details).save(path)
    with pytest.raises(GazerigError, match=r"head\.safetensors.*gazerig refit"):
        models.load_model(path, [])
