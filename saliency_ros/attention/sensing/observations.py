"""What the sources hand to the tracker."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from saliency_ros.motion.view import View
from saliency_ros.people.direction import UNKNOWN, Direction

MAX_BOXES = 100  # from one source; the weakest beyond that are left out


class Source(IntEnum):
    """Who reports a thing. Of a track's sources, the first in this order says where it is."""

    REQUEST, TASK, HINT, HEAD, DETECTION, BIAS, REGION, SHOWN = range(8)


class Observation(NamedTuple):
    """One thing, as one source saw it in one frame."""

    ray: np.ndarray  # a unit vector in the optical frame
    extent: tuple[float, float]  # half its width and height in radians
    score: float  # a head's or a region's strength, or the weight that another node has given
    appearance: np.ndarray | None = None  # colours in 8-bit levels; NaN where out of view
    range: float = math.nan  # metres
    # Of a region:
    moving: bool = False
    exciting: bool = False  # it moves enough to draw attention
    changed: bool = False  # its place looked different a moment ago
    at_frame_edge: bool = False
    # Of a head:
    direction: Direction = UNKNOWN
    solid: float = 1.0  # 0 if depth shows that it is only a picture
    template: np.ndarray | None = None  # by which it is found again in the next frames

    @property
    def size(self) -> float:
        """Its diameter in radians."""
        return 2 * math.sqrt(self.extent[0] * self.extent[1])


class Report(NamedTuple):
    """All that one source has seen in one frame, so that what it lacks was missed."""

    source: Source
    observations: list[Observation]
    seconds: float  # since the source last looked, or for another node, until its word expires
    labels: np.ndarray | None = None  # for regions: the observation that each cell of the grid is

    @property
    def marks(self) -> bool:
        """Whether it is another node's word, which holds for a time."""
        return self.source not in (Source.HEAD, Source.REGION, Source.SHOWN)


def from_boxes(boxes: np.ndarray, view: View) -> list[Observation]:
    """Take rows of left, top, width, height and score, in the input's pixels."""
    rays = view.camera.rays(boxes[:, :2] + boxes[:, 2:4] / 2 - 0.5)
    cells = view.locate(rays).cells
    observations = []
    for ray, cell, (_, _, width, height, score) in zip(rays, cells, boxes.tolist(), strict=True):
        across, down = view.magnification[cell]
        observations.append(Observation(ray, (width / 2 / across, height / 2 / down), score))
    return observations


def best_in_view(boxes: np.ndarray, view: View) -> np.ndarray:
    """Cut such rows to the image, and return the best of those that remain."""
    size = view.camera.shape[::-1]
    start = boxes[:, :2].clip(0, size)
    sizes = (boxes[:, :2] + boxes[:, 2:4]).clip(0, size) - start
    scores = boxes[:, 4] * (sizes > 0).all(1)
    best = np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores > 0), MAX_BOXES)]
    return np.c_[start, sizes, scores][best]
