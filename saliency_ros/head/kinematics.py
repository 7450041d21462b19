"""Which joint positions point the camera along a ray."""

import math

import numpy as np

from saliency_ros.parameters.gaze_settings import GazeSettings


def roll_matrix(roll: float) -> np.ndarray:
    """Return the matrix that takes a rolled camera's rays to an upright camera's.

    At +π/2 the top of the image is the robot's right.
    """
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def centring(joints: np.ndarray, rays: np.ndarray, settings: GazeSettings) -> np.ndarray:
    """Return the (pan, tilt) that centre upright rays which were seen at `joints`.

    The arrays broadcast, apart from their last axes. The result may lie outside the limits.
    """
    centres = np.array([axis.centre for axis in settings.axes])
    signs = np.array([axis.sign for axis in settings.axes])
    yaw, pitch = np.moveaxis((joints - centres) * signs, -1, 0)
    right, down, ahead = np.moveaxis(rays, -1, 0)
    if settings.pan.on_tilt:
        ahead, left = _turned(ahead, -right, yaw)
        ahead, down = _turned(ahead, down, pitch)
        # The head reaches what lies behind it by turning round, not by tilting over.
        yaw = np.arctan2(left, np.copysign(np.hypot(ahead, down), ahead))
        pitch = np.arctan2(down, np.abs(ahead))
    else:
        ahead, down = _turned(ahead, down, pitch)
        yaw, pitch = yaw + np.arctan2(-right, ahead), np.arctan2(down, np.hypot(right, ahead))
    return centres + signs * np.stack([yaw, pitch], -1)


def nearest_turn(wanted: np.ndarray, present: np.ndarray, settings: GazeSettings) -> np.ndarray:
    """Choose the way round that ends nearest the target. For one straight behind, keep the side."""
    ways = wanted + np.array([[0, 0], [-2 * math.pi, 0], [2 * math.pi, 0]])
    short = np.abs(settings.limited(ways) - ways)[:, 0]
    return ways[np.argmin(short + 0.2 * np.abs(ways[:, 0] - present[0]))]


def _turned(x: np.ndarray, y: np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = np.cos(angle), np.sin(angle)
    return x * cos - y * sin, x * sin + y * cos
