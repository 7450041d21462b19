"""Directions in the optical frame as angles, positive to the left and down (REP 103)."""

import math
from typing import Any

import cv2
import numpy as np

FROM_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # to x ahead, y left and z up
_STEEP = math.cos(math.radians(75))  # a camera that looks further up or down has no upright
_CLOCKWISE = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}


def yaw_pitch(rays: np.ndarray) -> tuple[Any, Any]:
    """Return the angles in radians of a ray, or of rays along a last axis."""
    x, y, z = np.moveaxis(rays, -1, 0)
    return np.arctan2(-x, z), np.arctan2(y, np.hypot(x, z))


def head_rotation(yaw: float, pitch: float) -> np.ndarray:
    """Return the matrix that takes a turned head's optical rays to those of the head at rest."""
    cos_y, sin_y, cos_p, sin_p = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    left = np.array([[cos_y, 0, -sin_y], [0, 1, 0], [sin_y, 0, cos_y]])
    return left @ np.array([[1, 0, 0], [0, cos_p, sin_p], [0, -sin_p, cos_p]])


def roll_of(pose: np.ndarray) -> float | None:
    """Return a camera's roll from its pose in a frame whose z is up, unless it looks along z.

    At +π/2 the top of the image is to the right of someone who looks the same way.
    """
    right, down = pose[2, :2]
    return math.atan2(-right, -down) if math.hypot(right, down) > _STEEP else None


def quarter_turned(image: np.ndarray, roll: float) -> np.ndarray:
    """Undo the quarter turn that is nearest to a camera's roll, which loses no pixel."""
    turns = round(roll / (math.pi / 2)) % 4
    return cv2.rotate(image, _CLOCKWISE[turns]) if turns else image


def quaternion(rotation: np.ndarray) -> list[float]:
    """Return a rotation matrix as x, y, z, w."""
    axis = cv2.Rodrigues(rotation)[0].ravel()
    half = math.hypot(*axis) / 2
    return [*(axis * np.sinc(half / math.pi) / 2).tolist(), math.cos(half)]
