"""Directions as the robot stands, whichever way up its camera is."""

import math

import numpy as np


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


def towards(
    ray: np.ndarray, goal: np.ndarray, share: float = 1.0, limit: float = 2.0
) -> np.ndarray:
    """Return the unit ray that lies a share of the way to `goal`, and within `limit` radians."""
    x, y, z = ray.tolist()
    u, v, w = goal.tolist()
    share = min(share, limit / (math.hypot(u - x, v - y, w - z) + 1e-12))
    x, y, z = x + share * (u - x), y + share * (v - y), z + share * (w - z)
    length = math.hypot(x, y, z)
    return np.array((x / length, y / length, z / length)) if length else goal
