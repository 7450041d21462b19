"""ROBOTIS OP3's neck, as head_control_module.cpp moves it."""

import math

import numpy as np
from numpy.polynomial import polynomial

from saliency_ros.head.trajectory import Trajectory
from saliency_ros.simulation.head import Neck

_CYCLE = 0.008  # seconds
_PACE = math.radians(35)  # a second, for moves that take longer than one


class Op3Neck(Neck):
    """Each goal starts a minimum-jerk move from the commanded state, after one wasted cycle."""

    _terms: np.ndarray | None = None  # of the running move, as a polynomial in seconds
    _duration = 0.0

    def _started(self, trajectory: Trajectory) -> Trajectory:
        terms = self.joints[None] if self._terms is None else self._terms
        time = self._progress(self.time - self._began)
        start, velocity, acceleration = np.array(
            [polynomial.polyval(time, polynomial.polyder(terms, order)) for order in range(3)]
        )
        seconds = self._duration = max(1.0, np.abs(trajectory.goal - start).max() / _PACE)
        coasted = start + velocity * seconds + acceleration * seconds**2 / 2
        ends = np.array([[1, 1, 1], [3, 4, 5], [6, 12, 20]]) * seconds ** np.array([3.0, 4, 5])
        wanted = [
            trajectory.goal - coasted,
            -(velocity + acceleration * seconds) * seconds,
            -acceleration * seconds**2,
        ]
        self._terms = np.vstack([start, velocity, acceleration / 2, np.linalg.solve(ends, wanted)])
        return trajectory

    def _setpoint(self, running: Trajectory, time: float) -> np.ndarray:
        assert self._terms is not None
        return polynomial.polyval(self._progress(time), self._terms)

    def _progress(self, seconds: float) -> float:
        return min(max(seconds - _CYCLE, 0), self._duration)
