"""A neck without a controller, to measure attention apart from the way to the joints."""

import math
from collections import deque

import numpy as np

from saliency_ros.frames.frame import Reach
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch

_DELAY = 0.1  # seconds from a frame to the neck's answer
_MAX_SPEED = 2.0  # radians a second
_LAG = 0.08  # seconds: the time constant with which it closes in
_DEAD_ZONE = math.radians(1)  # an error that it leaves alone


class IdealNeck:
    """Turns to each fixation, late and at a limited speed. Yaw is to the left, and pitch down."""

    def __init__(self, max_yaw: float, max_pitch: float) -> None:
        """The limits are radians to either side."""
        self.angles: np.ndarray = np.zeros(2)
        self.velocity: np.ndarray = np.zeros(2)
        self.limits = np.array([max_yaw, max_pitch])
        self._time = 0.0
        self._goal: np.ndarray = np.zeros(2)
        self._pending: deque[tuple[float, np.ndarray]] = deque()

    @property
    def rotation(self) -> np.ndarray:
        """Takes the camera's rays to those of the camera at rest."""
        return head_rotation(*self.angles)

    @property
    def reach(self) -> Reach:
        """How far it can still turn."""
        left, down = (self.limits - self.angles).tolist()
        right, up = (self.limits + self.angles).tolist()
        return Reach(left=left, right=right, up=up, down=down)

    def aim(self, ray: np.ndarray) -> None:
        """Take a direction in the frame that was shot at the present time."""
        goal = np.clip(yaw_pitch(self.rotation @ ray), -self.limits, self.limits)
        self._pending.append((self._time + _DELAY, goal))

    def advance(self, time: float) -> None:
        """Move on to a later time in seconds."""
        before = self.angles
        seconds = time - self._time
        while self._pending and self._pending[0][0] < time:
            due, goal = self._pending.popleft()
            self._move_until(due)
            if np.abs(goal - self._goal).max() > _DEAD_ZONE:
                self._goal = goal
        self._move_until(time)
        self.velocity = (self.angles - before) / max(seconds, 1e-9)

    def _move_until(self, time: float) -> None:
        seconds = time - self._time
        way = (self._goal - self.angles) * (1 - math.exp(-seconds / _LAG))
        length = math.hypot(*way)
        if length > 1e-5:
            self.angles = self.angles + way * min(1, _MAX_SPEED * seconds / length)
        self._time = time
