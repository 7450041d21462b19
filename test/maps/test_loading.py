"""Loading a user's model, whose file may change or vanish while it is in use."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from scenes import clutter

from saliency_ros import Attention, InputError
from saliency_ros.maps import network


@pytest.fixture
def model(tmp_path):
    return shutil.copy(network.SHIPPED, str(tmp_path / "model.onnx"))


def test_a_file_that_has_become_junk_is_refused_and_what_was_loaded_goes_on(model):
    before = network.infer(clutter(), model, 1)
    Path(model).write_bytes(bytes(Path(model).stat().st_size))
    with pytest.raises(InputError, match="not an ONNX model"):
        Attention(**{"learned.model": model})
    assert np.array_equal(network.infer(clutter(), model, 1).gaze, before.gaze)


def test_a_file_that_has_become_another_model_is_loaded_anew(model):
    first = network.load(model, 1)
    assert network.load(model, 1) is first
    Path(model).write_bytes(network.SHIPPED.read_bytes().replace(b"pytorch", b"PYTORCH"))
    assert network.load(model, 1) is not first


def test_a_path_that_cannot_be_read_is_refused_with_its_cause(tmp_path, model, monkeypatch):
    for path in ("x" * 5000, "a\0b", str(tmp_path), "~nobody-at-all/model.onnx"):
        with pytest.raises(InputError, match=r"learned\.model"):
            network.load(path, 1)

    def forbidden(_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "read_bytes", forbidden)  # No mode forbids anything to root.
    with pytest.raises(InputError, match="cannot be read: Permission denied"):
        network.load(model, 1)
