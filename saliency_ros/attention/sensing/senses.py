"""Sensing in two parts: the little that a fixation needs, and the rest, which can wait."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.sensing.borders import find_borders, painted_over, usable_cells
from saliency_ros.attention.sensing.priority import Cues, Priority, prioritise
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.sensing.stuck import Stuck
from saliency_ros.attention.tracking.track import Track
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.compute import compute_map
from saliency_ros.maps.exposure import brightened
from saliency_ros.motion.depth import inverse_depth
from saliency_ros.motion.detector import MOVER, MotionDetector
from saliency_ros.motion.egomotion import STILL
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.odometry import Odometer
from saliency_ros.motion.sight import Sight
from saliency_ros.motion.view import View
from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.settings import Settings

_SURVEY_STEP = 0.04  # seconds between surveys,
_PURSUIT_STEP = 0.025  # and while a moving thing is attended; in less, flow is lost in noise
_STILL_STEP = 0.25  # and while nothing changes
_SURVEY_TURN = math.radians(1)  # a survey is due sooner once the camera has turned this far
_CHANGE = 40  # levels in any channel, by which a cell must differ to have changed
_STEADY = math.radians(1)  # after a larger turn, cells do not line up well enough to tell that
_BACKGROUND = 0.5  # movers give no corners, as long as this share of the view stands still


class Survey(NamedTuple):
    """What was found when the whole view was last searched for things."""

    time: float
    motion: np.ndarray
    priority: Priority
    whole_map: bool  # whether the priority holds the method's full map, and not a coarse one


class Senses:
    """Follows the frames of one size. The memory of the camera's turning outlasts a change of size.

    A survey is `measure_motion`, `prioritise` and `find_corners`, in that order.
    """

    survey: Survey

    def __init__(self, camera: Camera, before: "Senses | None" = None) -> None:
        self.view = View(camera)
        self.learned: np.ndarray | None = None  # the network's interest, in [0, 1] on the grid
        self._orientation: np.ndarray = before._orientation if before else np.eye(3)
        self._travel: np.ndarray = before._travel if before else np.zeros(3)
        self._odometer = Odometer()
        self._detector = MotionDetector(self.view.grid.shape)
        self._stuck = Stuck()
        self._borders: np.ndarray | None = None
        self._usable: np.ndarray | None = None
        self._settings: Settings | None = None  # of the last survey

    @property
    def motion(self) -> np.ndarray:
        """What moves by itself, in [0, 1] on the grid."""
        return self._detector.motion

    def glimpse(
        self, frame: Frame, camera: Camera, now: float, step: float, settings: Settings
    ) -> Scene:
        """Find how the camera has moved, for a frame that came `step` seconds after the last."""
        if self.view.camera != camera:
            self.view = View(camera)
        view = self.view
        small = resized(frame.bgr, view.small.shape)
        if small is frame.bgr:  # it outlives the caller's buffer
            small = small.copy()
        depth = None if frame.depth is None else inverse_depth(frame.depth, view.small.shape)
        sight = Sight(brightened(small), depth, frame.pose)
        travel = self._odometer.follow(view, sight, step)
        if travel.pose_error:
            frame.notes["pose"] = (
                f"the pose disagrees with the picture by {math.degrees(travel.pose_error):.0f}°, "
                "so the picture is believed: check for a relocalisation, two publishers of one "
                "transform, or late stamps"
            )
        if depth is not None and frame.depth_stamp not in (0, frame.stamp):
            steps = (frame.stamp - frame.depth_stamp) / 1e9 / max(step, 1e-3)
            depth = view.warped(depth, travel.movement.own * steps, depth, smooth=False)
            sight = replace(sight, inverse_depth=depth)
        moved = travel.movement.camera
        if moved is not STILL:
            self._orientation = moved.rotation @ self._orientation
            self._travel = self._travel - moved.usual * moved.translation @ self._orientation
        return Scene(
            now=now,
            bgr=frame.bgr,
            left=frame.left,
            small=small,
            holes=frame.holes,
            roll=settings.camera.roll if frame.roll is None else frame.roll,
            orientation=self._orientation,
            sight=sight,
            movement=travel.movement,
            span=travel.span,
            settings=settings,
            travel=self._travel,
        )

    def survey_is_due(self, scene: Scene, pursuing: bool, bias: np.ndarray | None) -> bool:
        """Tell whether it is time to measure motion and find the regions again."""
        if scene.span is None:
            return True
        movement = scene.span.movement
        alike = scene.settings == self._settings and bias is self.survey.priority.cues.bias
        if scene.unchanged and alike and not self._detector.stirring:
            return movement.seconds >= _STILL_STEP
        step = _PURSUIT_STEP if pursuing else _SURVEY_STEP
        # What stirs during a turn may be only its blur, which a shorter span tells apart.
        turn = _SURVEY_TURN / 2 if self._detector.stirring else _SURVEY_TURN
        return movement.seconds >= step or movement.turn >= turn

    def measure_motion(self, scene: Scene) -> Movement:
        """Update `motion`, and return all that has moved since the last survey."""
        self._borders = find_borders(scene.sight.bgr)
        self._usable = usable_cells(
            (self._borders, scene.holes, self._stuck.mask), self.motion.shape
        )
        span = scene.span
        if span and span.aligned and scene.settings.motion.weight > 0:
            movement = self._detector.compare(span, scene.sight, self._usable)
        else:
            self._detector.reset()
            movement = span.movement if span else scene.movement
        if self.learned is not None:
            self.learned = movement.warp(self.learned)
        return movement

    def prioritise(self, scene: Scene, bias: np.ndarray | None) -> Priority:
        """Compute the method's map, and join it with the other cues."""
        self._settings = settings = scene.settings
        whole = not METHODS[settings.method].lab_units
        image = scene.bgr if whole else painted_over(self._borders, scene.small)
        colours = resized(scene.sight.bgr, scene.view.grid.shape)
        cues = Cues(
            saliency=compute_map(image, settings, scene.roll),
            bgr=colours,
            motion=self.motion,
            learned=self.learned,
            bias=bias,
            usable=self._usable,
            changes=self._changes(scene, colours),
        )
        priority = prioritise(cues, settings)
        movement = scene.span.movement if scene.span else scene.movement
        self._stuck.update(scene.sight.bgr, movement, priority.labels)
        self.survey = Survey(scene.now, self.motion, priority, whole)
        return priority

    def _changes(self, scene: Scene, colours: np.ndarray) -> np.ndarray | None:
        if scene.span is None or scene.unchanged or scene.span.movement.turn > _STEADY:
            return None
        before = scene.view.warped(self.survey.priority.cues.bgr, scene.span.movement.own, colours)
        same = cv2.inRange(cv2.absdiff(colours, before), (0,) * 3, (_CHANGE,) * 3)  # type: ignore[call-overload]
        return 255 - same

    def find_corners(self, scene: Scene, tracks: Sequence[Track]) -> None:
        """Find the corners by which the next frames are placed.

        A person before a bare wall has most of them, and must not speak for the camera.
        """
        usable = self._usable
        still = self.motion < MOVER
        for track in tracks:
            if track.person and track.in_sight:
                still[scene.body(track)] = False
        if _BACKGROUND * still.size < np.count_nonzero(still) < still.size:
            usable = still * (np.float32(1) if usable is None else usable)
        self._odometer.renew(scene.sight, usable)
