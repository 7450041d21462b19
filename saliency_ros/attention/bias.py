"""Top-down steering: an image of weights over the view, which expires."""

import cv2
import numpy as np

from saliency_ros.frames.arrays import convert
from saliency_ros.frames.frame import Bias

_NEUTRAL = 128


class BiasWeights:
    """A bias as weights on a grid. It ages by the frames' time, from the first that it meets."""

    def __init__(self, bias: Bias) -> None:
        self._image, self._stamp = convert(bias.image, cv2.COLOR_BGR2GRAY), bias.stamp
        self._born: float | None = None
        self._weights = np.empty((0, 0), np.float32)

    def age(self, stamp: int, now: float) -> float:
        """Return its seconds at the frame with this stamp, which the frames' clock calls `now`."""
        if self._born is None:
            self._born = now - (max(stamp - self._stamp, 0) / 1e9 if self._stamp else 0.0)
        return now - self._born

    def weights(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return it as weights on a grid: 0 forbids, 128 is 1, and 255 nearly 4."""
        if self._weights.shape != shape:
            size, image = (shape[1], shape[0]), self._image
            levels = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
            self._weights = (levels / np.float32(_NEUTRAL)) ** 2
            # A forbidden area grows by a cell, or its blurred rim would draw the eye.
            forbidden = cv2.resize((image == 0) * np.uint8(255), size, interpolation=cv2.INTER_AREA)
            self._weights[cv2.dilate(forbidden, np.ones((3, 3), np.uint8)) > 0] = 0
        return self._weights
