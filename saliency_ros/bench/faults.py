"""The soak and fault runs. Each yields what it measured, and whether that is acceptable."""

import random
import signal
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

from saliency_ros.base.resize import resized
from saliency_ros.bench.findings import Finding, answers
from saliency_ros.bench.footage import Frames
from saliency_ros.bench.memory import cpu_seconds, megabytes
from saliency_ros.bench.parameter_calls import Change, ParameterCalls, random_change
from saliency_ros.bench.player import Playback, Player, looped, messages_of
from saliency_ros.bench.probe import NodeProcess, Probe
from saliency_ros.bench.robot import FIXED_FRAME, TF_RATE, Robot
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.nodes.ros.messages import point_message
from saliency_ros.parameters.definitions import definitions
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.parameters.methods import LIVE_METHODS
from saliency_ros.parameters.settings import Settings
from saliency_ros.simulation import example_robot

_WITH_TF = ("-p", f"fixed_frame:='{FIXED_FRAME}'")


def steady(probe: Probe, frames: Frames, minutes: float) -> Iterator[Finding]:
    """Stream with all inputs, LGOH and the overlay, and compare the second tenth with the last."""
    node, player = _started(probe, "-p", "lgoh.enabled:=true", *_WITH_TF)
    for topic in ("saliency/lgoh/map", "saliency/overlay"):
        probe.listen(Image, topic, lambda _: None)
    messages, parts, memory = messages_of(frames), [], []
    with Robot(probe) as robot:
        player.accompany = robot.accompany
        probe.wait(1.5)
        kernels = probe.status["saliency"]["compiled_kernels"]
        for _ in range(10):
            parts.append(player.play(looped(messages, minutes * 6)))
            memory.append(megabytes(node.process.pid))
    whole = Playback.joined(parts)
    early, late, status = parts[1].latency(), parts[-1].latency(), probe.status["saliency"]
    yield answers(f"{whole.sent} frames at 30 Hz, {status['lgoh']} LGOH maps", whole, 0.99)
    for count in ("with_depth", "with_pose")[: 1 + bool(FIXED_FRAME)]:
        share = int(status[count]) / max(int(status["processed"]), 1)
        yield Finding(f"frames at 30 Hz {count.replace('_', ' ')}", f"{share:.1%}", share > 0.98)
    flat, figure = memory[-1] < 1.03 * memory[1], f"{memory[1]:.0f} MB, {memory[-1]:.0f} MB"
    yield Finding("memory, early and late", figure, flat)
    figure = f"{early:.1f} ms, {late:.1f} ms"
    yield Finding("median latency, early and late", figure, late < early + 2)
    compiled = int(status["compiled_kernels"]) - int(kernels)
    yield Finding("kernels compiled after start", str(compiled), compiled == 0)


def flood(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Send more than the node can do."""
    _, player = _started(probe)
    large = messages_of([resized(frame, (2160, 3840)) for frame in frames[:4]])
    for what, messages, rate in (("200 Hz", messages_of(frames), 200), ("4K at 15 Hz", large, 15)):
        calls = ParameterCalls(probe, lambda: Change("fixation.distance", 1.0))
        yield answers(what, player.play(calls.during(looped(messages, 10, rate)), rate), 0.05, 1000)
        yield calls.finding(f"parameter calls under {what}")


def restart(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Let the camera die, and come back as another."""
    _, player = _started(probe)
    player.play(looped(messages_of(frames), 2))
    grey = [cv2.cvtColor(resized(frame, (600, 800)), cv2.COLOR_BGR2GRAY) for frame in frames]
    for what, others, reliable in (
        ("best effort, mono8, 800×600", grey, False),
        ("reliable, bgr8", frames, True),
    ):
        player.close()
        probe.wait(4)
        cause = probe.status["saliency"]["message"].partition(" on ")[0]
        yield Finding("status without a camera", cause, cause == "no publisher")
        player = Player(probe, reliable)
        player.connect()
        yield answers(f"back as {what}", player.play(looped(messages_of(others), 4)), 0.95)


def inputs(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Let depth and tf stop and return, flood tf, and send requests that cannot be followed."""
    node, player = _started(probe, *_WITH_TF)
    messages, requests = messages_of(frames), probe.publisher(PointStamped, "saliency/look_at")

    def shows(what: str, words: str, seconds: float = 3) -> Iterator[Finding]:
        yield answers(what, player.play(looped(messages, seconds)), 0.95)
        status = probe.status["saliency"]["message"]
        yield Finding(f"status {what}", status, words in status)

    with Robot(probe) as robot:
        player.accompany = robot.accompany
        player.play(looped(messages, 2))
        robot.sends_depth = False
        yield from shows("without depth", "depth is")
        robot.sends_depth = True
        if FIXED_FRAME:
            robot.tf_rate = 0
            yield from shows("without tf", "s late")
            robot.tf_rate, began = 10 * TF_RATE, (cpu_seconds(node.process.pid), time.monotonic())
            yield answers("with tf ten times as fast", player.play(looped(messages, 10)), 0.95)
            cores = (cpu_seconds(node.process.pid) - began[0]) / (time.monotonic() - began[1])
            yield Finding("the whole node's CPU meanwhile", f"{cores:.0%} of a core", cores < 0.6)
            robot.tf_rate = TF_RATE
        else:
            print("`inputs` leaves out tf: it needs tf2_msgs", file=sys.stderr)
        requests.publish(point_message((0, 0, 1), Header(frame_id="nowhere")))
        yield from shows("after a request in an unknown frame", "'nowhere'", 2)
        requests.publish(point_message((np.nan, 0, 1), Header()))
        yield from shows("after a request that is not finite", "finite", 2)
        yield from shows("with all back", "OK", 5)


def stall(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Freeze the process of a reliable subscriber to the overlay."""
    _, player = _started(probe)
    remaps = ["-r", "__node:=stalled", "-r", "image:=saliency/overlay"]
    remaps += ["-r", "saliency/fixation_pixel:=unused"]
    subscriber, messages = probe.start("echo", *remaps).process, messages_of(frames)
    player.play(looped(messages, 2))
    subscriber.send_signal(signal.SIGSTOP)
    try:
        playback = player.play(looped(messages, 30))
    finally:
        subscriber.send_signal(signal.SIGCONT)
    yield answers("with a frozen subscriber", playback, 0.98)


def parameters(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Set random values during a stream, half of them invalid."""
    _, player = _started(probe)
    probe.listen(Image, "saliency/lgoh/map", lambda _: None)
    rng, messages = random.Random(0), messages_of(frames)
    known = dict(definitions(Settings))
    del known["image_transport"]  # no camera is on the other one
    known["method"] = replace(known["method"], choices=LIVE_METHODS)
    calls = ParameterCalls(probe, lambda: random_change(known, rng))
    player.play(calls.during(looped(messages, 30)))
    yield calls.finding("random parameter calls")
    probe.set_parameters({name: item.default for name, item in known.items()})
    probe.wait(2)
    yield answers("back at the defaults", player.play(looped(messages, 4)), 0.98)
    failures = probe.status["saliency"]["failures"]
    yield Finding("worker failures", failures, failures == "0")


def worker(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Break an OpenCV function that only the overlay calls, which stands in for any bug."""
    fault = "import cv2, runpy, sys, saliency_ros.results.overlay; del cv2.applyColorMap; "
    fault += "sys.argv = sys.argv[3:]; runpy.run_module(sys.argv[0], run_name='__main__')"
    node, player = probe.start("saliency", prefix=(sys.executable, "-c", fault)), Player(probe)
    probe.listen(Image, "saliency/overlay", lambda _: None)
    player.connect()
    playback = player.play(looped(messages_of(frames), 3))
    status = probe.status["saliency"]
    shown = status["level"] == "2" and "applyColorMap" in status["message"]
    yield Finding("status and log", status["message"], shown and "Traceback" in node.log)
    yield answers("fixations meanwhile", playback, 0.95)


def head(probe: Probe, _: Frames) -> Iterator[Finding]:
    """Kill and restart both nodes while they move a torso and neck, known from a description."""
    joints: list[JointState] = []
    commands: list[JointTrajectory] = []
    probe.listen(JointState, "joint_states", joints.append)
    probe.listen(JointTrajectory, "joint_trajectory", commands.append)
    # The simulated joints are fast, so that only the gaze node limits the speed.
    probe.spawn("sim_head", "-p", "description:=example", "-p", "max_speed:=20")
    arguments = {"saliency": (), "gaze": ("-p", f"joints:={example_robot.JOINTS}")}
    nodes = {name: probe.start(name, *arguments[name]) for name in arguments}
    for name in ("saliency", "gaze", "saliency", "gaze"):
        for _phase in range(2):
            commands.clear()
            probe.until(lambda: commands, 30, "a command")
            probe.wait(0.1)
        nodes[name].process.kill()
        nodes[name] = probe.start(name, *arguments[name])
        probe.wait(4)
    times = np.array([nanoseconds(message) for message in joints[::9]]) / 1e9
    positions = np.array([message.position for message in joints[::9]])
    fastest = (np.linalg.norm(np.diff(positions, axis=0), axis=1) / np.diff(times)).max()
    allowed = GazeSettings().max_speed
    figure = f"{fastest:.2f} rad/s of {allowed} allowed"
    yield Finding("head's top speed over 4 restarts", figure, fastest <= 1.05 * allowed)
    ranges = np.ptp(positions, axis=0)
    figure = ", ".join(map("{} {:.2f} rad".format, joints[0].name, ranges))
    yield Finding("each described joint's range", figure, bool(ranges.min() > 0.02))


def _started(probe: Probe, *arguments: str) -> tuple[NodeProcess, Player]:
    node, player = probe.start("saliency", *arguments), Player(probe)
    player.connect()
    return node, player
