"""The second network, which confirms a head from its crop, centres it and tells where it points."""

import math
from pathlib import Path

import numpy as np

from saliency_ros.maps.network import probability, standardised
from saliency_ros.people.crops import answers_of, crop

SHIPPED = Path(__file__).with_name("checker.onnx")
SIDE = 64  # of a crop, in pixels
CONTEXT = 2.4  # a crop's side, in the sizes of its box
LOWER = 0.3  # and how far its middle lies below that of the box, to take in the shoulders
# The columns of the network's answer. Shifts and sizes are in the sizes of the box, and the last
# three are a `Direction`.
COLUMNS = 8
HEAD, RIGHT, DOWN, LOG_WIDTH, LOG_HEIGHT, POINTS_RIGHT, POINTS_DOWN, POINTS_HERE = range(COLUMNS)


def size_of(boxes: np.ndarray) -> np.ndarray:
    """Return one length for each box, which a quarter turn does not change."""
    return np.sqrt(boxes[..., 2] * boxes[..., 3])


def around(
    bgr: np.ndarray, centre: np.ndarray, size: float, roll: float, side: int = SIDE
) -> np.ndarray:
    """Return the upright crop that the network sees of a box with that centre and size."""
    middle = centre + LOWER * size * np.array((math.sin(roll), math.cos(roll)))
    return crop(bgr, middle, CONTEXT * size, roll, side)


def check(
    bgr: np.ndarray, boxes: np.ndarray, roll: float, threads: int, mirrored: bool = False
) -> np.ndarray:
    """Return left, top, width, height, score and `Direction` of the head nearest to each box.

    A `mirrored` look at the same boxes gives a second opinion, with errors of its own.
    """
    if not len(boxes):
        return np.zeros((0, COLUMNS))
    sizes = size_of(boxes)
    centres = boxes[:, :2] + boxes[:, 2:4] / 2
    crops = [
        standardised(around(bgr, centre, size, roll))
        for centre, size in zip(centres, sizes.tolist(), strict=True)
    ]
    way = -1 if mirrored else 1
    batch = np.concatenate([planes[..., ::way] for planes in crops])
    answers = answers_of(SHIPPED, batch, threads)
    answers[:, [RIGHT, POINTS_RIGHT]] *= way

    cos = math.cos(roll)
    sin = math.sin(roll)
    centres = centres + sizes[:, None] * answers[:, [RIGHT, DOWN]] @ [[cos, -sin], [sin, cos]]
    upright = sizes[:, None] * np.exp(answers[:, [LOG_WIDTH, LOG_HEIGHT]].clip(-1, 1))
    extents = np.sqrt(upright**2 @ np.square([[cos, sin], [sin, cos]]))
    scores = probability(answers[:, [HEAD]])
    return np.hstack([centres - extents / 2, extents, scores, answers[:, POINTS_RIGHT:]])
