"""Where a person's head points, in the frame's own axes."""

import math

import numpy as np

from saliency_ros.attention.targets import Person
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.people.direction import direction_at


def in_image(person: Person, roll: float) -> tuple[float, float, float] | None:
    """Return a unit vector along the frame's rows and columns and towards the camera, if known."""
    if math.isnan(person.head_yaw):
        return None
    right, down, towards = direction_at(person.head_yaw, person.head_pitch)
    cos = math.cos(roll)
    sin = math.sin(roll)
    return right * cos + down * sin, down * cos - right * sin, towards


def pointing_of(person: Person, roll: float) -> np.ndarray | None:
    """Return it in the optical frame. A head that faces the camera points back along its ray."""
    if (way := in_image(person, roll)) is None:
        return None
    right, down, towards = way
    return head_rotation(*yaw_pitch(person.ray)) @ (right, down, -towards)
