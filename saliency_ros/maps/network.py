"""The small network: loading it, what it is given, and what it answers."""

import hashlib
import os
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import resized

SHIPPED = Path(__file__).with_name("learned.onnx")
PIXELS = 320 * 256  # of the input, whatever the frame's size and proportions
STRIDE = 32  # its sides are multiples of this
_NOISE = 4.0  # grey levels added to the deviation, so that a blank wall is not stretched
_MAX_BYTES = 256 * 10**6
_MAX_LOADED = 8


class _Loaded(NamedTuple):
    digest: bytes
    session: Any


_LOADED: dict[tuple[str, int, int], _Loaded] = {}


class Logits(NamedTuple):
    """The outputs, on a grid over the whole frame."""

    gaze: np.ndarray
    objects: np.ndarray
    heads: np.ndarray

    def gaze_map(self) -> np.ndarray:
        """Return the density of people's fixations, with a peak of 1."""
        return cv2.exp(np.maximum(self.gaze - self.gaze.max(), -20))


def probability(logits: np.ndarray) -> np.ndarray:
    """Turn the logits of objects or heads into [0, 1]."""
    return 1 / (1 + cv2.exp(-logits.clip(-20, 20)))


def input_shape(shape: tuple[int, ...], pixels: int = PIXELS) -> tuple[int, int]:
    """Return the (height, width) at which the network sees frames of this shape."""
    wide = min(max(shape[1] / shape[0], 1 / 8), 8)
    rows, columns = (round((pixels * ratio) ** 0.5 / STRIDE) for ratio in (1 / wide, wide))
    return rows * STRIDE, columns * STRIDE


def standardised(bgr: np.ndarray) -> np.ndarray:
    """Return RGB planes (1, 3, H, W) of mean 0 and deviation near 1, whatever the exposure."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(bgr.reshape(len(bgr), -1)))
    planes = np.subtract(cv2.split(bgr)[::-1], np.float32(mean), dtype=np.float32)
    planes *= np.float32(1 / (deviation + _NOISE))
    return planes[None]


def infer(bgr: np.ndarray, model: str, threads: int, pixels: int = PIXELS) -> Logits:
    """Run a model file, or the shipped one if `model` is empty, on 8-bit BGR of any size."""
    return run(resized(bgr, input_shape(bgr.shape, pixels)), model, threads)


def run(bgr: np.ndarray, model: str, threads: int) -> Logits:
    """Run the model as it was last loaded, on an image whose sides are multiples of `STRIDE`."""
    loaded = _LOADED.get(_key(model, threads))
    return _run(loaded.session if loaded else load(model, threads), bgr)


def _run(session: Any, bgr: np.ndarray) -> Logits:
    outputs = session.run(Logits._fields, {"image": standardised(bgr)})
    return Logits(*(output[0, 0] for output in outputs))


def _key(model: str, threads: int) -> tuple[str, int, int]:
    return model, threads, os.getpid()  # A forked child inherits no threads.


def load(model: str, threads: int) -> Any:
    """Return a session of what the file holds now, or raise InputError with the cause.

    A file that is refused leaves what was loaded from it before in use.
    """
    path = Path(os.path.expanduser(model) or SHIPPED)  # noqa: PTH111 (that of Path can raise)
    digest = hashlib.sha1(_contents(path), usedforsecurity=False).digest() if model else b""
    key = _key(model, threads)
    loaded = _LOADED.get(key)
    if loaded is None or loaded.digest != digest:
        loaded = _LOADED[key] = _Loaded(digest, _checked_session(path, threads))
        for oldest in list(_LOADED)[:-_MAX_LOADED]:
            del _LOADED[oldest]
    return loaded.session


def _contents(path: Path) -> bytes:
    try:
        if path.is_file() and path.stat().st_size <= _MAX_BYTES:
            return path.read_bytes()
        cause = f"{path} is over 256 MB" if path.is_file() else f"there is no file {path}"
    except OSError as error:
        cause = f"{path} cannot be read: {error.strerror}"
    raise InputError(f"learned.model: {cause}")


def open_session(path: Path, threads: int) -> Any:
    """Return an onnxruntime session whose threads sleep while it is not running."""
    try:
        import onnxruntime
    except ImportError as error:
        raise InputError(f"the network needs onnxruntime ({error}): pip install it") from None

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])


def _checked_session(path: Path, threads: int) -> Any:
    try:
        session = open_session(path, threads)
        for shape in ((64, 96, 3), (96, 64, 3)):
            logits = _run(session, np.zeros(shape, np.uint8))
            kinds = {(grid.ndim, grid.dtype.name, np.isfinite(grid).all()) for grid in logits}
            if kinds != {(2, "float32", True)}:
                raise ValueError("each output must be finite float32 of the shape (1, 1, h, w)")
    except InputError:
        raise
    except Exception as error:  # onnxruntime's errors have no common class.
        raise InputError(
            f"learned.model: {path} is not an ONNX model from `image`, of any size, "
            f"to `gaze`, `objects` and `heads`: {error}"
        ) from None
    return session
