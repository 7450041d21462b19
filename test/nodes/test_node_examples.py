"""The manual's example nodes, run as they are printed, against the real node."""

import math
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from geometry_msgs.msg import Point, PoseStamped
from node_rig import VGA, Rig
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool, Float32MultiArray, Int32, String

from saliency_ros.bench.companions import TFMessage, tf_message
from saliency_ros.bench.crowd import figures, lobby_with
from saliency_ros.simulation.figures import Actor

PAGE = Path(__file__).parents[2] / "docs/attention.md"
OPTICAL = (0, 0, 0, -0.5, 0.5, -0.5, 0.5)


@contextmanager
def example(name, probe, folder):
    blocks = re.findall(r"```py\n(.*?)```", PAGE.read_text("utf-8"), re.S)
    (code,) = (block for block in blocks if f"class {name}(" in block)
    script = folder / "example.py"
    script.write_text(code)
    command = [sys.executable, script, "--ros-args", "-r", f"__ns:={probe.namespace}"]
    with subprocess.Popen(command) as process:
        try:
            yield
            assert process.poll() is None
        finally:
            process.terminate()


def test_the_host_greets_a_visitor_and_says_goodbye(probe, tmp_path):
    pytest.importorskip("skimage")
    said = []
    probe.listen(String, "say", lambda message: said.append(message.data))
    visited = lobby_with([Actor.standing("visitor", figures()[0], 10, 1.2)], VGA.shape[:2])
    empty = lobby_with([], VGA.shape[:2])

    def watch(lobby, done):
        def played():
            rig.answer(lobby.shot(rig.stamp / 1e9).bgr, rig.stamp + 10**8, "targets")
            return done()

        probe.until(played, 60)

    with example("Host", probe, tmp_path):
        rig = Rig(probe)
        watch(empty, lambda: probe.node.count_subscribers(f"{probe.namespace}/saliency/events"))
        watch(visited, lambda: said)
        assert said == ["Hello!"]
        watch(empty, lambda: len(said) > 1)
    assert said == ["Hello!", "Goodbye."]


@pytest.mark.skipif(not TFMessage, reason="needs tf2_msgs")
def test_the_voice_relay_turns_attention_to_a_voice(probe, tmp_path):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    static = probe.node.create_publisher(TFMessage, "tf_static", latched)
    static.publish(tf_message([("microphones", "eye", 0, OPTICAL)]))
    speech = probe.publisher(Bool, "is_speeching")
    direction = probe.publisher(Int32, "sound_direction")
    reach = probe.publisher(Float32MultiArray, "saliency/reach")

    def looks_to_the_voice():
        reach.publish(Float32MultiArray(data=[1.5, 1.5, 0.5, 0.5]))
        speech.publish(Bool(data=True))
        direction.publish(Int32(data=60))
        probe.wait(0.03)
        point = rig.answer(VGA, topic="fixation").point
        return math.degrees(math.atan2(-point.x, point.z)) == pytest.approx(60, abs=1)

    with example("VoiceRelay", probe, tmp_path):
        rig = Rig(probe, "-r", f"/tf_static:={probe.namespace}/tf_static")
        probe.until(looks_to_the_voice)


def test_the_path_watcher_keeps_the_way_ahead_in_view_and_the_reason_is_latched(probe, tmp_path):
    nav_msgs = pytest.importorskip("nav_msgs.msg")
    path = nav_msgs.Path(poses=[PoseStamped() for _ in range(30)])
    for index, pose in enumerate(path.poses):
        pose.pose.position = Point(x=index / 10, z=2.0)
    plans = probe.publisher(nav_msgs.Path, "local_plan")

    def looks_ahead():
        plans.publish(path)
        probe.wait(0.03)
        point = rig.answer(VGA, topic="fixation").point
        return point.x / point.z == pytest.approx(0.75, abs=0.01)

    with example("PathWatcher", probe, tmp_path):
        rig = Rig(probe)
        probe.until(looks_ahead)
    reasons = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    probe.node.create_subscription(String, "saliency/reason", reasons.append, latched)
    probe.until(lambda: reasons)
    assert re.fullmatch(r"task \d+", reasons[-1].data)
