"""Where a joint has been, so that a late frame can be placed, and whether to believe it."""

import itertools
import math
from collections import deque

import numpy as np

from saliency_ros.base.errors import InputError

SLACK = 1e-3  # seconds within which two stamps are the same moment
_SAMPLES = 2000
_RESET = 0.5  # seconds; a stamp that goes back by less has only come out of order
_LEAP = 0.05  # radians, far above an encoder's noise
_LEAP_SPEED = 10.0  # radians a second, which no head reaches between two samples


class JointHistory:
    """One joint's recent positions; `stamp` and `position` are the latest."""

    def __init__(self) -> None:
        self.stamp, self.position = -math.inf, math.nan
        self.leapt = False  # the last sample is too far from the one before to act on it alone
        self.spiked = -math.inf  # the stamp at which it last went there and back as no joint does
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)
        self._arrivals: deque[tuple[float, float]] = deque(maxlen=3)
        self._peak = math.nan

    def add(self, stamp: float, position: float) -> None:
        """Take a sample."""
        self._arrivals.append((stamp, position))
        self._judge()
        if self.stamp - _RESET < stamp < self.stamp:
            return
        if stamp < self.stamp:
            self._samples.clear()
        self.stamp, self.position = stamp, position
        self._samples.append((stamp, position))

    def _judge(self) -> None:
        """Look for a second publisher, whose samples are too far off or always exactly the same."""
        steps = [(b[1] - a[1], abs(b[0] - a[0])) for a, b in itertools.pairwise(self._arrivals)]
        leaps = [abs(way) > _LEAP + _LEAP_SPEED * seconds for way, seconds in steps]
        self.leapt = any(leaps[-1:])
        if len(steps) < 2:
            return
        (_, before), (_, peak), (stamp, after) = self._arrivals
        if peak > max(before, after) + _LEAP or peak < min(before, after) - _LEAP:
            if any(leaps) or before == after or peak == self._peak:
                self.spiked = max(stamp, self.stamp)
            self._peak = peak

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
