"""The soak and fault runs. Each yields what it measured, and whether that is acceptable."""

import random
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from sensor_msgs.msg import Image, JointState
from trajectory_msgs.msg import JointTrajectory

from saliency_ros.attention.gaze_settings import GazeSettings
from saliency_ros.evaluation.live import RATE, looped, messages_of
from saliency_ros.evaluation.memory import megabytes
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.maps.resize import resized
from saliency_ros.nodes.player import Playback, Player
from saliency_ros.nodes.probe import NodeProcess, Probe
from saliency_ros.parameters import definitions
from saliency_ros.settings import Settings

Frames = list[np.ndarray]


class Finding(NamedTuple):
    """One line of the report."""

    what: str
    figure: str
    passed: bool


def answers(what: str, playback: Playback, share: float, p99: float = 100) -> Finding:
    """Judge a playback by the share of frames answered and its 99th percentile in milliseconds."""
    median, worst = playback.latency(), playback.latency(99)
    figure = f"{playback.answered:.1%}, median {median:.1f} ms, p99 {worst:.1f} ms"
    return Finding(what, figure, playback.answered >= share and worst <= p99)


def steady(probe: Probe, frames: Frames, minutes: float) -> Iterator[Finding]:
    """Stream with LGOH and the overlay on, and compare the second tenth with the last."""
    node, player = _started(probe, "-p", "lgoh.enabled:=true")
    for topic in ("saliency/lgoh/map", "saliency/overlay"):
        probe.listen(Image, topic, lambda _: None)
    probe.wait(1.5)
    kernels, messages = probe.status["saliency"]["compiled_kernels"], messages_of(frames)
    parts, memory = [], []
    for _ in range(10):
        parts.append(player.play(looped(messages, minutes * 6), RATE))
        memory.append(megabytes(node.process.pid))
    whole = Playback(
        sum(part.sent for part in parts), [ms for part in parts for ms in part.latencies]
    )
    early, late, status = parts[1].latency(), parts[-1].latency(), probe.status["saliency"]
    yield answers(f"{whole.sent} frames at 30 Hz, {status['lgoh']} LGOH maps", whole, 0.99)
    yield Finding(
        "memory, early and late",
        f"{memory[1]:.0f} MB, {memory[-1]:.0f} MB",
        memory[-1] < 1.03 * memory[1],
    )
    yield Finding(
        "median latency, early and late", f"{early:.1f} ms, {late:.1f} ms", late < early + 2
    )
    compiled = int(status["compiled_kernels"]) - int(kernels)
    yield Finding("kernels compiled after start", str(compiled), compiled == 0)


def flood(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Send more than the node can do."""
    _, player = _started(probe)
    large = messages_of([resized(frame, (2160, 3840)) for frame in frames[:4]])
    for what, messages, rate in (("200 Hz", messages_of(frames), 200), ("4K at 15 Hz", large, 15)):
        calls = _Calls(probe, lambda: ({"fixation.distance": 1.0}, True))
        yield answers(what, player.play(calls.during(looped(messages, 10, rate)), rate), 0.05, 1000)
        yield calls.finding(f"parameter calls under {what}")


def restart(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Let the camera die, and come back as another."""
    _, player = _started(probe)
    player.play(looped(messages_of(frames), 2), RATE)
    grey = [cv2.cvtColor(resized(frame, (600, 800)), cv2.COLOR_BGR2GRAY) for frame in frames]
    for what, others, reliable in (
        ("best effort, mono8, 800×600", grey, False),
        ("reliable, bgr8", frames, True),
    ):
        player.close()
        probe.wait(4)
        message = probe.status["saliency"]["message"]
        yield Finding(
            "status without a camera", message.partition(" on ")[0], "no publisher" in message
        )
        player = Player(probe, reliable)
        player.connect()
        yield answers(f"back as {what}", player.play(looped(messages_of(others), 4), RATE), 0.95)


def stall(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Freeze the process of a reliable subscriber to the overlay."""
    _, player = _started(probe)
    remaps = (
        "-r",
        "__node:=stalled",
        "-r",
        "image:=saliency/overlay",
        "-r",
        "saliency/fixation_pixel:=unused",
    )
    subscriber, messages = probe.start("echo", *remaps).process, messages_of(frames)
    player.play(looped(messages, 2), RATE)
    subscriber.send_signal(signal.SIGSTOP)
    try:
        playback = player.play(looped(messages, 30), RATE)
    finally:
        subscriber.send_signal(signal.SIGCONT)
    yield answers("with a frozen subscriber", playback, 0.98)


def parameters(probe: Probe, frames: Frames) -> Iterator[Finding]:
    """Set random values during a stream, half of them invalid."""
    _, player = _started(probe)
    probe.listen(Image, "saliency/lgoh/map", lambda _: None)
    rng, messages = random.Random(0), messages_of(frames)
    # The sampled method can rightly take minutes a frame, and no camera is on the other transport.
    known = {
        n: d
        for n, d in definitions(Settings).items()
        if n != "image_transport" and "delta" not in n
    }

    def change() -> tuple[dict[str, Any], bool]:
        name = rng.choice(sorted(known))
        item = known[name]
        if rng.random() < 0.5:
            return {name: rng.choice([float("nan"), -7, 1e12, "wrong", [1, 2]])}, False
        if item.bounds:
            return {
                name: type(item.default)(rng.choice([*item.bounds, rng.uniform(*item.bounds)]))
            }, True
        return {
            name: rng.choice([c for c in item.choices or (True, False) if c != "rcs_sampled"])
        }, True

    calls = _Calls(probe, change)
    player.play(calls.during(looped(messages, 30)), RATE)
    yield calls.finding("random parameter calls")
    probe.set_parameters({name: item.default for name, item in known.items()})
    probe.wait(2)
    yield answers("back at the defaults", player.play(looped(messages, 4), RATE), 0.98)
    failures = probe.status["saliency"]["failures"]
    yield Finding("worker failures", failures, failures == "0")


def head(probe: Probe, _: Frames) -> Iterator[Finding]:
    """Kill and restart the saliency and gaze nodes while the simulated head moves."""
    limits, joints, commands = GazeSettings(), list[JointState](), list[JointTrajectory]()
    probe.listen(JointState, "joint_states", joints.append)
    probe.listen(JointTrajectory, "joint_trajectory", commands.append)
    probe.spawn("sim_head", "-p", "max_speed:=20")  # so that only the gaze node limits the speed
    nodes = {name: probe.start(name) for name in ("saliency", "gaze")}
    for name in ("saliency", "gaze", "saliency", "gaze"):
        for _phase in range(2):
            seen = len(commands)
            probe.until(lambda seen=seen: len(commands) > seen, 30, "a command")  # type: ignore[misc]
            probe.wait(0.1)
        nodes[name].process.kill()
        nodes[name] = probe.start(name)
        probe.wait(4)
    times = np.array([nanoseconds(message) for message in joints[::9]]) / 1e9
    steps = np.diff([message.position for message in joints[::9]], axis=0)
    fastest = (np.linalg.norm(steps, axis=1) / np.diff(times)).max()
    figure = f"{fastest:.2f} rad/s of {limits.max_speed} allowed"
    yield Finding("head's top speed over 4 restarts", figure, fastest <= 1.05 * limits.max_speed)


def _started(probe: Probe, *arguments: str) -> tuple[NodeProcess, Player]:
    node, player = probe.start("saliency", *arguments), Player(probe)
    player.connect()
    return node, player


class _Calls:
    """Parameter calls, ten a second at most, made between frames."""

    def __init__(self, probe: Probe, change: Callable[[], tuple[dict[str, Any], bool]]) -> None:
        self._probe, self._change = probe, change
        self._seconds: list[float] = []
        self._sent = self._right = 0
        probe.set_parameters({})

    def during(self, messages: Iterable[Any]) -> Iterator[Any]:
        last = 0.0
        for message in messages:
            if self._sent == len(self._seconds) and time.monotonic() > last + 0.1:
                last = time.monotonic()
                self._call(last)
            yield message

    def _call(self, start: float) -> None:
        values, valid = self._change()

        def answered(future: Any) -> None:
            self._seconds.append(time.monotonic() - start)
            self._right += future.result().result.successful == valid

        self._sent += 1
        self._probe.request_parameters(values).add_done_callback(answered)

    def finding(self, what: str) -> Finding:
        slowest = max(self._seconds, default=float("inf"))
        figure = f"{self._right} of {self._sent} right, slowest {1e3 * slowest:.0f} ms"
        return Finding(what, figure, self._right == self._sent and slowest < 1)
