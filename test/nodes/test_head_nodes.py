"""The gaze node and the simulated head, as real processes."""

import signal
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from saliency_ros.nodes.ros.head_commands import read_trajectory
from saliency_ros.nodes.ros.messages import point_message
from saliency_ros.simulation.scene import drawn_scene

CONFIG = Path(__file__).parents[2] / "config"
TIAGO = ["head_1_joint", "head_2_joint"]


class Robot:
    """The gaze node with a preset, on a head that never moves."""

    def __init__(self, probe, preset, kind, joints, *arguments):
        self.probe, self.joints, self.commands = probe, joints, []
        self._fixations = probe.publisher(PointStamped, "saliency/fixation")
        self._states = probe.publisher(JointState, "joint_states")
        probe.listen(kind, "joint_trajectory", self.commands.append)
        files = ("--params-file", str(CONFIG / f"gaze_{preset}.yaml"))
        self.node = probe.start(
            "gaze", *files, "-p", "timeout:=5", "-p", "patience:=999", *arguments
        )

    def look(self, point, until):
        def send():
            header = self.probe.header()
            state = JointState(header=header, name=[*self.joints], position=[*self.joints.values()])
            self._states.publish(state)
            self._fixations.publish(point_message(point, header))
            self.probe.wait(0.05)
            return until()

        self.probe.until(send, 60)

    def stops(self):
        return [list(c.points[0].positions) for c in self.commands if not c.points[0].velocities]

    def says(self, text):
        return text in self.probe.status.get("gaze", {}).get("message", "")


def slow_tiago(probe):
    joints = dict.fromkeys(TIAGO, 0.0)
    robot = Robot(probe, "tiago", JointTrajectory, joints, "-p", "max_speed:=0.02")
    robot.look((-1, -9, 1), lambda: robot.commands)
    return robot


def test_gaze_commands_a_tiago_and_obeys_enable(probe):
    robot = slow_tiago(probe)
    move = robot.commands[0]
    assert (move.joint_names, move.header.stamp.sec) == (TIAGO, 0)
    assert read_trajectory(move, TIAGO).goal == pytest.approx([np.pi / 4, 0.71])
    assert 0.018 < np.hypot(*read_trajectory(move, TIAGO).velocities.T).max() <= 0.02
    assert probe.call(SetBool, "gaze/enable", data=False).success
    robot.look((1, 0, 1), lambda: len(robot.stops()) == 3)
    assert np.abs(robot.stops()).max() < 0.01
    assert not robot.commands[-1].points[0].velocities
    probe.call(SetBool, "gaze/enable", data=True)
    robot.look((1, 0, 1), lambda: robot.commands[-1].points[0].velocities)
    assert robot.node.stop() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_move_stops_the_head(probe, number):
    robot = slow_tiago(probe)
    robot.node.process.send_signal(number)
    robot.look((-1, -9, 1), lambda: robot.stops() and robot.node.process.poll() is not None)
    assert robot.stops()[-1] == pytest.approx([0, 0], abs=0.01)
    assert robot.node.process.returncode == 0


def test_reachy_gets_an_array_that_leaves_its_roll_alone(probe):
    joints = {"neck_yaw": 0.0, "neck_roll": 0.05, "neck_pitch": 0.0}
    robot = Robot(probe, "reachy2", Float64MultiArray, joints)
    robot.look((-0.3, -0.1, 1), lambda: robot.commands and robot.commands[-1].data[2] > 0.03)
    rolls, pitches, _ = np.transpose([command.data for command in robot.commands])
    assert set(rolls) == {0.05}
    assert pitches[-1] < 0


def test_the_released_op3_file_gets_the_goal_itself_on_the_modules_topic(probe):
    topic = "robotis/head_control/set_joint_states"
    released = str(CONFIG.parent / "test/format_2/gaze_op3.yaml")
    arguments = ("--params-file", released, "-r", f"joint_trajectory:={topic}")
    robot = Robot(probe, "op3", JointState, {"head_pan": 0.0, "head_tilt": 0.0}, *arguments)
    probe.listen(JointState, topic, robot.commands.append)
    robot.look((-0.2, 0, 1), lambda: robot.commands)
    assert robot.commands[0].position == pytest.approx([np.arctan(0.2), 0], abs=1e-3)


def test_op3_gets_joint_states_and_the_kind_of_command_can_change(probe):
    robot = Robot(probe, "op3", JointState, {"head_pan": 0.0, "head_tilt": 0.0})
    robot.look((-0.3, -0.3, 1), lambda: robot.commands and min(robot.commands[-1].position) > 0.03)
    assert robot.commands[-1].name == ["head_pan", "head_tilt"]
    assert probe.set_parameters({"command": "position_array"}, "gaze").successful
    robot.look((0, 0, 1), lambda: robot.says("takes a position_array command"))


def test_values_load_one_by_one_in_any_order_but_not_in_a_contradictory_set(probe):
    robot = Robot(probe, "tiago", JointTrajectory, dict.fromkeys(TIAGO, 0.0))
    probe.until(lambda: robot.says("no position for 'head_1_joint'; no fixation yet"), 60)
    assert not probe.set_parameters({"pan.min": 1.5, "pan.max": 1.4}, "gaze").successful
    assert probe.set_parameters({"pan.min": 1.5}, "gaze").successful
    robot.look((1, 0, 1), lambda: robot.says("pan.min (1.5) is above pan.max"))
    assert not robot.commands
    assert probe.set_parameters({"pan.max": 2.5}, "gaze").successful
    robot.look((1, 0, 1), lambda: robot.commands)
    pans = read_trajectory(robot.commands[0], TIAGO).positions[:, 0]
    assert pans[-1] == 1.5 and (np.diff(pans) >= 0).all()


def test_the_later_parameter_file_wins(probe, tmp_path):
    first, second = tmp_path / "first.yaml", tmp_path / "second.yaml"
    own = f"{probe.namespace}/gaze: {{ros__parameters: {{pan.max: 0.9, tilt.max: 0.2}}}}"
    first.write_text("/**: {ros__parameters: {max_speed: 1.0}}\n" + own)
    second.write_text("/**: {ros__parameters: {pan.max: 0.3}}")
    probe.start("gaze", "--params-file", str(first), "--params-file", str(second))
    answer = probe.call(GetParameters, "gaze/get_parameters", names=["pan.max", "tilt.max"])
    assert [value.double_value for value in answer.values] == [0.3, 0.2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("gaze_node: {ros__parameters: {pan.max: 0.3}}", "sets pan.max for /gaze_node"),
        ("/**: {ros__parameters: {pan.maxx: 0.3}}", "the nearest is 'pan.max'"),
        ("/**: {ros__parameters: {pan.min: 1.5}}", "pan.min (1.5) is above pan.max"),
        ("/**: {ros_parameters: {pan.max: 0.3}}", "not under a node's name and `ros__parameters`"),
    ],
)
def test_gaze_does_not_start_without_a_limit_that_was_meant(probe, tmp_path, content, cause):
    (tmp_path / "head.yaml").write_text(content)
    node = probe.spawn("gaze", "--params-file", str(tmp_path / "head.yaml"))
    assert node.process.wait(60) == 2
    assert cause in node.log.splitlines()[-1]


def test_gaze_starts_disabled_from_a_shared_file(probe, tmp_path):
    (tmp_path / "all.yaml").write_text("/**: {ros__parameters: {enabled: false, max_side: 320}}")
    node = probe.start("gaze", "--params-file", str(tmp_path / "all.yaml"))
    probe.until(lambda: node.ready() or "gaze" in probe.status)
    assert probe.status["gaze"]["enabled"] == "False"
    assert "max_side" not in node.log


def test_the_loop_closes_through_the_real_nodes(probe):
    things, nearest = drawn_scene(3).things, np.full(5, np.inf)
    # The mover stays within 7° of where it starts.
    wanted = np.array([1 if thing.starts == np.inf else 7.5 for thing in things])

    def on_joints(message):
        errors = [np.hypot(*(np.degrees(message.position) - thing.place(0))) for thing in things]
        np.minimum(nearest, errors, out=nearest)

    probe.listen(JointState, "joint_states", on_joints)
    touring = probe.start("saliency", "-p", "search.period:=0")  # or it would search for people
    nodes = [touring, probe.start("gaze"), probe.start("sim_head", "-p", "seed:=3")]
    probe.until(lambda: (nearest < wanted).all(), 60, "the head to visit all five")
    assert probe.status["saliency"]["rays_from"] == "CameraInfo"
    assert not probe.set_parameters({"scene": "no such photo.png"}, "sim_head").successful
    assert [node.stop() for node in nodes] == [0, 0, 0]
