"""Where a joint has been, so that a late frame can be placed."""

import math
from collections import deque

import numpy as np

from saliency_ros.errors import InputError

SLACK = 1e-3  # seconds within which two stamps are the same moment
_SAMPLES = 2000


def is_angle(position: float) -> bool:
    """Tell radians from NaN, or from a head that reports degrees or encoder counts."""
    return abs(position) <= 4 * math.pi


class JointHistory:
    """One joint's recent positions; `stamp` and `position` are the latest."""

    def __init__(self) -> None:
        self.stamp = self.position = math.nan
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)

    def add(self, stamp: float, position: float) -> None:
        """Take a sample. Nothing is interpolated across a bad one, or a step back in time."""
        if not (stamp >= self.stamp and is_angle(self.position)):
            self._samples.clear()
        self.stamp, self.position = stamp, position
        self._samples.append((stamp, position))

    def at(self, stamp: float) -> float:
        """Interpolate; a stamp from before the first sample cannot be placed."""
        later = self._samples[-1]
        for earlier in reversed(self._samples):
            if earlier[0] <= stamp + SLACK:
                return float(np.interp(stamp, (earlier[0], later[0]), (earlier[1], later[1])))
            later = earlier
        raise InputError("the fixation is older than the first joint state")
