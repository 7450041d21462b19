"""What a step of attention is given: a frame, and whatever steers it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import to_bgr
from saliency_ros.geometry.camera import Camera


@dataclass
class Frame:
    """Takes any array that `to_bgr` does, and holds it as 8-bit BGR."""

    bgr: np.ndarray
    stamp: int = 0  # nanoseconds
    camera: Camera | None = None  # without one, `camera.horizontal_fov` applies
    frame_id: str = "camera"
    note: str = ""  # what had to be assumed about the camera

    def __post_init__(self) -> None:
        self.bgr = to_bgr(self.bgr)
        if self.camera and self.camera.shape != self.bgr.shape[:2]:
            raise InputError(f"the camera is for {self.camera.shape}, not {self.bgr.shape[:2]}")


class Bias(NamedTuple):
    """8-bit BGR weights over the view, and their stamp in nanoseconds, or 0 for now."""

    image: np.ndarray
    stamp: int = 0


Steering = Bias
