"""Values that follow others with a lag, or rise between two limits."""

import math


def share_of(seconds: float, time_constant: float) -> float:
    """Return the share of the way to a new value that is covered in some seconds."""
    return 1 - math.exp(-seconds / time_constant)


def smoothed(last: float, new: float, seconds: float, time_constant: float) -> float:
    """Return a value that has followed a new one for some seconds."""
    return last + (new - last) * share_of(seconds, time_constant)


def between(value: float, low: float, high: float) -> float:
    """Rise from 0 at `low` to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)
