"""The limits of position and speed on random chains, with the limiter alone and in the loop."""

from dataclasses import replace

import numpy as np
import pytest
from head_rig import TICK, watched
from robots import DescribedRig, bearings, random_robot

from saliency_ros.head.joints import Reading
from saliency_ros.head.limiter import Limiter
from saliency_ros.head.limits import Limits
from saliency_ros.head.trajectory import EasedGoal, Move, Setpoint, Trajectory, cubic

DURATIONS = [0, 0.02, 0.02, 5, -5, np.nan]


def at_rest(position):
    zero = np.zeros_like(position)
    claims = [np.array([each]) for each in position]
    return Reading("", claims, 0.0, position, velocity=zero, drift=zero, scatter=zero, at_rest=True)


def wild_command(random, here):
    size = 10 ** random.uniform(-3, 1)
    places = here + size * random.randn(random.randint(1, 4), len(here)).cumsum(0)
    if random.rand() < 0.03:
        places[-1, 0] = random.choice([np.nan, np.inf])
    kind = random.choice([Trajectory, Move, Setpoint, EasedGoal])
    if kind is not Trajectory:
        return kind(places[-1], 1 if kind is EasedGoal else random.choice(DURATIONS))
    velocities = size * random.randn(*places.shape)
    velocities[-1] *= random.rand() < 0.1
    return Trajectory(random.uniform(-0.05, 1, len(places)).cumsum(), places, velocities)


def test_whatever_the_limiter_is_handed_what_it_returns_is_safe():
    random, passed = np.random.RandomState(0), []
    for _ in range(1500):
        count = random.randint(1, 6)
        upper, speeds = random.uniform(0.1, 1.5, (2, count))
        limits = Limits(-upper, upper, speeds, max_speed=random.uniform(0.1, 2))
        here = random.uniform(-upper, upper)
        command = Limiter(limits, 0.1).admit(0, wild_command(random, here), at_rest(here))
        if command is None:
            continue
        passed.append(type(command))
        positions = np.vstack([here, command.positions])
        seconds = np.diff(command.times, prepend=0)[:, None]
        if command.velocities is None:
            way = np.diff(positions, axis=0) * (1.875 if isinstance(command, EasedGoal) else 1)
            velocities = way / np.maximum(seconds, 1e-9)
        else:
            rates = np.vstack([0 * here, command.velocities])
            ends = positions[:-1], rates[:-1], positions[1:], rates[1:]
            positions, velocities = cubic(*ends, seconds, np.linspace(0, 1, 50)[:, None, None])
        assert (np.abs(positions) <= upper + 2e-3).all()
        assert (np.abs(velocities) <= speeds * 1.001).all()
        assert np.linalg.norm(velocities, axis=-1).max() <= limits.max_speed * 1.001
    assert min(passed.count(kind) for kind in (Trajectory, Move, Setpoint, EasedGoal)) > 50


def test_a_stream_cannot_gain_speed_by_sending_more_often():
    limiter = Limiter(Limits(-np.ones(1), np.ones(1), np.ones(1), max_speed=1), 0.1)
    here = np.zeros(1)
    for tick in range(101):
        here = limiter.admit(tick / 1000, Setpoint(np.ones(1), 0.02), at_rest(here)).goal
    assert here == pytest.approx(0.02 + 0.1)


def throw_a_fault(rig, random):
    count, start = len(rig.names), rig.time
    place = random.uniform((-2, -1), (2, 1))
    sway, hertz = random.uniform(0, 0.1, 2) * random.randint(2), random.uniform(0.2, 3)
    match random.randint(10):
        case 0:
            rig.report(rig.neck.joints + random.choice([0.04, -0.5, 3, np.nan], count))
        case 1:
            rig.stray = random.choice([1, 5, 10]), random.uniform(-1, 1, count)
        case 2:
            rig.deaf = True
        case 3 | 4:
            rig.neck.limp = random.rand(count) < 0.7
            rig.hand = -random.uniform(0, 0.6, count) * np.sign(rig.neck.joints)
        case 5:
            rig.set(enabled=False)
        case _:
            rig.target = lambda time: place + sway * np.sin(2 * np.pi * hertz * (time - start))


def reset_controller(neck):
    servo, neck.servo = neck.servo, replace(neck.servo, loss=0)
    neck.command(Setpoint(neck.joints, 0))
    neck.servo = servo


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(9))
def test_no_limit_is_passed_on_random_chains_under_random_faults(seed):
    random = np.random.RandomState(seed)
    text, joints = random_robot(random)
    command = ("joint_trajectory", "position_array", "follow_joint_trajectory")[seed % 3]
    rig = DescribedRig(
        text,
        joints[random.randint(2) if len(joints) > 2 else 0 :],
        (0.5, 0.2),
        {"command": command, "command_joints": joints, "max_speed": random.choice([0.7, 1.5, 3])},
        lag=random.choice([0.03, 0.1, 0.2]),
        loss=random.choice([0, 0.2]),
        seed=seed,
    )
    rig.latency, rig.noise = random.randint(4), 0.001
    watched(rig).run(0.3)
    unheard = False
    for _ in range(16):
        throw_a_fault(rig, random)
        rig.modes.clear()
        rig.run(random.uniform(0.1, 0.6))
        unheard = rig.neck.limp.any() and (unheard or rig.deaf or rig.modes != {"following"})
        rig.stray, rig.deaf, rig.hand = None, False, 0
        if random.rand() < 0.6:
            if unheard:  # The controller has kept a command that the node could not replace.
                reset_controller(rig.neck)
            rig.neck.limp = np.zeros(len(joints), bool)
            rig.set(enabled=True)
    path, limits = np.array(rig.path), rig.gaze.controller.limits
    assert limits.excess(path).max() < 2e-3
    assert np.abs([bearings(rig.pose(joints=each))[0] for each in path[::20]]).max() < 1.8
    assert np.abs(np.diff(path, axis=0)).max() > 0.2 * TICK
    assert len(rig.commands) > 5
