"""joint_trajectory_controller, which starts each trajectory from the measured state."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from saliency_ros.head.chain import Chain
from saliency_ros.head.controllers.base import Controller
from saliency_ros.head.controllers.stop import Stop
from saliency_ros.head.joints import Reading
from saliency_ros.head.limits import PERIOD
from saliency_ros.head.planning import State, minimum_jerk, still
from saliency_ros.head.trajectory import Move, Trajectory
from saliency_ros.parameters.gaze_settings import GazeSettings

_BLEND = 0.6  # of the allowed speed; a spline that starts from no velocity overshoots by a third
_ENTRY = 0.14  # seconds within which a trajectory should have its first point


class TrajectoryController(Controller):
    """Sends each move whole and once, and again if the joints do not go along."""

    restart_slip = 0.1
    stops_when_blind = False  # a trajectory ends safely by itself

    def __init__(self, chain: Chain, settings: GazeSettings) -> None:
        super().__init__(chain, settings)
        self._offered: Trajectory | None = None  # the plan of which the last proposal is the end

    def _proposals(self, now: float, head: Reading) -> Iterator[Trajectory]:
        if self.goal and not head.doubt and now >= self.busy_until:
            left_behind = self._limiter.has_left_behind(now, head)
            if self._unplanned or left_behind:
                yield from self._moves(now, head, left_behind)
                self.stop(now, head)  # The limiter has refused them all.
        if self._stop and self._stop.is_due(now, head, self._end):
            if self._stop.overrun:  # Stop it where it is now, rather than fetch it back.
                self._stop.goal = self._whereabouts(self._stop.goal, head)
            yield self._halt(self._stop, head)

    def _note(self, now: float, command: Trajectory, head: Reading) -> None:
        if not isinstance(command, Move):
            assert self._offered is not None
            self._adopt(now, self._present_goal(now), self._offered, head)
            self.busy_until = max(self.busy_until, now + command.times[0] + 0.06)
        elif self._stop and self._stop.count == 1 and not head.doubt:
            self._end = max(self._end, now + command.duration)

    def _expected(self, now: float) -> np.ndarray | None:
        return self.plan.position(now - self.began) if self.plan else None

    def _halt(self, stop: Stop, head: Reading) -> Move:
        """A point without velocities is approached in a line, so a long move stops it as soon."""
        return Move(stop.goal, 0)

    def _moves(self, now: float, head: Reading, left_behind: bool) -> Iterator[Trajectory]:
        """Offer each plan from its first point, its second and so on, for an ever gentler entry."""
        for plan, entry in self._plans(now, head, left_behind):
            assert plan.velocities is not None
            self._offered = plan
            for first in np.flatnonzero((plan.times > 0) & (plan.times <= entry)):
                yield Trajectory(
                    plan.times[first:], plan.positions[first:], plan.velocities[first:]
                )

    def _plans(
        self, now: float, head: Reading, left_behind: bool
    ) -> Iterator[tuple[Trajectory, float]]:
        """Offer plans, the briskest first, each with the time by which it must have been joined."""
        limits = self.limits
        goal = self._present_goal(now)
        here = limits.clipped(self._holding(head.position))
        velocity = limits.capped(head.velocity, _BLEND) * ~self._is_held
        measured = still(here) if head.at_rest else State(here, velocity)
        starts = [measured]
        planned = self._planned_state(now)
        if planned and not left_behind and self._is_trailing(planned.position, here, head.age):
            # Going on from the command, not from the joints, keeps a lagging servo up to speed.
            slower = limits.capped(planned.velocity, _BLEND)
            lead = planned.position - here
            starts[:0] = [planned, *(State(here + share * lead, slower) for share in (0.7, 0.3, 0))]
        for start in starts:
            if plan := minimum_jerk(start, goal, limits):
                yield plan, max(_ENTRY + head.age, plan.times[1])
        # Otherwise ease off, or come to rest, for as long as the farthest start may need.
        farthest = limits.seconds(np.abs(self._limiter.possible_starts(now, head) - here).max(0))
        for start, wait in ((measured, _ENTRY), (still(here), 1.6 * farthest + PERIOD)):
            eased = State(start.after(0.7 * wait), start.velocity)
            if plan := minimum_jerk(eased, State(goal.after(wait), goal.velocity), limits):
                yield replace(plan, times=plan.times + wait), wait
