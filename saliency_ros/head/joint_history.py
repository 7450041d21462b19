"""Where a joint has been, so that a late frame can be placed, and whether to believe it."""

import itertools
import math
from collections import deque

import numpy as np

_SAMPLES = 2000
_SPACING = 0.004  # seconds; of faster joint states, only some are kept for looking back
_RESET = 0.5  # seconds; a stamp that goes back by less has only come out of order
_LEAP = 0.05  # radians, far above an encoder's noise
_LEAP_SPEED = 10.0  # radians a second, which no head reaches between two samples


class JointHistory:
    """One joint's recent positions; `stamp` and `position` are the latest."""

    def __init__(self) -> None:
        self.stamp, self.position = -math.inf, math.nan
        self.jumped = -math.inf  # when it last moved as no joint does, on the node's clock
        self._samples: deque[tuple[float, float]] = deque(maxlen=_SAMPLES)
        self._arrivals: deque[tuple[float, float, float]] = deque(maxlen=_SAMPLES)
        self._peak = math.nan

    def add(self, now: float, stamp: float, position: float) -> None:
        """Take a sample that has arrived at `now`."""
        if not abs(position) < 1e6:
            self.stamp, self.position = stamp, position
            return
        self._arrivals.append((now, stamp, position))
        newest = self._samples[-1][0] if self._samples else -math.inf
        if self._is_jump() or stamp <= newest - _RESET:
            self.jumped = now
            self._samples.clear()
        elif stamp < newest:
            return
        if len(self._samples) > 1 and newest - self._samples[-2][0] < _SPACING:
            self._samples.pop()
        self.stamp, self.position = stamp, position
        self._samples.append((stamp, position))

    def _is_jump(self) -> bool:
        """Look for a second publisher, whose samples are too far off or always exactly the same."""
        last = [arrival[1:] for arrival in itertools.islice(reversed(self._arrivals), 3)]
        if len(last) < 2:
            return False
        (stamp, after), (earlier, peak) = last[:2]
        if abs(after - peak) > _LEAP + _LEAP_SPEED * abs(stamp - earlier):
            return True
        before = last[-1][1]
        if min(before, after) - _LEAP <= peak <= max(before, after) + _LEAP:
            return False
        repeated, self._peak = peak == self._peak, peak
        return repeated or before == after

    def since(self, stamp: float) -> np.ndarray:
        """Return rows of (stamp, position), from the last one before this stamp."""
        rows = []
        for sample in reversed(self._samples):
            rows.append(sample)
            if sample[0] < stamp:
                break
        return np.array(rows[::-1])

    def reported(self, seconds: float) -> list[float]:
        """List what any publisher gave in the last seconds that one did: two positions at least."""
        newest_first = enumerate(reversed(self._arrivals))
        recent = itertools.takewhile(
            lambda item: item[0] < 2 or item[1][0] > self._arrivals[-1][0] - seconds, newest_first
        )
        return [position for _, (_, _, position) in recent]
