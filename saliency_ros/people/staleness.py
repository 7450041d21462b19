"""Which parts of the view the mapper needs to see again."""

import math

import cv2
import numpy as np

from saliency_ros.base.resize import resized

CELLS = 80  # about, along the longer side of the grid
_CHANGE = 0.2  # of the frame's deviation, in any cell
_NOISE = 3  # grey levels
_LOOKS = 2  # at a cell that has changed, since the first may show only half of a newcomer
# A head and its body as ellipses: how far below the head, how wide and how high, in its sizes.
_PERSON = ((0, 1.6, 1.7), (3, 4, 5.6))


class Staleness:
    """A cell is due once it has changed or waited too long. Known people change nothing."""

    def __init__(self, grid: tuple[int, int], longest_wait: int) -> None:
        self.waited = np.zeros(grid, np.float32)  # calls since each cell was last seen
        self._longest_wait = longest_wait
        self._owed = np.full(grid, _LOOKS)
        self._grey: np.ndarray = np.zeros(grid, np.uint8)
        self._last_seen = np.zeros(grid, np.uint8)

    @property
    def due(self) -> np.ndarray:
        """The cells that need a look."""
        return (self._owed > 0) | (self.waited >= self._longest_wait)

    def compare(self, bgr: np.ndarray, heads: np.ndarray, roll: float) -> None:
        """Take the frame of the next call, and the boxes of the heads that are known in it."""
        self._grey = cv2.cvtColor(resized(bgr, self.waited.shape), cv2.COLOR_BGR2GRAY)
        change = cv2.absdiff(self._grey, self._last_seen)
        scale = max(change.shape) / max(bgr.shape[:2])
        for left, top, width, height in (scale * heads[:, :4]).tolist():
            size = math.sqrt(width * height)
            for below, across, down in _PERSON:
                x = left + width / 2 + below * size * math.sin(roll) - 0.5
                y = top + height / 2 + below * size * math.cos(roll) - 0.5
                ellipse = (x, y), (across * size, down * size), -math.degrees(roll)
                cv2.ellipse(change, ellipse, (0,), cv2.FILLED)
        self._owed[change > _CHANGE * cv2.meanStdDev(self._grey)[1].item() + _NOISE] = _LOOKS
        self.waited += 1

    def see(self, cells: tuple[slice, ...] = (slice(None),)) -> None:
        """Note that the mapper has looked at some cells of that frame, or at all."""
        self._owed[cells] -= 1
        self.waited[cells] = 0
        self._last_seen[cells] = self._grey[cells]

    def look_again(self) -> None:
        """Owe another look to the cells that have just had one."""
        self._owed[(self.waited == 0) & (self._owed < 1)] = 1
