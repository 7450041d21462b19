"""Dim frames are brightened, so that contrast is judged against their own range and noise."""

import cv2
import numpy as np

from saliency_ros.base.resize import fitted, resized

_BRIGHT = 160  # a frame whose brightest hundredth is below this level is dim
_MAX_GAIN = 10
_SPAN = 3  # cells of 80 between the places compared, which is wider than a blotch of noise
_NOISE_PEAK = 4.2  # what noise alone reaches, against the smoothest tenth of the frame


def brightened(bgr: np.ndarray) -> np.ndarray:
    """Return a brighter copy of a dim frame, and any other frame itself. A small lamp clips."""
    levels = bgr[:: len(bgr) // 24 or 1, :: bgr.shape[1] // 32 or 1].ravel()
    if np.count_nonzero(levels >= _BRIGHT) > len(levels) // 100:
        return bgr
    bright = np.partition(levels, rank := -1 - len(levels) // 100)[rank]
    gain = _BRIGHT / max(int(bright), _BRIGHT / _MAX_GAIN)
    return cv2.convertScaleAbs(bgr.reshape(len(bgr), -1), alpha=gain).reshape(bgr.shape)


def noise_contrast(bgr: np.ndarray) -> float:
    """Return the Lab contrast that the frame's noise could make by itself.

    A scene is smooth in places, and noise is smooth nowhere.
    """
    cells = resized(resized(bgr, fitted(bgr.shape, 160)), fitted(bgr.shape, 80))[::2]
    if cells.shape[1] <= 2 * _SPAN:
        return 0.0
    lab = cv2.cvtColor(cells * np.float32(1 / 255), cv2.COLOR_BGR2Lab)
    bends = lab[:, 2 * _SPAN :] + lab[:, : -2 * _SPAN] - 2 * lab[:, _SPAN:-_SPAN]
    squares = np.einsum("ijk,ijk->ij", bends, bends).ravel()
    return _NOISE_PEAK * float(np.partition(squares, rank := len(squares) // 10)[rank]) ** 0.5
