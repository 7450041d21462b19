"""A stop, which is sent again until the joints are seen to rest."""

import math

import numpy as np

from saliency_ros.head.joints import Reading
from saliency_ros.head.limits import FAR, STEADY_ERROR, apart

REPEATS = 3  # that are always sent, since any may be lost
_INTERVAL = 0.1  # seconds


class Stop:
    """`count` is how often it has been due."""

    def __init__(self, goal: np.ndarray) -> None:
        self.goal = goal
        self.count = 0
        self.checked = -math.inf
        self.overrun = False  # whether the head has gone far on, so that the stops were lost
        self._distance = math.inf  # of the moving head from the goal, when last checked
        self._nearest = math.inf  # the least that it has been since the stop was last due

    @property
    def pending(self) -> bool:
        """Whether it has neither been sent often enough nor been seen to work."""
        return self.count < REPEATS or self._distance > STEADY_ERROR

    def is_due(self, now: float, head: Reading, moves_until: float) -> bool:
        """Tell whether to send it now. Without it, the head would move until the time given."""
        # A servo with a steady error sags at each restart, so blind stops come ever more rarely.
        interval = _INTERVAL * (2 ** max(self.count - REPEATS + 1, 0) if head.doubt else 1)
        if now - self.checked < interval - 1e-6:
            return False
        self.checked = now
        distance = math.inf if head.doubt else apart(head.position, self.goal)
        if head.doubt:
            runs_on = now < moves_until + REPEATS * _INTERVAL
            self._distance = math.inf if runs_on else 0
        else:
            self._distance = 0 if head.at_rest else distance
            self._nearest = min(self._nearest, distance)
            runs_on = distance > self._nearest + STEADY_ERROR
        self.overrun = runs_on and not head.doubt and distance > FAR
        if self.count >= REPEATS and not runs_on:
            return False
        self.count += 1
        self._nearest = distance
        return True
