"""A controller that goes straight to each position, and so gets a move as a stream of them."""

import math
from collections.abc import Iterator
from dataclasses import replace

from saliency_ros.head.chain import Chain
from saliency_ros.head.controllers.base import Controller
from saliency_ros.head.joints import Reading
from saliency_ros.head.limits import PERIOD, STEADY_ERROR, apart
from saliency_ros.head.planning import State, minimum_jerk, still
from saliency_ros.head.trajectory import Setpoint, Trajectory
from saliency_ros.parameters.gaze_settings import GazeSettings

_CATCHING_UP = 0.9  # of the allowed speed, since a servo hurries after each step of a stream


class StreamController(Controller):
    """Streams from the start of a move until the joints rest at its end."""

    def __init__(self, chain: Chain, settings: GazeSettings) -> None:
        super().__init__(chain, settings)
        self._streamed = -math.inf
        self._wanted = chain.rest  # by the last proposal, before the limiter had its say
        self._held_back = False
        self._stop_sent = False

    def shift_clock(self, seconds: float) -> None:
        """Keep up with a clock that has jumped."""
        super().shift_clock(seconds)
        self._streamed += seconds

    def _proposals(self, now: float, head: Reading) -> Iterator[Trajectory]:
        if self.goal and not head.doubt and (self._unplanned or self._was_displaced(head)):
            self._replan(now, head)
        if self._stop:
            self._stop.is_due(now, head, self._end)
        seconds = now - self._streamed
        period = self._limiter.stream_period
        if self._stop and not self._stop_sent:
            period = PERIOD
        if not self.moving or seconds < period - PERIOD / 2:
            return
        if self._stop:
            self._wanted = self._holding(self._stop.goal)
        elif self.plan and not head.doubt:
            self._wanted = self._holding(self.plan.position(now - self.began))
        else:
            return
        goal = self._wanted
        if self._held_back and not self._stop and (last := self._limiter.setpoint) is not None:
            goal = last + self.limits.capped(goal - last, _CATCHING_UP * seconds)
        yield Setpoint(goal, seconds)

    def _note(self, now: float, command: Trajectory, head: Reading) -> None:
        self._streamed = now
        self._stop_sent = self._stop is not None
        self._held_back = apart(command.goal, self._wanted) > 1e-9
        # A stop does not insist on a place to which the joints do not go, but a move does.
        if self._held_back and not (self._stop and head.at_rest):
            self._end = max(self._end, now)

    def _was_displaced(self, head: Reading) -> bool:
        """Tell whether the joints have left the end of a stream, as when a hand turns them."""
        if self.moving or self.plan is None:
            return False
        return apart(head.nearest_claim(self.plan.goal), self.plan.goal) > 2 * STEADY_ERROR

    def _replan(self, now: float, head: Reading) -> None:
        limits = self.limits
        if (setpoint := self._limiter.stream_start(head)) is None:
            return
        here = limits.clipped(setpoint)
        starts = [still(here)]
        planned = self._planned_state(now)
        period = self._limiter.stream_period
        if planned and limits.seconds(planned.position - here) <= period + 2 * PERIOD:
            starts[:0] = [planned, State(planned.position, planned.velocity / 2)]
        elif planned and not head.at_rest:
            starts.insert(0, State(here, limits.capped(head.velocity, 0.9) * ~self._is_held))
        goal = self._present_goal(now)
        if plan := next(
            filter(None, (minimum_jerk(start, goal, limits) for start in starts)), None
        ):
            if not self.moving:
                self._streamed = now - period
            # A head outside its limits is first led back to them.
            wait = limits.seconds(here - setpoint)
            self._adopt(now, goal, replace(plan, times=plan.times + wait), head)
