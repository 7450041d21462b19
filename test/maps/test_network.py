"""The shipped network."""

import numpy as np
import pytest
from scenes import clutter

from saliency_ros import Attention, InputError, saliency_map
from saliency_ros.maps import network
from saliency_ros.maps.heads import find_heads


def test_it_is_small():
    assert network.SHIPPED.stat().st_size <= 4 * 10**6


def test_hills_become_boxes_and_touching_ones_part():
    y, x = np.indices((64, 80)) + 0.5
    heads = [(20, 30, 12), (31, 30, 12), (60, 10, 5)]
    hills = np.max([0.5 ** ((np.hypot(x - u, y - v) / s / 0.375) ** 3) for u, v, s in heads], 0)
    logits = np.log((hills + 1e-4) / (1.02 - hills)).astype(np.float32)
    boxes = find_heads(logits)
    expected = [(u - s / 2, v - s / 2, s, s, 1) for u, v, s in heads]
    np.testing.assert_allclose(boxes[boxes[:, 0].argsort()], expected, atol=0.7)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "there is no file"),
        (b"weights", "not an ONNX model"),
        (network.SHIPPED.read_bytes().replace(b"heads", b"hands"), "heads"),
    ],
    ids=["missing", "garbage", "other outputs"],
)
def test_a_wrong_model_is_refused_with_its_cause(tmp_path, content, cause):
    model = {"learned.model": str(tmp_path / "model.onnx")}
    if content:
        (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Attention(**model)
    with pytest.raises(InputError, match=cause):
        saliency_map(clutter(), "learned_gaze", **model)
