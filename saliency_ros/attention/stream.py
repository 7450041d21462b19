"""The streaming Python API."""

import numpy as np

from saliency_ros.attention.pipeline import Pipeline, Result
from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import to_bgr
from saliency_ros.frames.frame import Bias, Frame
from saliency_ros.frames.levels import Levels
from saliency_ros.geometry.camera import Camera
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.settings import Settings


class Attention:
    """The attention of one camera, without ROS. Keywords are the node's parameters."""

    def __init__(self, **parameters: object) -> None:
        self._settings, self._pipeline = updated(Settings(), parameters), Pipeline()
        self._levels = Levels()

    def step(
        self,
        image: np.ndarray,
        stamp: float,
        intrinsics: tuple[float, float, float, float] | None = None,
        *,
        bias: np.ndarray | None = None,
    ) -> Result:
        """Take the next image, its time in seconds, and (fx, fy, cx, cy) in its pixels."""
        if not abs(stamp) < 9e9:
            raise InputError(f"the stamp must be a time in seconds, not {stamp!r}")
        frame = Frame(image, round(float(stamp) * 1e9), levels=self._levels)
        if intrinsics is not None:
            frame.camera = Camera.from_intrinsics(frame.bgr.shape, intrinsics)
        return self._pipeline.step(
            frame, self._settings, [] if bias is None else [Bias(to_bgr(bias))]
        )
