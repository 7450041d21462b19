"""Joining map, motion and bias into one coarse grid, and finding the candidates in it."""

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention import regions
from saliency_ros.base.resize import resized
from saliency_ros.maps.compute import Map
from saliency_ros.maps.scaling import sampled_median
from saliency_ros.motion.detector import ramp
from saliency_ros.parameters.settings import Settings

_MIN_SHARE = 0.18  # of the map's peak above its floor: anything lower is background
_MASKED = 0.6  # a faded map, or what a bias leaves of one, is not stretched from below this
_EXCITING = 0.5  # what motion, or bias beyond neutral, must add to a candidate to excite it


class Candidate(NamedTuple):
    """Something worth a look, in cells of the grid."""

    centre: list[float]
    radius: float
    strength: float
    colour: list[float]
    excited: bool  # it moves, or the bias favours it
    at_frame_edge: bool


class Cues(NamedTuple):
    """What priority is made from. All but the map come at the grid's size."""

    saliency: Map
    bgr: np.ndarray
    motion: np.ndarray
    bias: np.ndarray


class Priority(NamedTuple):
    """The grid, each cell's candidate or -1, and the candidates."""

    grid: np.ndarray
    labels: np.ndarray
    candidates: list[Candidate]

    def best_pixels(self, shape: tuple[int, ...]) -> list[np.ndarray]:
        """Return the candidates' centres (x, y) in an image of this shape, strongest first."""
        scale = np.divide(shape[:2], self.grid.shape)[::-1]
        ranked = sorted(self.candidates, key=lambda candidate: -candidate.strength)
        return [np.add(candidate.centre, 0.5) * scale - 0.5 for candidate in ranked]


def prioritise(cues: Cues, settings: Settings) -> Priority:
    """Join the cues, and cut the result into candidates."""
    saliency, bgr, motion, weights = cues
    minimum = settings.fixation.min_contrast
    contrast = resized(saliency.contrast, motion.shape)
    static = resized(saliency.values, motion.shape)
    allowed = (weights > 0).astype(np.float32)
    floor = sampled_median(static)
    static = _blur(np.maximum(static - floor, 0) * allowed)
    static /= max(float(static.max()), _MASKED * (1 - floor), 1e-6)
    # Motion needs something to see, or the place that a thing has just left would count.
    moving = _blur(motion * ramp(contrast, minimum / 2)) * np.float32(settings.motion.weight)
    # Flow spills over an object's outline, so it counts twice as much where the map agrees.
    heights = (static + moving * (0.5 + 0.5 * static)) * allowed
    grid = heights * weights
    visible = cv2.dilate(contrast, None) >= minimum  # type: ignore[call-overload]
    labels = regions.label(heights, visible & (np.maximum(heights, grid) >= _MIN_SHARE))
    # A plain thing shows motion only at its outline, so that is spread towards its core.
    excitement = cv2.dilate(moving, np.ones((7, 7), np.uint8)) + np.maximum(weights - 1, 0)
    features = cv2.merge([*cv2.split(bgr.astype(np.float32)), excitement])
    bottom, right = grid.shape[0] - 1, grid.shape[1] - 1
    candidates = [
        Candidate(
            row[: regions.PEAK],
            (row[regions.AREA] / np.pi) ** 0.5,
            row[regions.PEAK],
            row[regions.FEATURES : -1],
            row[-1] >= _EXCITING,
            not (1 <= row[regions.X] <= right - 1 and 1 <= row[regions.Y] <= bottom - 1),
        )
        for row in regions.measure(labels, grid, features).tolist()
    ]
    return Priority(grid, labels, candidates)


def _blur(grid: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(grid, (5, 5), 1, borderType=cv2.BORDER_REPLICATE)
