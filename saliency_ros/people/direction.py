"""Where a head points: a vector to the upright image's right, down, and towards the camera."""

import math
from collections.abc import Sequence

Direction = Sequence[float]  # of any length; a mean of several is shorter where they disagree
UNKNOWN = (math.nan, math.nan, math.nan)


def direction_at(yaw: float, pitch: float) -> tuple[float, float, float]:
    """Return the unit vector for radians to the image's left, and down."""
    level = math.cos(pitch)
    return -math.sin(yaw) * level, math.sin(pitch), math.cos(yaw) * level


def angles_of(direction: Direction) -> tuple[float, float]:
    """Return its yaw and pitch, which are 0 for a head that faces the camera."""
    right, down, towards = direction
    return math.atan2(-right, towards), math.atan2(down, math.hypot(right, towards))


def facing_of(direction: Direction) -> float:
    """Return 1 from the front, 0.25 in profile and 0 from behind, or 0.5 if it is unknown."""
    yaw, pitch = angles_of(direction)
    return 0.5 if math.isnan(yaw) else ((1 + math.cos(yaw) * math.cos(pitch)) / 2) ** 2
