"""The camera's own movement between two frames, from the frames alone."""

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.base.jit import kernel
from saliency_ros.geometry.camera import Camera

_CELLS = 70  # at most one corner is taken from each, so that no one object outvotes the scene
_MIN_CORNER = 2e-5  # cornerMinEigenVal of a slope of half a grey level a pixel; above sensor noise
_TOLERANCE = 0.35  # pixels
_DENSE = 0.6  # share of the cells with a corner, from which a homography is well determined
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)


class Egomotion(NamedTuple):
    """Two matrices that take a ray of the earlier frame to the later one."""

    rotation: np.ndarray
    homography: np.ndarray  # also absorbs zoom, and most of the parallax of walking


STILL = Egomotion(np.eye(3), np.eye(3))


def estimate(before: np.ndarray, after: np.ndarray, camera: Camera) -> Egomotion:
    """Track corners from one 8-bit image to the next. A blank view counts as still."""
    points, share = _corners(before)
    if len(points) < 2:
        return STILL
    tracked, found, _ = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
        before,
        after,
        points,
        None,
        winSize=(8, 8),
        maxLevel=3,
        criteria=_STOP,
        minEigThreshold=1e-6,
    )
    found = found.ravel() > 0
    start, end = camera.rays(points[found]), camera.rays(tracked[found])
    tolerance = _TOLERANCE / camera.intrinsics[0]
    agree = _consensus(start, end, tolerance)
    votes = np.count_nonzero(agree)
    # Among a few things on a blank wall, a vote means little: if some stand still, so do we.
    still = np.square(end - start).sum(1) < (tolerance / 2) ** 2
    if votes < 2 or (share < _DENSE and still.sum() >= max(2, len(start) / 4)):
        return STILL
    _, u, vt = cv2.SVDecomp(end[agree].T @ start[agree])  # Kabsch
    u[:, 2] *= cv2.determinant(u @ vt)
    rotation = u @ vt
    if share < _DENSE or votes >= 0.8 * len(agree):
        return Egomotion(rotation, rotation)
    ahead = np.minimum(start[:, 2], end[:, 2]) > 0.3
    if np.count_nonzero(ahead) >= 12:
        a, b = (rays[ahead, :2] / rays[ahead, 2:] for rays in (start, end))
        homography, inliers = cv2.findHomography(a, b, cv2.RANSAC, tolerance, maxIters=40)
        if homography is not None and inliers.sum() > max(1.15 * votes, 8):
            return Egomotion(rotation, homography)
    return Egomotion(rotation, rotation)


def _corners(image: np.ndarray) -> tuple[np.ndarray, float]:
    """Return each cell's best corner (N, 2), and the share of the cells that have one."""
    half = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    strength = cv2.cornerMinEigenVal(half, 3)
    side = round((strength.size / _CELLS) ** 0.5)
    rows, columns = ((extent - 2) // side for extent in strength.shape)
    top, left = (len(strength) - rows * side) // 2, (strength.shape[1] - columns * side) // 2
    cells = strength[top : top + rows * side, left : left + columns * side]
    cells = cells.reshape(rows, side, columns, side).swapaxes(1, 2).reshape(rows, columns, -1)
    best = cells.argmax(2)
    row, column = np.nonzero(np.take_along_axis(cells, best[..., None], 2)[..., 0] > _MIN_CORNER)
    down, across = np.divmod(best[row, column], side)
    points = np.stack([left + column * side + across, top + row * side + down], 1) * 2 + 0.5
    return points.astype(np.float32), len(points) / (rows * columns)


@kernel
def _consensus(start: np.ndarray, end: np.ndarray, tolerance: float) -> np.ndarray:
    """Mark the pairs of rays that agree with the best rotation that some two of them define."""
    count = len(start)
    best, best_cost = np.zeros(count, np.bool_), np.inf
    agree, frames = np.empty(count, np.bool_), np.empty((2, 3, 3))
    for first in range(count if count > 1 else 0):
        second = (first + 1 + (7 * first + count // 2) % (count - 1)) % count
        _frame(start[first], start[second], frames[0])
        _frame(end[first], end[second], frames[1])
        cost = 0.0
        for i in range(count):
            miss = 0.0
            for axis in range(3):
                difference = 0.0
                for j in range(3):
                    difference += frames[0, axis, j] * start[i, j] - frames[1, axis, j] * end[i, j]
                miss += difference**2
            agree[i] = miss < tolerance**2
            cost += miss if agree[i] else tolerance**2
        if cost < best_cost:
            best, agree, best_cost = agree, best, cost
    return best


@kernel
def _frame(a: np.ndarray, b: np.ndarray, axes: np.ndarray) -> None:
    """Fill three orthonormal rows that turn as two unit rays do."""
    for j in range(3):
        axes[0, j], axes[1, j] = a[j] + b[j], a[j] - b[j]
        axes[2, j] = a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3]
    for axis in range(3):
        length = np.sqrt(axes[axis, 0] ** 2 + axes[axis, 1] ** 2 + axes[axis, 2] ** 2)
        for j in range(3):
            axes[axis, j] /= length
