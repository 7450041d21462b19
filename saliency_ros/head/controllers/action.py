"""A FollowJointTrajectory server, whose goals can be cancelled."""

from saliency_ros.head.controllers.stop import REPEATS, Stop
from saliency_ros.head.controllers.trajectory import TrajectoryController
from saliency_ros.head.joints import Reading
from saliency_ros.head.limits import STEADY_ERROR
from saliency_ros.head.trajectory import Cancel, Move


class ActionController(TrajectoryController):
    """A stop cancels the goal. It sends a goal of its own only where that is not enough."""

    interval = 0.25  # Stretch's driver rejects a goal that comes within 0.2 s of the last.

    def _halt(self, stop: Stop, head: Reading) -> Move:
        outside = not head.doubt and self.limits.excess(head.position).max() > STEADY_ERROR
        if stop.count > REPEATS or (outside and stop.count == REPEATS):
            return Move(stop.goal, 0)
        return Cancel(stop.goal, 0)
