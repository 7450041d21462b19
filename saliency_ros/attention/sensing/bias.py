"""An image of weights over the view, as a grid and as the small regions that it favours."""

import cv2
import numpy as np

from saliency_ros.attention.sensing.borders import usable_cells
from saliency_ros.base.resize import fitted
from saliency_ros.frames.arrays import convert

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
            self._weights *= usable_cells([self._image == 0], shape)
        return self._weights

    def boxes(self, shape: tuple[int, int]) -> np.ndarray:
        """Return the left, top, width, height and weight of each favoured region in such frames."""
        levels = _averaged(self._image, fitted(shape, 160))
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
        down, across = np.divide(shape, levels.shape)
        return np.array(boxes).reshape(-1, 5) * (across, down, across, down, 1)


def _averaged(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.resize(image, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)


def _middle(levels: np.ndarray) -> np.ndarray:
    """Return the (row, column) in the region's strongest part that is nearest to its centre."""
    places = np.argwhere(levels >= 0.9 * levels.max())
    return places[np.square(places - places.mean(0)).sum(1).argmin()]
