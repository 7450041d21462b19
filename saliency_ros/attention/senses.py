"""A frame's cues: what stands out, what moves, how far away it is, and where nothing counts."""

from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.borders import find_borders
from saliency_ros.attention.stuck import Stuck
from saliency_ros.attention.track import Track
from saliency_ros.attention.weighing import box_of
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.compute import Map, compute_map
from saliency_ros.maps.exposure import brightened
from saliency_ros.motion.depth import inverse_depth
from saliency_ros.motion.detector import MotionDetector, Movement, Sight
from saliency_ros.motion.view import View
from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.settings import Settings


class Sensed(NamedTuple):
    """The grids are those of `movement.view`."""

    saliency: Map
    whole: bool  # whether that is the method's full map, and not a coarse one
    sight: Sight
    movement: Movement
    motion: np.ndarray


class Senses:
    """Follows the frames of one size."""

    def __init__(self, camera: Camera) -> None:
        self.view = View(camera)
        self._detector, self._stuck = MotionDetector(self.view.grid.shape), Stuck()

    def sense(self, frame: Frame, camera: Camera, step: float, settings: Settings) -> Sensed:
        """Take a frame that came `step` seconds after the last."""
        view = self.view = self.view if self.view.camera == camera else View(camera)
        small = resized(frame.bgr, view.small.shape)
        small = small.copy() if small is frame.bgr else small  # it outlives the caller's buffer
        bright = brightened(small)
        borders = find_borders(bright)
        usable = self._usable(borders, frame.holes)
        whole = not METHODS[settings.method].lab_units
        saliency = compute_map(frame.bgr if whole else _without(borders, small), settings)
        depth = None if frame.depth is None else inverse_depth(frame.depth, view.small.shape)
        sight = Sight(bright, usable, depth, frame.pose)
        movement = self._detector.update(view, sight, step, settings.motion.weight > 0)
        if depth is not None and frame.depth_stamp not in (0, frame.stamp):
            steps = (frame.stamp - frame.depth_stamp) / 1e9 / max(step, 1e-3)
            flow = movement.own * steps
            sight = sight._replace(inverse_depth=view.warped(depth, flow, depth, smooth=False))
        return Sensed(saliency, whole, sight, movement, self._detector.motion)

    def digest(
        self, sight: Sight, movement: Movement, step: float, labels: np.ndarray, seen: list[Track]
    ) -> None:
        """Learn from the last frame, its regions and its targets what the next one needs."""
        self._stuck.update(sight.bgr, movement, step, labels)
        people = (box_of(track, self.view) for track in seen if track.person and track.in_view)
        boxes = ([max(round(edge), 0) for edge in box] for box in people)
        self._detector.prepare(np.s_[top:bottom, left:right] for left, top, right, bottom in boxes)

    def _usable(self, borders: np.ndarray | None, holes: np.ndarray | None) -> np.ndarray | None:
        masks = [mask for mask in (borders, holes, self._stuck.mask) if mask is not None]
        if not masks:
            return None
        size, usable = self.view.grid.shape[::-1], np.ones(self.view.grid.shape, np.uint8)
        for mask in masks:
            usable[
                cv2.resize((mask > 0) * np.uint8(255), size, interpolation=cv2.INTER_AREA) > 0
            ] = 0
        return cv2.erode(usable, np.ones((3, 3), np.uint8)).astype(np.float32)


def _without(borders: np.ndarray | None, small: np.ndarray) -> np.ndarray:
    """Paint borders over, and the outermost pixels too, where a thinner one would lie."""
    small = cv2.copyMakeBorder(small[1:-1, 1:-1], 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    if borders is not None:
        grown = cv2.dilate(borders.view(np.uint8), np.ones((3, 3), np.uint8))
        small[grown > 0] = cv2.mean(small, 1 - grown)[:3]
    return small
