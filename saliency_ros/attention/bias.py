"""An image of weights over the view, as a grid and as the small regions that it favours."""

import cv2
import numpy as np

from saliency_ros.attention.marks import Marks, from_boxes
from saliency_ros.base.resize import fitted
from saliency_ros.frames.arrays import convert
from saliency_ros.geometry.camera import Camera

_NEUTRAL = 128
_FAVOURED = 1.2  # times the level of the rest of the image
_AREA = 0.2  # a favoured region over this share of the view is a direction, not a thing


class BiasWeights:
    """`born` is its time by the frames' clock."""

    def __init__(self, bgr: np.ndarray, born: float) -> None:
        self._image, self.born = convert(bgr, cv2.COLOR_BGR2GRAY), born
        self._weights = np.empty((0, 0), np.float32)

    def weights(self, shape: tuple[int, ...]) -> np.ndarray:
        """Return it as weights on a grid: 0 forbids, 128 is 1, and 255 nearly 4."""
        if self._weights.shape != shape:
            self._weights = (_averaged(self._image, shape) / np.float32(_NEUTRAL)) ** 2
            # A forbidden area grows by a cell, or its blurred rim would draw the eye.
            forbidden = _averaged((self._image == 0) * np.uint8(255), shape)
            self._weights[cv2.dilate(forbidden, np.ones((3, 3), np.uint8)) > 0] = 0
        return self._weights

    def marks(self, camera: Camera) -> Marks:
        """Return each favoured region at its middle, with its weight as the score."""
        levels = _averaged(self._image, fitted(camera.shape, 160))
        rest = float(np.quantile(levels[::4, ::4], 0.3)) or _NEUTRAL
        favoured = (levels >= _FAVOURED * rest).view(np.uint8)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(favoured)
        boxes = []
        for n in (1 + np.argsort(-stats[1:, 4])[:64]).tolist() if count > 1 else ():
            left, top, width, height, area = stats[n].tolist()
            if area <= _AREA * levels.size:
                window = np.s_[top : top + height, left : left + width]
                own = levels[window] * (labels[window] == n)
                y, x = _middle(own)
                place = (left + x + 0.5 - width / 2, top + y + 0.5 - height / 2)
                boxes.append((*place, width, height, (int(own.max()) / _NEUTRAL) ** 2))
        return from_boxes(np.array(boxes).reshape(-1, 5), camera.resized(levels.shape))


def _averaged(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)


def _middle(levels: np.ndarray) -> np.ndarray:
    """Return the (row, column) in the region's strongest part that is nearest to its centre."""
    places = np.argwhere(levels >= 0.9 * levels.max())
    return places[np.square(places - places.mean(0)).sum(1).argmin()]
