"""Which way the camera points in the room, and which way the robot travels."""

import cmath
import math

import numpy as np

from saliency_ros.attention.choosing.situation import Situation
from saliency_ros.base.smoothing import between, smoothed
from saliency_ros.frames.frame import Reach
from saliency_ros.geometry.bearings import bearing
from saliency_ros.motion.movement import Movement

_STRIDES = 2.0  # seconds over which the sway of a gait averages out
_WALKING = (0.02, 0.06)  # of the usual range in a second: from standing to a walk
_NO_TURN = 1e-6  # radians
_FORWARD = np.array([0.0, 0.0, 1.0])


class Heading:
    """Follows the picture, which also shows the body's turn, and the neck where that is blank.

    Angles are radians to the left and up. Yaw drifts slowly, and pitch counts from the middle of
    the reach.
    """

    def __init__(self) -> None:
        self.neck = (0.0, 0.0)  # yaw and pitch from the middle of the reach
        self.yaw = 0.0
        self.pitch = 0.0
        self._velocity = 0j  # over the floor, with the yaw of the way ahead as its phase

    @property
    def way(self) -> float:
        """The yaw towards which the robot travels."""
        return cmath.phase(self._velocity)

    @property
    def walking(self) -> float:
        """0 while the robot stands, and 1 on a walk."""
        return between(abs(self._velocity), *_WALKING)

    def follow(self, situation: Situation, reach: Reach) -> None:
        """Move on to the next frame."""
        scene = situation.scene
        movement = scene.movement
        if situation.blank:
            movement = Movement(scene.view, movement.seconds)
        before = self.neck
        self.neck = (reach.right - reach.left) / 2, (reach.down - reach.up) / 2
        if movement.turn > _NO_TURN:
            left, up = bearing(_FORWARD @ movement.camera.rotation, scene.roll)
        else:
            left, up = self.neck[0] - before[0], self.neck[1] - before[1]
        self.yaw += left
        self.pitch = smoothed(self.pitch + up, self.neck[1], movement.seconds, _STRIDES)

        step = -movement.camera.translation * movement.camera.median_inverse_range
        left, up = bearing(step, scene.roll)
        travel = cmath.rect(math.hypot(*step) * math.cos(up), self.yaw + left)
        self._velocity *= math.exp(-movement.seconds / _STRIDES)
        self._velocity += travel / _STRIDES

    def yaw_of(self, ray: np.ndarray, roll: float) -> float:
        """Return the yaw of a ray of the optical frame."""
        return self.yaw + bearing(ray, roll)[0]
