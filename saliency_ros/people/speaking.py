"""How much a mouth moves, from two pictures of one head.

The movement of the head as a whole is fitted to its upper part and taken out, and so is that of
the room behind it. Lips and a jaw then leave a vertical flow in the lower part. That flow counts
only as far as it exceeds the change that is left anywhere in the patch, by noise, blur or a turn.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.resize import sampled

_SIDE = 48  # pixels of a patch
_MARGIN = 1.15  # a patch's side, in the longer side of the head's box
_RESIZE = 1.25  # the factor by which a box must grow or shrink to change the patch's scale
_SMALLEST = 24  # pixels of a head's box below which lips cannot be seen
_LONGEST = 0.25  # seconds between two pictures, beyond which a syllable is over
_UPPER = np.s_[6:30, 10:38]  # the brow, eyes and nose
_LOWER = np.s_[28:43, 8:40]  # where the mouth lies, also in profile
_MOUTH = (12, 6)  # its width and height in a patch
_FAINT = 4.0  # grey levels a pixel: a gradient that noise would also give
_STILL = 0.04  # pixels of flow that mean nothing

_CENTRE = (_SIDE - 1) / 2
_Y, _X = (np.indices((_SIDE, _SIDE), np.float32) - _CENTRE) / 16
_EYES = np.array([[_CENTRE, 19]], np.float32)
_DAMPING = 10 * np.eye(7, dtype=np.float32)


class Patch(NamedTuple):
    """An upright grey picture of a head."""

    grey: np.ndarray
    side: float  # in the frame's pixels
    matrix: np.ndarray  # 2×3, from twice its own pixels to those


def crop(
    bgr: np.ndarray, box: Sequence[float], roll: float = 0.0, before: Patch | None = None
) -> Patch:
    """Cut out the head in a box (left, top, width, height); `roll` is as `camera.roll`.

    The scale of the patch `before` is kept if it nearly fits, since boxes jitter and heads do not.
    """
    left, top, width, height = box
    side = _MARGIN * max(width, height)
    if before and before.side / _RESIZE < side < before.side * _RESIZE:
        side = before.side
    # It is sampled twice as finely and then halved, against aliasing.
    cos = math.cos(roll) * side / (2 * _SIDE)
    sin = math.sin(roll) * side / (2 * _SIDE)
    x = _SIDE - 0.5
    y = 0.9 * _SIDE  # the middle of the box lies a little above that of the patch
    matrix = np.array(
        [
            [cos, sin, left + width / 2 - cos * x - sin * y],
            [-sin, cos, top + height / 2 + sin * x - cos * y],
        ]
    )
    fine = sampled(bgr, matrix, 2 * _SIDE)
    return Patch(cv2.pyrDown(cv2.cvtColor(fine, cv2.COLOR_BGR2GRAY)), side, matrix)


def mouth_movement(
    before: Patch, after: Patch, seconds: float, room_shift: Sequence[float] = (0.0, 0.0)
) -> float:
    """Return a value in [0, 1] for two patches of one head, taken `seconds` apart.

    `room_shift` is the pixels by which the camera's turn has moved the room in the frame.
    """
    if before.side != after.side or after.side < _MARGIN * _SMALLEST or seconds > _LONGEST:
        return 0.0
    first, second, head_shift = _aligned(before.grey, after.grey)
    both = first + second
    across = cv2.Sobel(both, -1, 1, 0, ksize=1, scale=0.25)
    down = cv2.Sobel(both, -1, 0, 1, ksize=1, scale=0.25)
    change = _without_the_head(second - first, across, down)
    passing = before.matrix[:, 2] + room_shift - after.matrix[:, 2]
    x, y = (np.linalg.solve(2 * after.matrix[:, :2], passing) - head_shift).tolist()
    change = _without_the_room(change, cv2.addWeighted(across, -x, down, -y, 0))
    contrast = cv2.mean(cv2.magnitude(across, down))[0] + _FAINT
    anywhere = cv2.norm(change[2:-2, 2:-2], cv2.NORM_L1) / (_SIDE - 4) ** 2 / contrast
    excess = _vertical_flow(change[_LOWER], across[_LOWER], down[_LOWER]) / (anywhere + _STILL)
    return min(max((excess - 1) / 2, 0.0), 1.0)


def _aligned(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return both patches moved to the middle, which blurs them alike, and the head's shift."""
    found, _, _ = cv2.calcOpticalFlowPyrLK(before, after, _EYES, None, winSize=(23, 17), maxLevel=1)  # type: ignore[call-overload]
    x, y = ((found - _EYES)[0] / 2).clip(-_SIDE / 4, _SIDE / 4).tolist()
    size = (_SIDE, _SIDE)
    return (
        cv2.getRectSubPix(before, size, (_CENTRE - x, _CENTRE - y), patchType=cv2.CV_32F),
        cv2.getRectSubPix(after, size, (_CENTRE + x, _CENTRE + y), patchType=cv2.CV_32F),
        np.array((2 * x, 2 * y)),
    )


def _without_the_head(change: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Subtract what a small shift, zoom, roll, blur or change of light explains."""
    causes = np.array(
        [
            across,
            down,
            across * _X + down * _Y,
            across * _Y - down * _X,
            cv2.Sobel(across, -1, 1, 0, ksize=1, scale=0.5),
            cv2.Sobel(down, -1, 0, 1, ksize=1, scale=0.5),
            np.ones_like(change),
        ]
    )
    upper = causes[:, _UPPER[0], _UPPER[1]].reshape(len(causes), -1)
    _, amounts = cv2.solve(upper @ upper.T + _DAMPING, upper @ change[_UPPER].reshape(-1, 1))
    return change - (amounts.T @ causes.reshape(len(causes), -1)).reshape(change.shape)


def _without_the_room(change: np.ndarray, if_room: np.ndarray) -> np.ndarray:
    """Subtract the change that each place would show if it were the room, as far as that fits."""
    fit = cv2.blur(if_room * change, (3, 3)) / (cv2.blur(if_room * if_room, (3, 3)) + 1)
    return change - np.minimum(np.maximum(fit, 0), 1) * if_room


def _vertical_flow(change: np.ndarray, across: np.ndarray, down: np.ndarray) -> float:
    """Return the largest vertical flow of any mouth-sized window, by Lucas and Kanade."""
    products = np.array([across, down, across, across, down])
    products *= (across, down, down, change, change)
    xx, yy, xy, xt, yt = _ROWS @ products @ _COLUMNS
    xx += _FAINT**2 / 2
    yy += _FAINT**2 / 2
    return float(np.abs((xx * yt - xy * xt) / (xx * yy - xy * xy)).max())


def _windows(part: slice, size: int, step: int) -> np.ndarray:
    """Return a row for each window along one axis, which averages the pixels in it."""
    length = part.stop - part.start
    offsets = np.arange(length) - np.arange(0, length - size + 1, step)[:, None]
    return ((offsets >= 0) & (offsets < size)).astype(np.float32) / size


_ROWS = _windows(_LOWER[0], _MOUTH[1], 3)
_COLUMNS = _windows(_LOWER[1], _MOUTH[0], 4).T
