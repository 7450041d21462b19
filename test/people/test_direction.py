import math

import numpy as np
import pytest

from saliency_ros.people.direction import UNKNOWN, angles_of, direction_at, facing_of


def test_yaw_is_to_the_left_and_pitch_is_down():
    assert direction_at(0, 0) == pytest.approx((0, 0, 1))
    assert direction_at(math.pi / 2, 0) == pytest.approx((-1, 0, 0))
    assert direction_at(0, math.pi / 2) == pytest.approx((0, 1, 0))


def test_angles_come_back_from_a_direction_of_any_length():
    for yaw, pitch, length in np.random.RandomState(0).uniform(
        (-3, -1.5, 0.1), (3, 1.5, 2), (50, 3)
    ):
        direction = length * np.array(direction_at(yaw, pitch))
        assert angles_of(direction) == pytest.approx((yaw, pitch))


def test_facing_falls_with_the_angle_to_the_camera():
    turns = [facing_of(direction_at(n * math.pi / 2, 0)) for n in range(3)]
    assert turns == pytest.approx([1, 0.25, 0])
    assert facing_of(direction_at(0.7, 0)) == pytest.approx(facing_of(direction_at(0, -0.7)))
    assert facing_of(UNKNOWN) == 0.5
