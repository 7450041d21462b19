"""Targets that are pointed out instead of found in the priority: heads, boxes and requests."""

from collections import deque
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from saliency_ros.geometry.camera import Camera
from saliency_ros.motion.detector import Movement

MAX_MARKS = 100  # of one kind; the weakest beyond that are left out
_MAX_DELAY = 5 * 10**9  # nanoseconds for which movements are kept


class Kind(IntEnum):
    """Who pointed a target out. Of a thing's marks, the first in this order says where it is."""

    REQUEST, HEAD, DETECTION, BIAS = range(4)


class Marks(NamedTuple):
    """Unit rays (N, 3), half widths and heights (N, 2) in radians, scores, and metres or NaN."""

    rays: np.ndarray
    extents: np.ndarray
    scores: np.ndarray
    ranges: np.ndarray
    looks: tuple[np.ndarray, ...] = ()  # the pixels in each box, for heads

    def carried(self, movement: Movement) -> "Marks":
        """Return them after a movement."""
        rays, ranges = movement.carry(self.rays, self.ranges)
        return self._replace(rays=rays, ranges=ranges)


def from_boxes(boxes: np.ndarray, camera: Camera) -> Marks:
    """Take rows of left, top, width, height and score. Only what lies in the image counts."""
    start = boxes[:, :2].clip(0, camera.shape[::-1])
    sizes = (boxes[:, :2] + boxes[:, 2:4]).clip(0, camera.shape[::-1]) - start
    scores = boxes[:, 4] * (sizes > 0).all(1)
    best = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores > 0), MAX_MARKS)]
    rays = camera.rays(start[best] + sizes[best] / 2 - 0.5)
    extents = sizes[best] / 2 / camera.intrinsics[:2]
    return Marks(rays, extents, scores[best], np.full(len(best), np.nan))


class History:
    """The last seconds' movements, which bring a late mark to where its thing is now."""

    def __init__(self) -> None:
        self._steps: deque[tuple[int, Movement]] = deque(maxlen=256)

    def add(self, stamp: int, movement: Movement) -> None:
        """Note the movement that led to the frame with this stamp."""
        self._steps.append((stamp, movement))
        while self._steps[0][0] < stamp - _MAX_DELAY:
            self._steps.popleft()

    def caught_up(self, marks: Marks, stamp: int) -> Marks:
        """Carry marks from the frame with this stamp, or from now if it is 0."""
        for reached, movement in self._steps if stamp and len(marks.rays) else ():
            if reached > stamp + 10**6:  # a stamp may have been rounded on its way
                marks = marks.carried(movement)
        return marks
