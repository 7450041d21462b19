"""Corners spread evenly over a frame, and where they lie in a later one."""

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.motion.levelling import level_rows

_CELLS = 80  # at most one corner is taken from each, so that no one object outvotes the scene
_MIN_CORNER = 2e-5  # cornerMinEigenVal of a slope of half a grey level a pixel; above sensor noise
_GONE = 12  # mean difference in levels, from which a patch has not been found again
_WINDOW = (16, 8)  # pixels; OpenCV takes eight of a row at a time, so width is cheap
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)


class Corners(NamedTuple):
    """At most one from each part of a frame."""

    points: np.ndarray
    cells: np.ndarray  # their flat indices in the grid
    strengths: np.ndarray
    share: float  # of the parts that have one


def texture_of(logs: np.ndarray) -> np.ndarray:
    """Return a logarithmic frame's grey detail, without its exposure or bands of mains light."""
    grey = cv2.cvtColor(logs, cv2.COLOR_BGR2GRAY)
    detail = cv2.addWeighted(grey, 1.0, cv2.blur(grey, (25, 25)), -1.0, 128)
    return level_rows(detail, np.full_like(detail, 128))


def find_corners(image: np.ndarray, usable: np.ndarray | None) -> Corners:
    """Return each part's best corner. `usable` is 1 or 0 at half the image's size."""
    half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    strength: np.ndarray = cv2.cornerMinEigenVal(half, 3)
    if usable is not None:
        strength *= cv2.erode(usable, np.ones((5, 5), np.uint8))
    side = round((strength.size / _CELLS) ** 0.5)
    rows, columns = ((extent - 2) // side for extent in strength.shape)
    top, left = (len(strength) - rows * side) // 2, (strength.shape[1] - columns * side) // 2
    cells = strength[top : top + rows * side, left : left + columns * side]
    cells = cells.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(rows * columns, -1)
    best = cells.argmax(1)
    (found,) = np.nonzero(cells[np.arange(len(best)), best] > _MIN_CORNER)
    x = found % columns * side + best[found] % side + left
    y = found // columns * side + best[found] // side + top
    return Corners(
        points=np.array((x, y), np.float32).T.copy() * 2 + 0.5,
        cells=y * strength.shape[1] + x,
        strengths=strength[y, x],
        share=len(found) / (len(best) * (1 if usable is None else usable.mean()) + 1),
    )


def follow_corners(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, guesses: np.ndarray, narrow: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the corners that are found again, and where they lie now.

    A `narrow` search needs guesses that are good to a few pixels, and takes half the work.
    """
    tracked, found, differences = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
        before,
        after,
        points,
        guesses.astype(np.float32),
        winSize=_WINDOW,
        maxLevel=1 if narrow else 3,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-6,
    )
    kept = np.flatnonzero((found > 0) & (differences < _GONE))
    return kept, tracked[kept]
