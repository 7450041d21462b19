"""One run of the network, on the whole frame or on a part of it, turned upright."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.geometry.rotations import quarter_turned
from saliency_ros.maps import network
from saliency_ros.maps.heads import find_heads
from saliency_ros.parameters.settings import Settings

_WIPED = 1.15  # of a head's size, which takes in the foot of its hill
_NO_HEAD = -20.0  # a logit


class Window(NamedTuple):
    """A part of the frame in pixels, and the (height, width) at which the network sees it."""

    left: int
    top: int
    width: int
    height: int
    seen_at: tuple[int, int]


def whole(shape: tuple[int, ...]) -> Window:
    """Return the window of the overview."""
    return Window(0, 0, shape[1], shape[0], network.input_shape(shape))


def look_through(
    window: Window, bgr: np.ndarray, roll: float, settings: Settings
) -> network.Logits:
    """Return the network's answer in the frame's own orientation."""
    part = bgr[window.top : window.top + window.height, window.left : window.left + window.width]
    image = quarter_turned(resized(part, window.seen_at), roll)
    logits = network.run(image, settings.learned.model, settings.threads)
    return network.Logits(*(quarter_turned(grid, -roll) for grid in logits))


def heads_in(
    window: Window, logits: network.Logits, least: float, known: np.ndarray, roll: float = 0.0
) -> np.ndarray:
    """Return left, top, width and height in the frame's pixels, and a score of `least` or more.

    The `known` boxes are wiped out first. That bares a neighbour whose hill has run into theirs.
    """
    hills = logits.heads.copy()
    cell = np.array([window.width, window.height]) / hills.shape[::-1]
    corner = (window.left, window.top)
    centres = (known[:, :2] + known[:, 2:4] / 2 - corner) / cell - 0.5
    for centre, size in zip(
        centres.tolist(), (_WIPED * known[:, 2:4] / cell).tolist(), strict=True
    ):
        cv2.ellipse(hills, (centre, size, 0), (_NO_HEAD,), cv2.FILLED)
    if abs(math.sin(roll)) > abs(math.cos(roll)):  # measure across the upright head first
        heads = find_heads(np.ascontiguousarray(hills.T), least)[:, [1, 0, 3, 2, 4]]
    else:
        heads = find_heads(hills, least)
    heads[:, :4] *= np.tile(cell, 2)
    heads[:, :2] += corner
    return heads
