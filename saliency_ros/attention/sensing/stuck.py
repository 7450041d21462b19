"""What stays put in the image while the camera turns: burnt-in text, dirt, the robot's own brow."""

import math

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.motion.egomotion import STILL, angle
from saliency_ros.motion.movement import Movement

_REST = math.radians(2)  # a second; a slower camera is at rest
_TURN = 6.0  # cells by which the scene must have passed
_EVERY = 0.15  # seconds between checks
_MOSTLY = 0.4  # share of a region's detail that must be stuck, for its plain parts to be
_DETAIL = 30.0  # mean square of the fine detail in a place that has any
_ALIKE = 0.85  # correlation from which two patterns are the same


class Stuck:
    """Compares frames with the last one in which the camera was at rest.

    A thing that the head follows also stays put for a while, but not where it lay at rest.
    """

    def __init__(self) -> None:
        self.mask: np.ndarray | None = None  # of the grid's cells
        self._anchor = self._pattern = np.empty((0, 0), np.uint8)
        self._rotation = STILL.rotation  # since the anchor
        self._waited = 0.0
        self._unmoved: np.ndarray | None = None  # cells that every check since the anchor found

    def update(self, bgr: np.ndarray, movement: Movement, labels: np.ndarray) -> None:
        """Take a small frame, the movement since the last one, and the regions found in it."""
        if movement.turn <= _REST * movement.seconds or not self._anchor.size:
            self._anchor, self._rotation, self._unmoved = bgr, STILL.rotation, None
        else:
            self._rotation = movement.camera.rotation @ self._rotation
        self._waited += movement.seconds
        turn = angle(self._rotation) / movement.view.cell
        possible = turn >= 1 and (self._unmoved is None or self._unmoved.any())
        if self._waited < _EVERY or not (possible or self.mask is not None):
            return
        self._waited, detail = 0.0, _detail(bgr)
        mask = np.zeros(labels.shape, bool)
        if self.mask is not None:
            mask = self.mask & _grown(_alike(detail, self._pattern), 10)
        if possible:
            before, earlier = _detail(self._anchor), self._unmoved
            self._unmoved = _alike(detail, before) & (True if earlier is None else earlier)
            if turn >= _TURN and earlier is not None:
                found = self._unmoved & self._would_have_changed(before, movement)
                mask |= _grown(found | _plain_parts(found, self._unmoved, detail, labels), 2)
                self._pattern = detail * resized(mask.astype(np.float32), detail.shape)[..., None]
        self.mask = mask if mask.any() else None

    def _would_have_changed(self, detail: np.ndarray, movement: Movement) -> np.ndarray:
        """A line along the turn looks the same without being stuck."""
        view = movement.view
        flow = view.flow(STILL._replace(rotation=self._rotation), 0)
        length = np.hypot(flow[..., 0], flow[..., 1])[..., None]
        nudged = view.warped(detail, flow * ((length >= _TURN / 2) / (length + 1e-6)), detail)
        return ~_alike(nudged, detail, _ALIKE / 2)


def _plain_parts(
    found: np.ndarray, unmoved: np.ndarray, detail: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Return the regions whose outline is stuck."""
    outlines, touched = _alike(detail, detail), np.unique(labels[found & (labels >= 0)]).tolist()
    stuck = [
        n for n in touched if unmoved[labels == n].sum() >= _MOSTLY * outlines[labels == n].sum()
    ]
    return np.isin(labels, stuck)


def _detail(bgr: np.ndarray) -> np.ndarray:
    return cv2.subtract(bgr, cv2.blur(bgr, (5, 5)), dtype=cv2.CV_32F)


def _alike(a: np.ndarray, b: np.ndarray, least: float = _ALIKE) -> np.ndarray:
    shape = (a.shape[0] // 2, a.shape[1] // 2)
    both, energy = (
        cv2.blur(cv2.transform(resized(products, shape), np.full((1, 3), 1 / 3)), (5, 5))
        for products in (a * b, (a * a + b * b) / 2)
    )
    return (both > least * energy) & (energy > _DETAIL * least / _ALIKE)


def _grown(mask: np.ndarray, cells: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8)) > 0
