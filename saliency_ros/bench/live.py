"""The live path: this process is a camera with default DDS settings, and the node is another."""

import itertools
import tempfile
import time
from contextlib import ExitStack
from typing import Any, NamedTuple

from sensor_msgs.msg import Image

from saliency_ros.bench.footage import RATE, Frames
from saliency_ros.bench.memory import cpu_seconds, megabytes
from saliency_ros.bench.player import Playback, Player, looped, messages_of
from saliency_ros.bench.probe import Probe
from saliency_ros.bench.robot import FIXED_FRAME, TF_RATE, Robot
from saliency_ros.evaluation.tables import Rows

_TITLE = "live, 640×480 at 30 Hz"


class _Case(NamedTuple):
    name: str
    node: str = "saliency"
    reliable: bool = True
    lgoh: bool = False
    robot: bool = False
    rate: float = RATE


_CASES = (
    _Case("echo, reliable camera", "echo"),
    _Case("saliency, reliable camera"),
    _Case("the same, LGOH at 2 Hz", lgoh=True),
    _Case("the same, depth" + f" and tf at {TF_RATE} Hz" * bool(FIXED_FRAME), robot=True),
    _Case("the same, camera at 200 Hz", rate=200),
    _Case("echo, best-effort camera", "echo", reliable=False),
    _Case("saliency, best-effort camera", reliable=False),
)


def live_times(frames: Frames, seconds: float) -> Rows:
    """Play frames to a new node for each case; latency is from sending to the answer."""
    messages, rows, echoes = messages_of(frames), [], dict[bool, Playback]()
    for case in _CASES:
        playback, peak, cores = _play(case, messages, seconds)
        row = {
            _TITLE: case.name,
            "sent Hz": f"{playback.rate:.0f}",
            "answered": f"{playback.answered:.1%}",
            "median ms": f"{playback.latency():.1f}",
            "p99 ms": f"{playback.latency(99):.1f}",
            "median above echo": "",
            "p99 above echo": "",
            "share of a core": f"{cores:.1%}",
            "peak MB": f"{peak:.0f}",
        }
        if case.node == "echo":
            echoes[case.reliable] = playback
        elif case.rate == RATE:
            echo = echoes[case.reliable]
            row["median above echo"] = f"{playback.latency() - echo.latency():.1f}"
            row["p99 above echo"] = f"{playback.latency(99) - echo.latency(99):.1f}"
        rows.append(row)
    return rows


def _play(case: _Case, messages: list[Any], seconds: float) -> tuple[Playback, float, float]:
    """Return the playback, the node's peak memory in MB, and its share of a core."""
    with Probe() as probe, ExitStack() as stack:
        arguments = ["-p", "lgoh.enabled:=true"] if case.lgoh else []
        arguments += ["-p", f"fixed_frame:='{FIXED_FRAME}'"] if case.robot else []
        node = probe.start(case.node, *arguments)
        player = Player(probe, case.reliable)
        if case.lgoh:
            probe.listen(Image, "saliency/lgoh/map", lambda _: None)
        if case.robot:
            player.accompany = stack.enter_context(Robot(probe, steering=False)).accompany
        player.connect()
        before = cpu_seconds(node.process.pid)
        playback = player.play(looped(messages, seconds, case.rate), case.rate)
        cores = (cpu_seconds(node.process.pid) - before) / seconds
        return playback, megabytes(node.process.pid, "VmHWM"), cores


def overlay_counts(frames: Frames, seconds: float) -> Rows:
    """Count the overlays that reach both kinds of subscriber."""
    overlays: dict[bool, list[int]] = {True: [], False: []}
    with Probe() as probe:
        for reliable, seen in overlays.items():
            probe.listen(Image, "saliency/overlay", lambda _, seen=seen: seen.append(1), reliable)  # type: ignore[misc]
        probe.start("saliency")
        player = Player(probe)
        player.connect()
        sent = player.play(looped(messages_of(frames), seconds)).sent
    return [
        {"overlays": f"at a {kind} subscriber", "received": f"{len(seen)} of {sent}"}
        for kind, seen in zip(("reliable", "best-effort"), overlays.values(), strict=True)
    ]


def start_times(frames: Frames, seconds: float) -> Rows:
    """Start the node twice under a running camera, the first time with no kernel in its cache."""
    messages = messages_of(frames)
    with tempfile.TemporaryDirectory(prefix="saliency_kernels_") as cache:
        return [
            {"start": name, **_start(messages, seconds, cache)}
            for name in ("first, with no cache", "later")
        ]


def _start(messages: list[Any], seconds: float, cache: str) -> dict[str, str]:
    with Probe() as probe:
        player, node = Player(probe), probe.spawn("saliency", env={"NUMBA_CACHE_DIR": cache})

        def waiting(_: Any) -> bool:
            node.ready()  # raises if it has ended
            return not player.latencies

        answered = player.play(
            itertools.takewhile(waiting, looped(messages, 300)), linger=0
        ).latencies
        took = f"{time.monotonic() - node.started:.1f}" if answered else "never"
        player.play(looped(messages, seconds))
        peak = f"{megabytes(node.process.pid, 'VmHWM'):.0f}"
    return {"seconds to the first fixation": took, "peak MB": peak}
