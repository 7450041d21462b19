"""The real `ros2 launch` and `ros2 param`, in a built and sourced workspace."""

import os
import signal
import subprocess

import pytest
from launch_rig import ROS2, launched, pids
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from saliency_ros.nodes import READY


def values(probe, node, *names):
    """Ask through a new client, again if need be: the node's last life may still be listed."""
    client = probe.node.create_client(GetParameters, f"{node}/get_parameters")
    futures = []

    def answers():
        futures.append(client.call_async(GetParameters.Request(names=names)))
        probe.wait(0.5)
        return [future.result() for future in futures if future.done() and future.result().values]

    probe.until(answers, 120)
    return [parameter_value_to_python(value) for value in answers()[0].values]


def test_a_restart_keeps_every_live_value(probe, tmp_path):
    arguments = f"namespace:={probe.namespace}", "gaze:=true", "depth:=/d", "fixed_frame:=1"
    with launched(tmp_path, "saliency.launch.py", *arguments) as (_, log):
        probe.until(lambda: READY in log() and "gaze" in probe.status, 600)
        assert values(probe, "saliency", "fixed_frame") == ["1"]
        probe.until(lambda: probe.status.get("saliency", {}).get("depth_topic") == "/d", 60)
        assert probe.set_parameters({"max_side": 320, "use_sim_time": True}).successful
        assert probe.set_parameters({"pan.min": 1.5}, "gaze").successful
        probe.call(SetBool, "gaze/enable", data=False)
        os.kill(pids(log(), "saliency_node")[0], signal.SIGALRM)  # as the watchdog does
        os.kill(pids(log(), "gaze_node")[0], signal.SIGKILL)
        probe.until(lambda: log().count(READY) == 2 and len(pids(log(), "gaze_node")) == 2, 600)
        assert values(probe, "saliency", "max_side", "use_sim_time") == [320, True]
        assert values(probe, "gaze", "enabled", "pan.min") == [False, 1.5]


def test_ros2_param_loads_limits_that_lie_beyond_the_old_ones(probe, tmp_path):
    limits = "pan: {min: 1.5, max: 2.5, centre: 2}, enabled: true"
    (tmp_path / "head.yaml").write_text(f"/**: {{ros__parameters: {{{limits}}}}}")
    probe.start("gaze")
    probe.until(lambda: "gaze" in probe.status, 120)
    command = [ROS2, "param", "load", "--no-daemon", "--spin-time", "5", f"{probe.namespace}/gaze"]
    done = subprocess.run([*command, tmp_path / "head.yaml"], capture_output=True, text=True)
    assert done.stdout.count("successful") == 4, done.stdout + done.stderr
    assert values(probe, "gaze", "pan.min", "pan.max", "pan.centre") == [1.5, 2.5, 2]


@pytest.mark.parametrize("fixed_frame", ["odom", None])
def test_tf_can_be_remapped_and_with_it_other_cameras_hint_the_first(probe, tmp_path, fixed_frame):
    arguments = [f"namespace:={probe.namespace}", "image:=head/image,rear/image"]
    arguments += ["tf:=tf", "tf_static:=tf_static"]
    if fixed_frame:
        arguments.append(f"fixed_frame:={fixed_frame}")

    def count(role, topic):
        return getattr(probe.node, f"count_{role}")(f"{probe.namespace}/{topic}")

    with launched(tmp_path, "saliency.launch.py", *arguments) as (_, log):
        probe.until(lambda: log().count(READY) == 2 == count("subscribers", "tf_static"), 600)
        probe.wait(1)
        assert count("subscribers", "tf") == (2 if fixed_frame else 0)
        assert count("publishers", "head/saliency/hint") == (1 if fixed_frame else 0)
        assert count("publishers", "rear/saliency/hint") == 0


def test_joints_drive_a_described_head_but_only_with_gaze(probe, tmp_path):
    arguments = [f"namespace:={probe.namespace}", "joints:=neck_yaw,neck_pitch"]
    with launched(tmp_path, "saliency.launch.py", *arguments) as (process, log):
        assert process.wait(120) != 0
    assert "add gaze:=true" in log()
    commands = []
    probe.listen(JointTrajectory, "joint_trajectory", commands.append)
    probe.spawn("sim_head", "-p", "description:=example", "-p", "joints:=neck_yaw,neck_pitch")
    arguments += [
        "gaze:=true",
        "robot_description:=robot_description",
        "joint_states:=joint_states",
    ]
    with launched(tmp_path, "saliency.launch.py", *arguments):
        probe.until(lambda: commands, 600)
    assert commands[0].joint_names == ["neck_yaw", "neck_pitch"]
