"""The real `ros2 launch` and `ros2 param`, in a built and sourced workspace."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from std_srvs.srv import SetBool

from saliency_ros.nodes import READY

ROS2 = shutil.which("ros2")


@contextmanager
def launched(tmp_path, file, *arguments, env=None):
    """Yield the process, and a function that returns all that it has printed."""
    log = tmp_path / "launch.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [ROS2, "launch", "--noninteractive", "saliency_ros", file, *arguments],
            stdout=output,
            stderr=output,
            env={**os.environ, "PYTHONUNBUFFERED": "1", **(env or {})},
        )
    try:
        yield process, log.read_text
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)
        print(log.read_text())


def pids(log, executable):
    return [int(pid) for pid in re.findall(rf"{executable}-\d+\]: process started .*\[(\d+)", log)]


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


@pytest.fixture
def replay(tmp_path):
    """Launch a replay whose `ros2 bag play` only notes its arguments, in `played`."""
    player = tmp_path / "ros2"
    note = f"json.dump(sys.argv[1:], open({str(tmp_path / 'played')!r}, 'w'))"
    player.write_text(f"#!{sys.executable}\nimport json, sys\n{note}\n")
    player.chmod(0o755)
    env = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    return lambda *more: launched(tmp_path, "replay.launch.py", f"bag:={tmp_path}", *more, env=env)


def test_replay_plays_only_the_nodes_inputs_once_it_is_ready_and_then_ends(replay, tmp_path):
    with replay("image:=/eye/image", "depth:=/eye/depth", "gaze:=true") as (process, log):
        assert process.wait(600) == 0
    assert log().index(READY) < log().index("[ros2-")
    assert not pids(log(), "gaze_node")
    played = json.loads((tmp_path / "played").read_text())
    assert played[:3] == ["bag", "play", str(tmp_path)]
    assert set(played[played.index("--topics") + 1 :]) == {
        *(f"/eye/{name}" for name in ("image", "image/compressed", "image/zstd", "camera_info")),
        *("/eye/depth", "/eye/depth/compressedDepth", "/tf", "/tf_static"),
        *(f"/saliency/{name}" for name in ("bias", "look_at", "detections")),
    }


def test_replay_fails_when_the_node_exits_at_start(replay, tmp_path):
    with replay("image:=/eye/image", "method:=nonsense", "loop:=true") as (process, log):
        assert process.wait(120) != 0
    assert "cannot start: method" in log()
    assert not (tmp_path / "played").exists()
