"""ROBOTIS OP3's head_control_module, which eases to each position by itself.

Each message restarts a minimum-jerk move of a second and wastes a control cycle, so a quick stream
nearly halts the head. It gets the goal itself instead, and only when that has changed.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from saliency_ros.head.chain import Chain
from saliency_ros.head.controllers.base import Controller
from saliency_ros.head.joints import Reading
from saliency_ros.head.limits import STEADY_ERROR, apart
from saliency_ros.head.planning import State
from saliency_ros.head.trajectory import EasedGoal, Trajectory

TOPIC = "/robotis/head_control/set_joint_states"
_EASING = 1.0  # seconds that the module takes for each move
_LAG = 0.7  # seconds by which it trails ten goals a second
_TOP_SPEED = 0.6  # radians a second, the module's own pace; a faster head takes too far to stop
_LOWER = {"head_pan": math.radians(-85), "head_tilt": math.radians(-75)}  # the module's own limits
_UPPER = {"head_pan": math.radians(85), "head_tilt": math.radians(30)}


class Op3Controller(Controller):
    """Sends at most ten goals a second."""

    interval = 0.1

    @staticmethod
    def fitted(chain: Chain) -> Chain:
        """Narrow a chain's limits to those of the module."""
        limits = chain.limits
        lower = np.array([_LOWER.get(name, -math.inf) for name in chain.commanded])
        upper = np.array([_UPPER.get(name, math.inf) for name in chain.commanded])
        limits = replace(
            limits,
            lower=limits.clipped(lower),
            upper=limits.clipped(upper),
            max_speed=min(limits.max_speed, _TOP_SPEED),
        )
        return replace(chain, limits=limits)

    @property
    def lag(self) -> float:
        """Seconds by which the joints trail a goal that moves, which `servo_lag` need not say."""
        return max(self.settings.servo_lag, _LAG)

    def misses(self, now: float, goal: State, head: Reading, same_target: bool) -> bool:
        """Tell whether the goal has changed."""
        present = self.goal.position if self.goal else head.position
        return math.dist(self._holding(goal.position), present) > self.settings.dead_band

    def _proposals(self, now: float, head: Reading) -> Iterator[Trajectory]:
        if self._stop and not self._unplanned:
            if self._stop.is_due(now, head, self._end):
                yield EasedGoal(self._stop.goal, _EASING)
        elif self.goal and not head.doubt and now >= self.busy_until:
            goal = self._present_goal(now).position
            cut_short = self.plan is not None and apart(self.plan.goal, goal) > 1e-6
            missed = now > self.arrival and apart(head.position, goal) > 2 * STEADY_ERROR
            if self._unplanned or cut_short or missed:
                yield EasedGoal(goal, _EASING)

    def _note(self, now: float, command: Trajectory, head: Reading) -> None:
        if self._stop and not self._unplanned:
            if self._stop.count == 1:
                self._end = max(self._end, now + _EASING)
            return
        # The goal is kept as one that stands, so that the head goes no farther without news.
        goal = self._present_goal(now)
        plan = Trajectory(np.array([0, _EASING]), np.array([head.position, command.goal]))
        self._adopt(now, goal._replace(velocity=np.zeros_like(goal.position)), plan, head)
