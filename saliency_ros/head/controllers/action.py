"""A FollowJointTrajectory server, whose goals can be cancelled."""

from saliency_ros.head.controllers.stop import Stop
from saliency_ros.head.controllers.trajectory import TrajectoryController
from saliency_ros.head.joints import Reading
from saliency_ros.head.limits import STEADY_ERROR
from saliency_ros.head.trajectory import Cancel, Move


class ActionController(TrajectoryController):
    """A stop cancels the goal. A head that still moves then gets one to hold, as Stretch needs."""

    interval = 0.25  # Stretch's driver rejects a goal that comes within 0.2 s of the last.

    def _halt(self, stop: Stop, head: Reading) -> Move:
        has_stopped = head.at_rest and self.limits.excess(head.position).max() <= STEADY_ERROR
        return Cancel(stop.goal, 0) if stop.count == 1 or has_stopped else Move(stop.goal, 0)
