"""The backbones, fetched by name, against references that share none of our code."""

import jax
import numpy as np
import pytest
from scipy.special import softmax
from skimage import data

from gazerig.analysis.saliency.networks import convnets, layers
from gazerig.analysis.saliency.networks.architecture import head_convolve
from gazerig.analysis.saliency.networks.dinov2 import dinov2
from gazerig.session.errors import GazerigError

IMAGENET_CATS = slice(281, 286)
CAT = layers.network_input(data.chelsea()[:, 75:375], cells=49, cell_px=32)


def test_dinov2_matches_transformers():
    # Dinov2Model's hidden states 6 and 12 in transformers 5.27: tokens 0, 1 and 15, 3 channels.
    expected = [
        [[-0.0472, -0.0716, -0.0213], [-0.0367, -0.0262, -0.0720], [-0.0106, 0.0912, 0.0212]],
        [[0.7741, 0.0499, 1.3570], [0.4892, 0.1260, 1.2391], [0.7008, 0.2283, 1.3388]],
    ]
    noise = np.random.default_rng(0).normal(size=(1, 42, 70, 3)).astype(np.float32)
    blocks = np.array(dinov2(noise))
    np.testing.assert_allclose(blocks[[5, 11]][:, [0, 1, 15], :3], expected, atol=2e-4)


def test_vggs_own_classifier_finds_the_cat_in_our_features():
    x = np.asarray(layers.max_pool(convnets.vgg16(CAT), 2, 2)).transpose(0, 3, 1, 2).ravel()
    for name in ("pre_logits.fc1", "pre_logits.fc2", "head.fc"):
        tensors = layers.download_weights(convnets.VGG_NAME, name)
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        x = weight.reshape(len(bias), -1) @ np.maximum(x, 0) + bias
    assert softmax(x)[IMAGENET_CATS].sum() > 0.9


def test_resnets_own_classifier_finds_the_cat_in_our_features():
    features = np.asarray(convnets.dilated_resnet50(CAT))
    assert features.shape == (1, 28, 28, 2048)
    tensors = layers.download_weights(convnets.RESNET_NAME, "fc.")
    logits = tensors["fc.weight"] @ features.mean((0, 1, 2)) + tensors["fc.bias"]
    assert softmax(logits)[IMAGENET_CATS].sum() > 0.9


@pytest.mark.parametrize(("size", "dilation"), [(3, 1), (5, 4)])
def test_the_heads_convolution_is_a_convolution(size, dilation):
    rng = np.random.default_rng(0)
    x, kernel = jax.device_put([rng.normal(size=it) for it in [(2, 9, 12, 3), (size, size, 3, 4)]])
    expected = layers.convolve(x, kernel, dilation=dilation)
    np.testing.assert_allclose(head_convolve(x, kernel, dilation), expected, atol=1e-4)


def test_pictures_of_many_shapes_share_few_grids_and_are_hardly_stretched():
    widths = np.arange(60, 241)
    pictures = (np.zeros((120, width, 3), np.uint8) for width in widths)
    grids = np.array([layers.network_input(it, cells=768, cell_px=1).shape[1:3] for it in pictures])
    assert len(np.unique(grids, axis=0)) == 11
    np.testing.assert_allclose(grids[:, 1] / grids[:, 0], widths / 120, rtol=0.11)
    assert tuple(grids[widths == 160][0]) == (24, 32)


def test_a_backbone_that_cannot_be_fetched_is_one_message(monkeypatch):
    def offline(*_):
        raise ConnectionError("no route")

    monkeypatch.setattr(layers, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(layers, "hf_hub_download", offline)
    with pytest.raises(GazerigError, match=r"vgg16.*no route.*HF_HOME"):
        layers.download_weights(convnets.VGG_NAME)
