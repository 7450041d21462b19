"""Sensing in two parts: the little that a fixation needs, and the rest, which can wait."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from saliency_ros.attention.sensing.borders import find_borders, painted_over, usable_cells
from saliency_ros.attention.sensing.priority import Cues, Priority, prioritise
from saliency_ros.attention.sensing.scene import Scene
from saliency_ros.attention.sensing.stuck import Stuck
from saliency_ros.base.resize import resized
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.lens import EQUIRECTANGULAR
from saliency_ros.maps.compute import compute_map
from saliency_ros.maps.exposure import brightened
from saliency_ros.motion.depth import inverse_depth
from saliency_ros.motion.detector import MOVER, MotionDetector
from saliency_ros.motion.egomotion import STILL
from saliency_ros.motion.movement import Movement
from saliency_ros.motion.odometry import Odometer
from saliency_ros.motion.sight import Sight, differing
from saliency_ros.motion.view import View
from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.settings import Settings

_CHANGE = 40  # levels in any channel, by which a cell must differ to have changed
_STEADY = math.radians(1)  # after a larger turn, cells do not line up well enough to tell that


class Survey(NamedTuple):
    """What was found when motion was last measured. The priority may be older, but is carried."""

    time: float
    motion: np.ndarray
    priority: Priority
    whole_map: bool  # whether the priority holds the method's full map of the frame at `time`


class Senses:
    """Follows the frames of one size. The memory of the camera's turning outlasts a change of size.

    A survey is `refined`, `measure_motion`, perhaps `prioritise`, and `end_survey`, in that order.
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
        self.changes: np.ndarray | None = None  # 255 where the colour has just changed

    @property
    def stirring(self) -> bool:
        """Whether anything moves by itself."""
        return self._detector.stirring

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
            self._travel = (
                self._travel - moved.median_inverse_range * moved.translation @ self._orientation
            )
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

    def refined(self, scene: Scene) -> Scene:
        """Begin a survey: return the scene with a span that is exact enough for flow."""
        if scene.span and scene.span.rough:
            return scene._replace(span=self._odometer.refined(scene.view, scene.sight))
        return scene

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
        self.changes = _sudden_changes(scene)
        return movement

    def carry_priority(self, scene: Scene, movement: Movement) -> None:
        """Keep the last priority, moved along with the picture."""
        last = self.survey.priority
        priority = last._replace(
            grid=movement.warp(last.grid), labels=movement.warp_labels(last.labels)
        )
        self.survey = Survey(scene.now, self.motion, priority, whole_map=False)

    def prioritise(self, scene: Scene, bias: np.ndarray | None) -> Priority:
        """Compute the method's map, and join it with the other cues."""
        settings = scene.settings
        whole = not METHODS[settings.method].lab_units
        image = scene.bgr if whole else painted_over(self._borders, scene.small)
        cues = Cues(
            saliency=compute_map(image, settings, scene.roll),
            bgr=scene.sight.cells,
            motion=self.motion,
            learned=self.learned,
            bias=bias,
            usable=self._usable,
            changes=self.changes,
            panorama=scene.view.camera.projection == EQUIRECTANGULAR,
        )
        priority = prioritise(cues, settings)
        self.survey = Survey(scene.now, self.motion, priority, whole)
        return priority

    def end_survey(self, scene: Scene, bodies: np.ndarray) -> None:
        """Make this the frame by which the next are placed. `bodies` is True on people's cells."""
        movement = scene.span.movement if scene.span else scene.movement
        self._stuck.update(scene.sight.bgr, movement, self.survey.priority.labels)
        self._odometer.renew(scene.sight, self._usable, (self.motion < MOVER) & ~bodies)


def _sudden_changes(scene: Scene) -> np.ndarray | None:
    span = scene.span
    if span is None or span.unchanged or span.movement.turn > _STEADY:
        return None
    before, now = span.reference.cells, scene.sight.cells
    if span.changed is None:
        before = scene.view.warped(before, span.movement.own, now)
    return differing(now, before, _CHANGE)
