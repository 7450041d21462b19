"""The camera's own movement between two frames."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.motion.fitting import best_turn, refine

_TOLERANCE = 0.35  # pixels by which a corner may miss a movement and still agree with it
_DENSE = 0.5  # share of the cells with a corner, from which travel can be told from things moving
_TRAVEL = 0.9  # travel is believed if it shrinks the usual miss to this share
_UNKNOWN = 0.25  # deviation of a point's nearness without depth, as a share of the usual
_MEASURED = 0.05  # and with it


class Egomotion(NamedTuple):
    """A still point p of the earlier optical frame lies at rotation @ p + translation in the later.

    `median_inverse_range` is that of the things in view. Unless `metric`, that range is the unit.
    """

    rotation: np.ndarray
    translation: np.ndarray
    median_inverse_range: float = 1.0
    metric: bool = False

    @property
    def size(self) -> float:
        """The radians by which it shifts the usual thing in view, at the most."""
        return angle(self.rotation) + self.parallax

    @property
    def parallax(self) -> float:
        """The part of that which comes from travel."""
        return self.median_inverse_range * math.hypot(*self.translation.tolist())

    def moved(self, rays: np.ndarray, nearness: np.ndarray | float) -> np.ndarray:
        """Return where rays (N, 3) point afterwards, scaled by the growth of their range."""
        return rays @ self.rotation.T + np.multiply.outer(nearness, self.translation)

    def since(self, earlier: "Egomotion") -> "Egomotion":
        """Return what is left of this movement after one from the same frame."""
        rotation = self.rotation @ earlier.rotation.T
        done = rotation @ self._in_own_unit(earlier)
        return self._replace(rotation=rotation, translation=self.translation - done)

    def after(self, earlier: "Egomotion") -> "Egomotion":
        """Return an earlier movement and then this one, as one."""
        done = self.rotation @ self._in_own_unit(earlier)
        rotation = self.rotation @ earlier.rotation
        return self._replace(rotation=rotation, translation=self.translation + done)

    def _in_own_unit(self, other: "Egomotion") -> np.ndarray:
        return other.translation * (other.median_inverse_range / self.median_inverse_range)


STILL = Egomotion(np.eye(3), np.zeros(3))


def between(before: np.ndarray, after: np.ndarray, median_inverse_range: float) -> Egomotion:
    """Return the movement from one 4×4 pose to another."""
    back = after[:3, :3].T
    translation = back @ (before[:3, 3] - after[:3, 3])
    return Egomotion(back @ before[:3, :3], translation, median_inverse_range, True)


def angle(rotation: np.ndarray) -> float:
    """Return the radians of a rotation."""
    return math.acos(
        min(max((rotation.item(0) + rotation.item(4) + rotation.item(8) - 1) / 2, -1), 1)
    )


def estimate(
    start: np.ndarray, end: np.ndarray, nearness: np.ndarray | None, pixel: float, share: float
) -> Egomotion:
    """Fit a movement to the rays of corners. With too few of them the camera counts as still.

    `nearness` is each corner's 1/range or 0, `pixel` a pixel's radians, and `share` the part of
    the view that has corners.
    """
    if len(start) < 2:
        return STILL
    sums, steps, tolerance = start + end, end - start, _TOLERANCE * pixel
    # Among a few things on a blank wall, a vote means little: if some stand still, so do we.
    if share < _DENSE:
        still = np.count_nonzero(np.einsum("ij,ij->i", steps, steps) < tolerance**2 / 2)
        if still >= max(2, len(start) / 6):
            return STILL
    turn, known = np.zeros(6), np.zeros((len(start), 2))
    best_turn(sums, steps, tolerance, turn)
    misses = refine(sums, steps, known, tolerance / 2, turn)
    if np.count_nonzero(misses < tolerance) < 2:
        return STILL
    travel = turn.copy()
    if nearness is not None and np.count_nonzero(measured := nearness > 0) >= 8:
        median_inverse_range = median(nearness[measured])
        known[:, 0] = np.where(measured, nearness, median_inverse_range)
        known[:, 1] = np.where(measured, _MEASURED, _UNKNOWN) * known[:, 0]
        refine(sums, steps, known, tolerance, travel)
        return _egomotion(travel, median_inverse_range, True)
    if share >= _DENSE and (miss := median(misses)) > tolerance / 10:
        known[:] = 1, _UNKNOWN
        if median(refine(sums, steps, known, tolerance / 2, travel)) < _TRAVEL * miss:
            return _egomotion(travel, 1.0, False)
    return _egomotion(turn, 1.0, False)


def median(values: np.ndarray) -> float:
    """Return the middle value, in a tenth of the time that NumPy takes."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _egomotion(fit: np.ndarray, median_inverse_range: float, metric: bool) -> Egomotion:
    tangent = math.hypot(*fit[:3]) + 1e-12
    half = cv2.Rodrigues(fit[:3] * (math.atan(tangent) / tangent))[0]
    translation = half @ fit[3:]  # it was fitted half way round
    return Egomotion(half @ half, translation, median_inverse_range, metric)
