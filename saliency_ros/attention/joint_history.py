"""Where a joint has been, so that a late frame can be placed, and whether to believe it."""

import itertools
import math
from collections import deque

import numpy as np

from saliency_ros.errors import InputError

SLACK = 1e-3  # seconds within which two stamps are the same moment
_SAMPLES = 2000
_RESET = 0.5  # seconds; a stamp that goes back by less has only come out of order
_SPIKE = 0.05  # radians there and back again, far above an encoder's noise
_SPIKE_SPEED = 10.0  # radians a second, at which no head turns round between two samples


class JointHistory:
    """One joint's recent positions; `stamp` and `position` are the latest."""

    def __init__(self) -> None:
        self.stamp, self.position = -math.inf, math.nan
        self.spiked = -math.inf  # the stamp at which it last jumped there and back
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)

    def add(self, stamp: float, position: float) -> None:
        """Take a sample."""
        if self.stamp - _RESET < stamp < self.stamp:
            return
        if stamp < self.stamp:
            self._samples.clear()
            self.spiked = -math.inf
        if len(self._samples) >= 2:
            earlier, start = self._samples[-2]
            there, back = self.position - start, position - self.position
            reversal = (there > 0) != (back > 0) and min(abs(there), abs(back)) > _SPIKE
            if reversal and abs(there - back) > _SPIKE_SPEED * (stamp - earlier):
                self.spiked = stamp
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

    def travel(self, seconds: float) -> float:
        """Return the farthest that it has been from its latest position in the last seconds."""
        recent = itertools.takewhile(
            lambda s: s[0] >= self.stamp - seconds, reversed(self._samples)
        )
        return max(abs(position - self.position) for _, position in recent)
