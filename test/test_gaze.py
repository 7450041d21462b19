import numpy as np
import pytest

from saliency_ros import InputError
from saliency_ros.geometry.rotations import head_rotation
from saliency_ros.head.gaze import Gaze
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.gaze_settings import GazeSettings

DEFAULTS = GazeSettings()
NAMES = (DEFAULTS.pan.joint, DEFAULTS.tilt.joint)


def ray(yaw, pitch):
    return head_rotation(yaw, pitch)[:, 2]


def step(gaze, now, joints, point, settings=DEFAULTS):
    gaze.see_joints(now, NAMES, joints, settings)
    gaze.see_fixation(now, point)
    return gaze.step(now, settings)


def test_the_goal_centres_the_target_from_any_pose():
    seen = head_rotation(0.3, 0.4).T @ ray(-0.2, 0.1)
    move = step(Gaze(), 10, (0.3, 0.4), seen)
    assert move.goal == pytest.approx((-0.2, 0.1))
    assert move.duration == pytest.approx(np.hypot(0.5, 0.3) / DEFAULTS.max_speed)


def test_signs():
    up_is_positive = updated(DEFAULTS, {"tilt.sign": -1})
    below_and_left = (-0.1, 0.1, 1)
    assert (np.sign(step(Gaze(), 10, (0, 0), below_and_left).goal) == (1, 1)).all()
    assert step(Gaze(), 10, (0, 0.3), ray(0, 0.1), up_is_positive).goal == pytest.approx((0, 0.2))


def test_joints_are_taken_at_the_frames_stamp_also_when_they_come_late_and_apart():
    gaze = Gaze()
    gaze.see_joints(10.0, NAMES, (0, 0), DEFAULTS)
    gaze.see_fixation(10.1, ray(0.3, 0))
    assert gaze.step(10.15, DEFAULTS) is None
    gaze.see_joints(10.2, ("arm", NAMES[0]), (9, 0.2), DEFAULTS)
    gaze.see_joints(10.2, NAMES[1:], (0,), DEFAULTS)
    assert gaze.step(10.2, DEFAULTS).goal == pytest.approx((0.4, 0))


def test_a_running_move_is_not_restarted_but_a_lost_one_is_sent_again():
    gaze = Gaze()
    assert step(gaze, 9, (0, 0), ray(0.005, 0)) is None
    sent = [n for n in range(30) if step(gaze, 10 + n / 30, (0, 0), ray(0.4, 0))]
    assert sent in ([0, 23], [0, 24])


@pytest.mark.parametrize(
    ("joints_stamp", "joints", "stamp", "point", "cause"),
    [
        (10, (), 10, (1, 0, 1), "no position"),
        (9, (0, 0), 10, (1, 0, 1), "stale"),
        (10, (0, 0), 9, (1, 0, 1), "stale"),
        (10, (0, 0), 0, (1, 0, 1), "zero stamp"),
        (10, (0, 0), 11, (1, 0, 1), "stale"),
        (10, (0, 0), 9.8, (1, 0, 1), "older than the first"),
        (10, (np.nan, 0), 10, (1, 0, 1), "nan"),
        (10, (6.2, 0), 10, (0, 0, 1), "far outside"),
        (10, (0, 5), 10, (0, 0, 1), "in radians"),
        (10, (0, 0), 10, (np.inf, 0, 1), "no direction"),
        (10, (0, 0), 10, (0, 0, 0), "no direction"),
    ],
)
def test_it_holds_still_and_says_why(joints_stamp, joints, stamp, point, cause):
    gaze = Gaze()
    gaze.see_joints(joints_stamp, NAMES, joints, DEFAULTS)
    gaze.see_fixation(stamp, point)
    assert gaze.step(10, DEFAULTS) is None
    assert cause in gaze.status
    assert step(gaze, 12, (0, 0), ray(0.2, 0))


def test_halt_stops_a_running_move_and_sends_nothing_at_rest():
    gaze = Gaze()
    assert gaze.halt(10, DEFAULTS) is None
    step(gaze, 10, (0, 0), ray(0.9, 0))
    gaze.see_joints(10.1, NAMES, (0.15, 0), DEFAULTS)
    assert gaze.halt(10.1, DEFAULTS).goal == pytest.approx((0.15, 0))


def test_halt_stops_a_head_that_is_late_once():
    gaze = Gaze()
    step(gaze, 10, (0, 0), ray(0.9, 0))
    for n in range(1, 11):
        gaze.see_joints(10 + n / 10, NAMES, (0.03 * n, 0), DEFAULTS)
    assert gaze.halt(11, DEFAULTS).goal == pytest.approx((0.3, 0))
    assert gaze.halt(11, DEFAULTS) is None


def test_halt_without_joint_states_says_so_and_stops_when_they_return():
    gaze, slow = Gaze(), updated(DEFAULTS, {"max_speed": 0.1})
    step(gaze, 10, (0, 0), ray(0.9, 0), slow)
    assert gaze.halt(11, slow) is None
    assert "stale" in gaze.unstopped
    gaze.see_joints(12, NAMES, (0.2, 0), slow)
    assert gaze.halt(12, slow).goal == pytest.approx((0.2, 0))
    step(gaze, 13, (0.2, 0), ray(0.1, 0), slow)
    assert gaze.halt(20, slow) is None
    assert not gaze.unstopped


def test_a_head_that_stands_outside_its_limits_is_brought_back():
    gaze = Gaze()
    assert step(gaze, 10, (1.4, 0), ray(-0.9, 0)).goal == pytest.approx((0.5, 0))
    assert gaze.halt(10, DEFAULTS).goal == pytest.approx((1, 0))
    assert "outside its limits" in gaze.unstopped


@pytest.mark.parametrize("sign", [1, -1])
def test_servos_whose_centre_is_not_zero(sign):
    limits = {"pan.min": 2.1, "pan.max": 4.1, "tilt.min": 2.6, "tilt.max": 3.6, "tilt.sign": sign}
    gaze = Gaze()
    assert step(gaze, 10, (3.1, 3.1), (0, 0, 1), updated(DEFAULTS, limits)) is None
    assert "tilt.centre" in gaze.status
    servos = updated(DEFAULTS, {**limits, "pan.centre": 3.1, "tilt.centre": 3.1})
    seen = head_rotation(0.3, 0.4).T @ ray(-0.2, 0.1)
    move = step(Gaze(), 10, (3.4, 3.1 + sign * 0.4), seen, servos)
    assert move.goal == pytest.approx((2.9, 3.1 + sign * 0.1))
    assert servos.forward() == pytest.approx((3.1, 3.1))


@pytest.mark.parametrize(
    ("rate", "lag", "pan"),
    [(50, 0, 0.8), (50, 0.09, 0.8), (10, 0, 0.45), (30, 0, 0.15), (4, 0, 0.3)],
)
def test_a_second_publisher_of_zeros_does_not_shake_the_head(rate, lag, pan):
    events = [(10 + n / rate, lag, pan + 1e-5 * n) for n in range(3 * rate)]
    events += [(10.013 + n / 10, 0, 0.0) for n in range(30)]
    gaze, moves = Gaze(), []
    for now, late, position in sorted(events):
        gaze.see_joints(now - late, NAMES, (position, 0), DEFAULTS)
        if now > 10.4:
            gaze.see_fixation(now - 0.15, ray(0.1, 0))
            moves.append(gaze.step(now, DEFAULTS))
    assert not any(moves)
    assert "two publishers" in gaze.status


def test_one_wild_sample_is_not_acted_on_but_a_confirmed_one_is():
    gaze = Gaze()
    step(gaze, 10, (0.8, 0), ray(0, 0))
    assert step(gaze, 10.02, (0, 0), ray(0.1, 0)) is None
    assert step(gaze, 10.04, (0, 0), ray(0.1, 0)).goal == pytest.approx((0.1, 0))


def test_a_head_that_turns_round_between_slow_samples_is_believed():
    gaze = Gaze()
    for n in range(40):
        step(gaze, 10 + n / 5, (0.4 * np.sin(n * 1.3), 0), ray(0.1, 0))
        assert not gaze.status


def test_a_joint_state_out_of_order_does_not_erase_the_past():
    gaze = Gaze()
    for stamp, pan in ((10, 0), (10.1, 0.1), (10.2, 0.2), (10.198, 0.2)):
        gaze.see_joints(stamp, NAMES, (pan, 0), DEFAULTS)
    gaze.see_fixation(10.1, ray(0.3, 0))
    assert gaze.step(10.2, DEFAULTS).goal == pytest.approx((0.4, 0))


def test_a_head_that_does_not_follow_is_noticed_until_it_does():
    gaze = Gaze()
    for n in range(60):
        assert not gaze.unheeded or n > 40
        step(gaze, 10 + n / 30, (0, 0), ray(0.4, 0))
    assert gaze.unheeded
    step(gaze, 12, (0.04, 0), ray(0.36, 0))
    assert not gaze.unheeded


def test_an_unreachable_target_does_not_trap_the_head():
    gaze, joints, goals = Gaze(), np.zeros(2), []
    for n in range(150):
        if move := step(gaze, 10 + n / 30, joints, head_rotation(*joints).T @ ray(1.3, 0)):
            joints = move.goal
            goals.append(joints[0])
    assert goals == [DEFAULTS.pan.max, 0]
    assert step(gaze, 15, joints, ray(-0.3, 0)).goal == pytest.approx((-0.3, 0))


def test_contradictory_parameters_are_refused():
    for change, cause in (({"pan.min": 2}, "above"), ({"pan.joint": NAMES[1]}, "both")):
        with pytest.raises(InputError, match=cause):
            updated(DEFAULTS, change)
