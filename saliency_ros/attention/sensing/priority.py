"""Joining the cues into one coarse grid, and finding the regions in it."""

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.sensing import regions
from saliency_ros.base.resize import resized
from saliency_ros.maps.compute import Map
from saliency_ros.maps.scaling import ramp, sampled_median
from saliency_ros.parameters.settings import Settings

_MIN_SHARE = 0.18  # of the map's peak above its floor: anything lower is background
_MASKED = 0.6  # a faded map, or what a mask leaves of one, is not stretched from below this
_MOVING = 0.25  # the mean motion of a region that moves
_EXCITING = 0.5  # what motion must add to a region to excite it
_SLIVER = 0.25  # the share of its strength that a region keeps at the very edge,
_RIM = 6.0  # and the cells from there at which it has all
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SPILL = 0.35  # what motion counts where the maps see nothing, since flow spills over outlines


class Region(NamedTuple):
    """A hill of the priority, in cells of the grid."""

    centre: list[float]
    radius: float
    strength: float
    colour: list[float]
    moving: bool
    exciting: bool  # it moves enough to draw attention, at `motion.weight`
    changed: bool  # it looks different from a moment ago
    at_frame_edge: bool


class Cues(NamedTuple):
    """What priority is made from. All but the map come at the grid's size."""

    saliency: Map
    bgr: np.ndarray
    motion: np.ndarray | None = None
    learned: np.ndarray | None = None
    bias: np.ndarray | None = None
    usable: np.ndarray | None = None  # 0 in the cells that belong to the image itself
    changes: np.ndarray | None = None  # 255 where the colour has just changed
    panorama: bool = False  # its sides meet


class Priority(NamedTuple):
    """The grid, each cell's region or -1, the regions, and what they were made from."""

    grid: np.ndarray
    labels: np.ndarray
    regions: list[Region]
    cues: Cues

    def best_pixel(self, shape: tuple[int, ...]) -> np.ndarray | None:
        """Return the strongest region's centre (x, y) in an image of this shape."""
        best = max(self.regions, key=lambda region: region.strength, default=None)
        scale = np.divide(shape[:2], self.grid.shape)[::-1]
        return None if best is None else np.add(best.centre, 0.5) * scale - 0.5


def prioritise(cues: Cues, settings: Settings) -> Priority:
    """Join the cues, and cut the result into regions."""
    shape, minimum = cues.bgr.shape[:2], settings.fixation.min_contrast
    allowed = np.float32(1) if cues.usable is None else cues.usable
    if cues.bias is not None:
        allowed = allowed * np.sign(cues.bias)
    static, contrast = (resized(grid, shape) for grid in cues.saliency[:2])
    floor = sampled_median(static)
    static = _blur(np.maximum(static - floor, 0) * allowed)
    static /= max(float(static.max()), _MASKED * (1 - floor), 1e-6)
    # The other cues need something to see, or the place that a thing has just left would count.
    heights, most = static, 1.0
    moving = np.zeros(shape, np.float32)
    if cues.learned is not None and settings.learned.weight:
        grey = cv2.cvtColor(cues.bgr, cv2.COLOR_BGR2GRAY)
        detail = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        something = np.maximum(ramp(static, _MIN_SHARE), ramp(detail, minimum) * allowed)
        learned = _blur(cues.learned * something)
        heights = static + np.float32(settings.learned.weight) * learned
        most += settings.learned.weight
    if cues.motion is not None and cv2.countNonZero(cues.motion):
        moving = _blur(cues.motion * ramp(contrast, minimum / 2))
        spilt = moving * np.float32(settings.motion.weight * _SPILL * most)
        # A plain thing shows motion only at its outline, so that is spread towards its core.
        moving = cv2.dilate(moving, np.ones((7, 7), np.uint8))
        heights = (
            heights + spilt + moving * heights * np.float32(settings.motion.weight * (1 - _SPILL))
        )
    heights = heights * allowed
    grid = heights if cues.bias is None else heights * cues.bias
    visible = cv2.dilate(contrast, None) >= (minimum if cues.saliency.salient else np.inf)  # type: ignore[call-overload]
    peaks = visible & (heights >= cv2.dilate(heights, _CROSS))
    labels = regions.label(heights, peaks & (np.maximum(heights, grid) >= _MIN_SHARE))
    changes = np.zeros(shape, np.uint8) if cues.changes is None else cues.changes
    features = cv2.merge([cues.bgr.astype(np.float32), changes.astype(np.float32), moving])
    bottom, right = shape[0] - 1, shape[1] - 1
    found = [
        Region(
            centre=row[: regions.PEAK],
            radius=(row[regions.AREA] / np.pi) ** 0.5,
            strength=row[regions.PEAK] * _wholeness(row[regions.X], row[regions.Y], cues),
            colour=row[regions.FEATURES : -2],
            moving=row[-1] >= _MOVING,
            exciting=row[-1] * settings.motion.weight >= _EXCITING,
            changed=row[-2] >= 128,
            at_frame_edge=not (
                1 <= row[regions.X] <= right - 1 and 1 <= row[regions.Y] <= bottom - 1
            ),
        )
        for row in regions.measure(labels, grid, features).tolist()
    ]
    return Priority(grid, labels, found, cues)


def _wholeness(x: float, y: float, cues: Cues) -> float:
    """A sliver along the frame's edge is mostly the rim of something, or of the picture itself."""
    rows, columns = cues.bgr.shape[:2]
    inside = min(y, rows - 1 - y) if cues.panorama else min(x, y, columns - 1 - x, rows - 1 - y)
    return min(_SLIVER + (1 - _SLIVER) * inside / _RIM, 1.0)


def _blur(grid: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(grid, (5, 5), 1, borderType=cv2.BORDER_REPLICATE)
