"""vision_msgs/Detection2DArray as boxes, in each layout that the message has had."""

import math
from typing import Any

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Detections
from saliency_ros.frames.topics import nanoseconds

MAX_BOXES = 100  # of one message, by score


def read_detections(message: Any) -> tuple[Detections, str]:
    """Return the boxes and the frame_id of their image, or raise InputError."""
    rows: np.ndarray = np.array([_row(each) for each in message.detections], float).reshape(-1, 5)
    # Some detectors fill in only the header of each detection.
    headed = [message, *message.detections[:1]]
    stamp = next(filter(None, map(nanoseconds, headed)), 0)
    frame_id = next(filter(None, (each.header.frame_id for each in headed)), "")
    if len(rows) > MAX_BOXES:
        rows = rows[np.argsort(-rows[:, 4], kind="stable")[:MAX_BOXES]]
    return Detections(rows, stamp), frame_id


def _row(detection: Any) -> tuple[float, ...]:
    """A turned box gives the upright one around it."""
    box = detection.bbox
    centre = getattr(box.center, "position", box.center)  # before Humble, a geometry_msgs/Pose2D
    size = (box.size_x, box.size_y) if hasattr(box, "size_x") else (box.size.x, box.size.y)
    scores = [getattr(result, "hypothesis", result).score for result in detection.results]
    numbers = (centre.x, centre.y, box.center.theta, *size, *scores)
    if not all(abs(number) < 1e9 for number in numbers) or min(size) < 0:
        raise InputError(
            f"a detection must be finite and of no negative size, but one is {size[0]:g}×"
            f"{size[1]:g} at ({centre.x:g}, {centre.y:g}) with the scores {scores[:4]}"
        )
    cos, sin = abs(math.cos(box.center.theta)), abs(math.sin(box.center.theta))
    width, height = cos * size[0] + sin * size[1], sin * size[0] + cos * size[1]
    score = min(max(max(scores, default=1.0), 0.0), 1.0)
    return centre.x - width / 2, centre.y - height / 2, width, height, score
