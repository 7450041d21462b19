"""The third network, which reads from two pictures of a face where it points and what has moved.

The movement of the picture as a whole is fitted to the brow and the nose, and taken out. The
network sees the face, and the change that is left.
"""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.maps.network import probability
from saliency_ros.people.crops import answers_of, crop
from saliency_ros.people.direction import Direction

SHIPPED = Path(__file__).with_name("reader.onnx")
SIDE = 48  # of a picture, in pixels
# These are in the heights of the head.
SPAN = 0.7  # from the top of the forehead to below the chin
_BELOW = 0.08  # from the middle of the head to that of the face
_AHEAD = (0.18, 0.1)  # and how far its features lie before that middle, in a turn and a tilt

_CENTRE = (SIDE - 1) / 2
_Y, _X = (np.indices((SIDE, SIDE), np.float32) - _CENTRE) / 16
_EYES = np.array([[_CENTRE, 18]], np.float32)
_UPPER = np.s_[..., 5:30, 9:39]  # the brow, eyes and nose
_CENTRED_ROWS, _CENTRED_COLUMNS = (np.eye(n, dtype=np.float32) - 1 / n for n in _X[_UPPER].shape)
_DAMPING = 0.02 * np.eye(8, dtype=np.float32)
_DARK = 12  # grey levels added before the logarithm, against the noise of shadows
_FLAT = 0.05  # and to the deviation of the logarithms, against that of a blank patch
_GAIN = 8  # of the change, beside the face


class Changes(NamedTuple):
    """How surely and how far each has moved, in [0, 1]."""

    lips: float = 0.0
    lids: float = 0.0
    pose: float = 0.0  # a turn in depth, which a flat picture of a face cannot make


def centre_of_face(
    centre: np.ndarray, height: float, direction: Direction, roll: float
) -> np.ndarray:
    """Return where the face lies, for a head with that centre that is `height` pixels high."""
    right, down, _ = (0.0 if math.isnan(part) else part for part in direction)
    right = _AHEAD[0] * right
    down = _AHEAD[1] * down + _BELOW
    cos = math.cos(roll)
    sin = math.sin(roll)
    return centre + height * np.array((right * cos + down * sin, down * cos - right * sin))


def picture_of(
    bgr: np.ndarray, centre: np.ndarray, height: float, direction: Direction, roll: float
) -> np.ndarray:
    """Return the upright grey face of such a head, whose direction is roughly known."""
    face = crop(bgr, centre_of_face(centre, height, direction, roll), SPAN * height, roll, SIDE)
    return cv2.cvtColor(face, cv2.COLOR_BGR2GRAY)


def read(before: np.ndarray, after: np.ndarray) -> tuple[Direction, Changes]:
    """Read two pictures of one face, which were taken a moment apart."""
    # So small a network is slower on several threads.
    answers = answers_of(SHIPPED, compared(before, after)[None], threads=1)
    return answers[0, :3].tolist(), Changes(*probability(answers[:, 3:6])[0].tolist())


def compared(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return the network's two planes. In logarithms, a change of light is an offset."""
    first, second = (cv2.log(grey + _DARK) for grey in _aligned(before, after))
    face = (first + second) / 2
    mean, deviation = (value.item() for value in cv2.meanStdDev(face))
    change = _unexplained(second - first, face)
    planes = np.array([face - mean, _GAIN * change]) / np.float32(deviation + _FLAT)
    return np.tanh(planes / 2)


def _aligned(before: np.ndarray, after: np.ndarray) -> list[np.ndarray]:
    """Return both pictures moved to the middle, which blurs them alike."""
    found, _, _ = cv2.calcOpticalFlowPyrLK(before, after, _EYES, None, winSize=(25, 19), maxLevel=1)  # type: ignore[call-overload]
    x, y = ((found - _EYES)[0] / 2).clip(-SIDE / 4, SIDE / 4).tolist()
    return [
        cv2.getRectSubPix(
            grey, (SIDE, SIDE), (_CENTRE + way * x, _CENTRE + way * y), None, cv2.CV_32F
        )
        for grey, way in ((before, -1), (after, 1))
    ]


def _unexplained(change: np.ndarray, face: np.ndarray) -> np.ndarray:
    """Subtract what a small affine movement, a blur or bands of light explain."""
    across = cv2.Sobel(face, -1, 1, 0, ksize=1, scale=0.5)
    down = cv2.Sobel(face, -1, 0, 1, ksize=1, scale=0.5)
    blurs = cv2.Sobel(across, -1, 1, 0, ksize=1), cv2.Sobel(down, -1, 0, 1, ksize=1)
    planes = np.array(
        [across, down, across * _X, across * _Y, down * _X, down * _Y, *blurs, change]
    )
    # Bands add an amount to each row, or to each column if the camera lies on its side.
    upper = (_CENTRED_ROWS @ planes[_UPPER] @ _CENTRED_COLUMNS).reshape(len(planes), -1)
    products = upper[:-1] @ upper.T
    _, amounts = cv2.solve(products[:, :-1] + _DAMPING, products[:, -1:])
    change = change - (amounts.T @ planes[:-1].reshape(len(amounts), -1)).reshape(change.shape)
    change -= np.sort(change, 1)[:, SIDE // 2, None]
    return change - np.sort(change, 0)[SIDE // 2]
