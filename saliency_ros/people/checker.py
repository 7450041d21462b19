"""The second network, which confirms a head from its crop, centres it and tells its facing."""

import math
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from saliency_ros.base.resize import sampled
from saliency_ros.maps.network import open_session, standardised

SHIPPED = Path(__file__).with_name("checker.onnx")
SIDE = 64  # of a crop, in pixels
CONTEXT = 2.2  # a crop's side, in the sizes of its box
# The columns of the network's answer. Shifts and sizes are in the sizes of the box.
HEAD, RIGHT, DOWN, LOG_WIDTH, LOG_HEIGHT, FRONT = range(6)


def size_of(boxes: np.ndarray) -> np.ndarray:
    """Return one length for each box, which a quarter turn does not change."""
    return np.sqrt(boxes[..., 2] * boxes[..., 3])


def crop(
    bgr: np.ndarray, centre: np.ndarray, span: float, roll: float, side: int = SIDE
) -> np.ndarray:
    """Return the upright square of `span` pixels around `centre`, at `side` pixels."""
    # A reduction takes twice the samples each way, or fine patterns would alias.
    samples = 2 * side if span > 1.5 * side else side
    cos = math.cos(roll) * span / samples
    sin = math.sin(roll) * span / samples
    middle = (samples - 1) / 2
    x, y = centre.tolist()
    matrix = np.array(
        [[cos, sin, x - 0.5 - (cos + sin) * middle], [-sin, cos, y - 0.5 - (cos - sin) * middle]]
    )
    square = sampled(bgr, matrix, samples)
    return cv2.resize(square, (side, side))


def check(
    bgr: np.ndarray, boxes: np.ndarray, roll: float, threads: int, mirrored: bool = False
) -> np.ndarray:
    """Return left, top, width, height, score and facing of the head nearest to each box.

    A `mirrored` look at the same boxes gives a second opinion, with errors of its own.
    """
    if not len(boxes):
        return np.zeros((0, 6))
    sizes = size_of(boxes)
    centres = boxes[:, :2] + boxes[:, 2:4] / 2
    crops = [
        standardised(crop(bgr, centre, CONTEXT * size, roll))
        for centre, size in zip(centres, sizes.tolist(), strict=True)
    ]
    session = _session(threads, os.getpid())  # A forked child inherits no threads.
    way = -1 if mirrored else 1
    batch = np.concatenate([planes[..., ::way] for planes in crops])
    answers = session.run(None, {"crops": batch})[0].astype(float)
    answers[:, RIGHT] *= way

    cos = math.cos(roll)
    sin = math.sin(roll)
    centres = centres + sizes[:, None] * answers[:, [RIGHT, DOWN]] @ [[cos, -sin], [sin, cos]]
    upright = sizes[:, None] * np.exp(answers[:, [LOG_WIDTH, LOG_HEIGHT]].clip(-1, 1))
    extents = np.sqrt(upright**2 @ np.square([[cos, sin], [sin, cos]]))
    scores = 1 / (1 + np.exp(-answers[:, [HEAD, FRONT]].clip(-20, 20)))
    return np.hstack([centres - extents / 2, extents, scores])


@lru_cache(maxsize=8)
def _session(threads: int, _process: int) -> Any:
    return open_session(SHIPPED, threads)
