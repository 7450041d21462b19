"""Which joint positions point the camera at a place, and how far it can still turn.

Aiming is a weighted least-squares problem with three tasks. By far the weightiest is to point at
the place. Joints that are left over keep the picture level, and then the posture natural.
"""

import math
from typing import NamedTuple

import numpy as np

from saliency_ros.head.chain import Chain
from saliency_ros.head.linkage import bearings, turn_nearest
from saliency_ros.head.turn import Turn

_LEVEL = 0.03  # the weight of a level picture, against 1 for the aim
_POSTURE = 1e-4  # the weight of the natural posture, for the joint nearest the camera
_HEAVIER = 2.0  # how much dearer each joint is to move than the next one towards the camera
_OBLIQUE = 0.35  # radians by which leaning axes may reach further than they seem to at rest
_LONGEST_STEP = 0.7  # radians
_CONVERGED = 1e-6  # radians
_STEPS = 25


class Leeway(NamedTuple):
    """Radians by which the camera can still turn, in the robot's own sense of left and up."""

    left: float
    right: float
    up: float
    down: float


class Aiming:
    """Solves for a chain's moved joints. States are those of `Chain`."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        moved = chain.moved
        self._lower = chain.limits.lower[moved]
        self._upper = chain.limits.upper[moved]
        self._rest = chain.rest[moved]
        self._costs = _HEAVIER ** np.arange(len(moved))
        self._turn = Turn(chain)
        self._has_spare_joints = len(moved) > 2
        # Spare joints would contort the body to gain a last degree, so they get no margin.
        margin = 0 if self._has_spare_joints else _OBLIQUE
        least, most = self._room(self._rest, self._turn.rates_at_rest)
        self._least, self._most = least - margin, most + margin

    def at(self, point: np.ndarray, state: np.ndarray, up: np.ndarray) -> np.ndarray:
        """Return the state that looks at a point in the root's frame, or as near as it can.

        The search starts from `state`, which also gives the joints that are not moved. The picture
        is level when it is square to `up`.
        """
        chain = self._chain
        natural = self._turn.natural(state)
        least, most = self._turn.allowed(natural)
        least = np.maximum(least, natural + self._least)
        most = np.minimum(most, natural + self._most)
        state = state.copy()
        state[chain.moved] = np.clip(state[chain.moved], self._lower, self._upper)
        way_round = None
        for _ in range(_STEPS):
            poses = chain.aimed.poses(state + self._turn.nudges)
            looks = self._turn.looks(poses, state, natural)
            wanted = bearings(point - poses[:, :3, 3])
            if way_round is None:
                way_round = _way_round(wanted[0, 0], looks[0, 0], least[0], most[0])
            wanted[:, 0] = turn_nearest(wanted[:, 0], way_round)
            errors = looks - np.clip(wanted, least, most)
            if self._has_spare_joints:
                errors = np.column_stack([errors, _LEVEL * poses[:, :3, 0] @ up])
            step = self._step(state[chain.moved], errors[0], Turn.slopes(errors))
            state[chain.moved] += step
            if np.abs(step).max() < _CONVERGED:
                break
        return state

    def turned(self, state: np.ndarray, angle: float) -> np.ndarray:
        """Return the state that is turned by this angle both ways, towards the side with room."""
        left, right, up, down = self.reach(state)
        way = angle * np.array([1 if left >= right else -1, 1 if down >= up else -1])
        rates = self._turn.rates(state) / np.sqrt(self._costs)
        step = np.linalg.pinv(rates, rcond=0.05) @ way / np.sqrt(self._costs)
        turned = state.copy()
        moved = self._chain.moved
        turned[moved] = np.clip(state[moved] + step.clip(-angle, angle), self._lower, self._upper)
        return turned

    def reach(self, state: np.ndarray) -> Leeway:
        """Return how far the camera can turn from this state, going by how it turns there."""
        natural = self._turn.natural(state)
        look = self._turn.looks(self._chain.aimed.poses(state), state, natural)
        least, most = self._room(state[self._chain.moved], self._turn.rates(state))
        lowest, highest = self._turn.allowed(natural)
        if self._has_spare_joints:
            lowest = np.maximum(lowest, natural + self._least)
            highest = np.minimum(highest, natural + self._most)
        right, up = np.minimum(-least, look - lowest).clip(0).tolist()
        left, down = np.minimum(most, highest - look).clip(0).tolist()
        return Leeway(left=left, right=right, up=up, down=down)

    def _step(self, positions: np.ndarray, errors: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """Take a Levenberg-Marquardt step, in which a joint that meets a limit stays there."""
        # Damping in step with the error keeps the search steady where the point is out of reach.
        damping = 0.3 * math.hypot(*errors[:2]) + _POSTURE**2
        if self._has_spare_joints:
            damping += _LEVEL * abs(errors[2])
        curvature = slopes.T @ slopes + np.diag(damping * np.sqrt(self._costs))
        curvature += np.diag(_POSTURE**2 * (self._costs - np.sqrt(self._costs)))
        descent = -slopes.T @ errors - _POSTURE**2 * self._costs * (positions - self._rest)
        step = np.zeros(len(positions))
        free = np.ones(len(positions), bool)
        while free.any():
            pull = descent - curvature[:, ~free] @ step[~free]
            step[free] = np.linalg.solve(curvature[free][:, free], pull[free])
            allowed = np.clip(step, self._lower - positions, self._upper - positions)
            worst = np.abs(allowed - step).argmax()
            if allowed[worst] == step[worst]:
                break
            step[worst] = allowed[worst]
            free[worst] = False
        return step * _LONGEST_STEP / max(np.abs(step).max(), _LONGEST_STEP)

    def _room(self, positions: np.ndarray, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the least and the most change of (yaw, pitch) that the limits leave."""
        ends = np.array([rates * (self._lower - positions), rates * (self._upper - positions)])
        return ends.min(0).sum(-1), ends.max(0).sum(-1)


def _way_round(yaw: float, present: float, least: float, most: float) -> float:
    """Choose the way round that ends nearest the target. For one straight behind, keep the side."""
    ways = turn_nearest(np.array(yaw), present) + 2 * math.pi * np.array([0, -1, 1])
    shortfalls = np.abs(np.clip(ways, least, most) - ways)
    return float(ways[np.argmin(shortfalls + 0.2 * np.abs(ways - present))])
