"""From a target's course to the goals of a controller."""

import math

import numpy as np

from saliency_ros.head.aiming import Aiming
from saliency_ros.head.chain import Chain
from saliency_ros.head.controllers import Controller
from saliency_ros.head.planning import Motion, still
from saliency_ros.head.sightings import DELAYS
from saliency_ros.head.target import TargetCourse

_TELLING = 0.05  # radians of a move that show which way it went
_CREEP = 0.02  # radians a second that are not worth going along with
_AHEAD = np.array([0.04, 0.12])  # seconds; a goal is the line through the aims at these times


class Pursuit:
    """Gives a controller a new goal whenever its plan no longer leads to the target."""

    def __init__(self, chain: Chain) -> None:
        self.aiming = Aiming(chain)
        self._chain = chain
        self._followed = -1  # the number of the target that the controller's goal belongs to
        self._solved: tuple[int, np.ndarray] | None = None  # a target's number, and the last aim

    def follow(
        self,
        now: float,
        target: TargetCourse,
        state: np.ndarray,
        controller: Controller,
        confirmed: bool,
    ) -> None:
        """Act on the target's latest sighting. `state` is the chain's present one.

        `confirmed` says that the head's own moves show in the picture as and when they should.
        """
        same_target = self._followed == target.number
        if same_target and _awaits_proof(target, controller, not confirmed):
            return
        goal = self._goal(now + controller.lag, target, state)
        if controller.misses(now, goal, same_target):
            self._followed = target.number
            controller.move(now, goal)

    def _goal(self, time: float, target: TargetCourse, state: np.ndarray) -> Motion:
        moved = self._chain.moved
        if self._solved and self._solved[0] == target.number:
            state = state.copy()
            state[moved] = self._solved[1][moved]
        aims = []
        for ahead in _AHEAD:
            point, up = target.foreseen(time + ahead)
            state = self.aiming.at(point, state, up)
            aims.append(state[: len(self._chain.commanded)])
        self._solved = target.number, state
        velocity = (aims[1] - aims[0]) / np.ptp(_AHEAD)
        if np.abs(velocity).max() < _CREEP:
            return still(aims[0])
        return Motion(aims[0] - velocity * _AHEAD[0], velocity)


def _awaits_proof(target: TargetCourse, controller: Controller, is_a_test: bool) -> bool:
    """Tell whether to see the last move through first, in case it goes the wrong way."""
    plan, goal, sightings = controller.plan, controller.goal, target.sightings
    if not plan or not goal or not sightings:
        return False
    if sightings.stamps[-1] > controller.began + plan.duration + controller.lag + DELAYS[-1]:
        return False
    saccade = math.dist(plan.positions[0], plan.goal) > _TELLING and not goal.velocity.any()
    return sightings.unchanged or (saccade and is_a_test)
