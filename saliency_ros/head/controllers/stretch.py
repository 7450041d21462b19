"""Hello Robot's stretch_driver, in position or navigation mode.

There it ignores a goal's times, and hands each point to the servos with its velocities as their top
speeds. So it gets a slow stream of single points, each where the path will be when the next is due.
"""

import numpy as np

from saliency_ros.head.controllers.stream import StreamController
from saliency_ros.head.joints import JointReading
from saliency_ros.head.trajectory import Trajectory

_PERIOD = 0.25  # seconds; it rejects a goal that comes within 0.2 s of a running one
_HURRY = 1.1  # of the mean speed, since a servo also has to get going
_SLOWEST = 0.1  # of a joint's top speed
_NUDGE = 1e-4  # radians; it ignores a point within 2e-5 of a joint, even as a stop


class StretchController(StreamController):
    """A point that is sent in mid-move lands a little off, so the last one is repeated at rest."""

    joints_age = 0.07  # It reads the servos 15 times a second, and stamps what it has.
    tail = 2 * _PERIOD
    _last: np.ndarray | None = None

    @property
    def period(self) -> float:
        """Seconds between goals."""
        return _PERIOD

    @property
    def eases(self) -> bool:
        """A stop has to wait for its turn, and the head runs on meanwhile."""
        return True

    def _may_set_off(self, now: float, head: JointReading) -> bool:
        return self._is_due(now, stop_has_begun=False) and super()._may_set_off(now, head)

    def _is_due(self, now: float, stop_has_begun: bool) -> bool:
        return super()._is_due(now, stop_has_begun=False)

    def _sample(self, now: float) -> Trajectory:
        assert self.plan is not None
        limits = self.chain.limits
        here, goal = self.plan.position(now - self.began + np.array([0, _PERIOD]))
        last = self._last if self._last is not None and now < self._streamed + self.tail else here
        self._last = goal
        ways = np.maximum(np.abs(goal - here), np.abs(goal - last)) + np.abs(self._limiter.error)
        speeds = np.maximum(_HURRY * ways / _PERIOD, _SLOWEST * limits.top_speeds)
        goal = goal + np.where(goal - limits.lower < limits.upper - goal, _NUDGE, -_NUDGE)
        return Trajectory(np.array([_PERIOD]), goal[None], limits.clamp_velocity(speeds, 1)[None])
