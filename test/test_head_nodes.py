"""The gaze node and the simulated head, as real processes."""

from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from saliency_ros.nodes.ros.messages import point_message
from saliency_ros.simulation.scene import drawn_scene

TIAGO = str(Path(__file__).parents[1] / "config/gaze_tiago.yaml")


def test_gaze_commands_a_tiago_and_obeys_enable(probe):
    fixations, joints = (
        probe.publisher(PointStamped, "saliency/fixation"),
        probe.publisher(JointState, "joint_states"),
    )
    commands, names = [], ["head_1_joint", "head_2_joint"]
    probe.listen(JointTrajectory, "joint_trajectory", commands.append)
    node = probe.start("gaze", "--params-file", TIAGO, "-p", "timeout:=3", "-p", "max_speed:=0.05")
    probe.until(lambda: "gaze" in probe.status and joints.get_subscription_count())

    def look(point):
        header = probe.header()
        joints.publish(JointState(header=header, name=names, position=[0.0, 0.0]))
        fixations.publish(point_message(point, header))
        probe.wait(0.1)

    probe.until(lambda: look((-1, -9, 1)) or commands)
    (point,) = commands[0].points
    assert (commands[0].joint_names, commands[0].header.stamp.sec) == (names, 0)
    assert list(point.positions) == pytest.approx([np.pi / 4, 0.78])
    assert point.time_from_start.sec == int(np.hypot(np.pi / 4, 0.78) / 0.05)
    assert probe.call(SetBool, "gaze/enable", data=False).success
    probe.until(lambda: len(commands) == 2)
    assert list(commands[1].points[0].positions) == [0, 0]
    for _ in range(5):
        look((1, 0, 1))
    assert len(commands) == 2
    probe.call(SetBool, "gaze/enable", data=True)
    probe.until(lambda: look((1, 0, 1)) or len(commands) == 3)
    assert node.stop() == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("gaze_node: {ros__parameters: {pan.max: 0.3}}", "sets pan.max for /gaze_node"),
        ("/**: {ros__parameters: {pan.maxx: 0.3}}", "the nearest is 'pan.max'"),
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
    nodes = [probe.start("saliency"), probe.start("gaze"), probe.start("sim_head", "-p", "seed:=3")]
    probe.until(lambda: (nearest < wanted).all(), 60, "the head to visit all five")
    assert probe.status["saliency"]["rays_from"] == "CameraInfo"
    assert not probe.set_parameters({"scene": "no such photo.png"}, "sim_head").successful
    assert [node.stop() for node in nodes] == [0, 0, 0]
