"""Stretch, whose driver takes few goals, and reads its servos only 15 times a second."""

import numpy as np
import pytest
from contract import watched
from head_rig import TICK, Rig

from saliency_ros.head.trajectory import Trajectory
from saliency_ros.simulation.drivers import StretchDriver

STATUS = 7  # ticks between two readings of the servos


class Stretch(Rig):
    """Old readings get new stamps, and a goal lands off by what the head has moved since."""

    def __init__(self, target, start=(0, 0), **more):
        settings = {"command": "stretch", "max_speed": 1.0, **more}
        super().__init__(target, settings, start, StretchDriver, lag=0.04)
        self.joint_period = 3
        deliver = self.neck.command
        self.neck.command = lambda goal: deliver(
            Trajectory(
                goal.times, goal.positions + self.neck.joints - self._status(), goal.velocities
            )
        )

    def report(self, positions):
        super().report(self._status(ago=2))

    def _status(self, ago=0):
        return self.path[max(self.ticks - ago - 1, 0) // STATUS * STATUS]


@pytest.mark.parametrize("pan", [0.03, 0.2, -0.9])
def test_small_and_large_moves_run_as_single_points_that_come_slowly(pan):
    rig = watched(Stretch((pan, -pan / 4)))
    path = rig.run(4.5)
    assert np.abs(path[-50:] - rig.target).max() < 0.01
    assert np.abs(path[10:] - path[:-10]).max() <= 1.0 * 10 * TICK
    assert np.diff([time for time, _ in rig.commands]).min() > 0.22
    assert {len(goal.times) for _, goal in rig.commands} == {1}
    assert min(goal.velocities.min() for _, goal in rig.commands) > 0
    assert rig.modes <= {"blind", "following"} and not rig.gaze.blocked


def test_a_held_joint_without_limits_stays_where_it_is():
    rig = Stretch((0.3, 0), (0, 0, 0.2), command_joints="head_pan_joint head_tilt_joint roll")
    assert rig.run(3)[-1] == pytest.approx((0.3, 0, 0.2), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("speed", [0.1, 0.3])
def test_it_pursues(speed):
    rig = Stretch(lambda time: (0.8 - speed * time, 0), (0.8, 0))
    errors = rig.run(5.5)[:, 0] - (0.8 - speed * TICK * np.arange(1, 551))
    assert np.abs(errors[250:]).max() < np.radians(5)
    assert rig.modes <= {"blind", "following"} and not rig.gaze.blocked


@pytest.mark.slow
def test_its_rough_joint_states_are_not_taken_for_a_delay_of_the_frames():
    rig = Stretch(lambda time: (0.5 - 1.4 * (int(time / 4) % 2), 0))
    rig.frame_delay = 2
    for _ in range(4):
        assert rig.run(3.99)[-1] == pytest.approx(rig.target(rig.time - 0.1), abs=0.03)
        assert abs(rig.gaze.stamp_delay) < 0.05


def test_a_stop_never_names_exactly_the_reported_position():
    rig = Stretch((0.9, 0))
    rig.run(0.6)
    rig.neck.hand[:] = 0
    rig.run(1.5)
    assert rig.gaze.blocked == ("head_pan_joint",)
    assert 2e-5 < abs(rig.commands[-1][1].goal[0] - rig.neck.joints[0]) < 0.001


def test_it_sends_nothing_while_another_goal_runs_and_then_goes_on():
    rig = Stretch((0.9, 0))
    rig.run(0.8)
    rig.taken = True
    sent = len(rig.commands)
    rig.run(2)
    assert len(rig.commands) == sent
    assert "another node's goal" in rig.gaze.status and rig.gaze.reach() is None
    rig.taken = False
    assert rig.run(4)[-1] == pytest.approx((0.9, 0), abs=0.01)
    assert not rig.gaze.blocked
