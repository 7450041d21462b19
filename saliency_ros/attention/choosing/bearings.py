"""Directions as the robot stands, whichever way up its camera is, and what its head can reach."""

import math

import numpy as np

from saliency_ros.frames.frame import Reach


def bearing(ray: np.ndarray, roll: float) -> tuple[float, float]:
    """Return the radians by which a ray of the optical frame lies to the left, and up."""
    x, y, z = ray.tolist()
    right = x * math.cos(roll) - y * math.sin(roll)
    down = x * math.sin(roll) + y * math.cos(roll)
    return math.atan2(-right, z), math.atan2(-down, math.hypot(right, z))


def ray_at(left: float, up: float, roll: float) -> np.ndarray:
    """Return the ray of the optical frame that has this bearing."""
    right = -math.sin(left) * math.cos(up)
    down = -math.sin(up)
    x = right * math.cos(roll) + down * math.sin(roll)
    y = down * math.cos(roll) - right * math.sin(roll)
    return np.array((x, y, math.cos(left) * math.cos(up)))


def apart(a: float, b: float) -> float:
    """Return the radians between two bearings, the shorter way round."""
    return abs(math.remainder(a - b, math.tau))


def within(reach: Reach, ray: np.ndarray, roll: float, slack: tuple[float, float]) -> bool:
    """Tell whether the head can turn to a ray, or to within some radians of it across and up."""
    left, up = bearing(ray, roll)
    across = -reach.right - slack[0] <= left <= reach.left + slack[0]
    return across and -reach.down - slack[1] <= up <= reach.up + slack[1]
