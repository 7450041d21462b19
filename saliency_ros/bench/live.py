"""The live path: this process is a camera with default DDS settings, and the node is another."""

import itertools
import time
from typing import NamedTuple

from sensor_msgs.msg import Image

from saliency_ros.bench.footage import Frames
from saliency_ros.bench.memory import megabytes
from saliency_ros.bench.player import Playback, Player, looped, messages_of
from saliency_ros.bench.probe import Probe
from saliency_ros.evaluation.tables import Rows
from saliency_ros.nodes.ros import dds

_SMALL_BUFFER = {dds.BUFFER_VARIABLE: "212992"}


class _Case(NamedTuple):
    name: str
    node: str = "saliency"
    reliable: bool = True
    small_buffer: bool = False
    lgoh: bool = False


_CASES = (
    _Case("echo, reliable camera", "echo"),
    _Case("saliency, reliable camera"),
    _Case("the same, LGOH at 2 Hz", lgoh=True),
    _Case("echo, best-effort camera", "echo", reliable=False),
    _Case("saliency, best-effort camera", reliable=False),
    _Case("saliency, reliable, 208 KiB buffer", small_buffer=True),
    _Case("saliency, best effort, 208 KiB buffer", reliable=False, small_buffer=True),
)


def _summary(playback: Playback) -> dict[str, object]:
    """Return a playback's figures as a table's cells."""
    return {
        "answered": f"{playback.answered:.1%}",
        "median ms": f"{playback.latency():.1f}",
        "p99 ms": f"{playback.latency(99):.1f}",
    }


def live_times(frames: Frames, seconds: float) -> Rows:
    """Play frames at 30 Hz to a new node for each case; latency is from sending to the answer."""
    messages, rows = messages_of(frames), []
    for case in _CASES:
        with Probe() as probe:
            arguments = ["-p", "lgoh.enabled:=true"] if case.lgoh else []
            node = probe.start(
                case.node, *arguments, env=_SMALL_BUFFER if case.small_buffer else {}
            )
            player = Player(probe, case.reliable)
            if case.lgoh:
                probe.listen(Image, "saliency/lgoh/map", lambda _: None)
            player.connect()
            figures = _summary(player.play(looped(messages, seconds)))
            peak = f"{megabytes(node.process.pid, 'VmHWM'):.0f}"
            rows.append({"live, 640×480 at 30 Hz": case.name, **figures, "peak MB": peak})
    return rows


def outputs_and_start(frames: Frames, seconds: float) -> Rows:
    """Time a warm start under a running camera, and count overlays at both kinds of subscriber."""
    messages, rows = messages_of(frames), list[dict[str, object]]()
    with Probe() as probe:
        player, node = Player(probe), probe.spawn("saliency")
        until_answered = itertools.takewhile(lambda _: not player.latencies, looped(messages, 300))
        player.play(until_answered, linger=0)
        start = time.monotonic() - node.started
        rows.append({"live": "start to first fixation", "": f"{start:.1f} s"})
        overlays: dict[bool, list[int]] = {True: [], False: []}
        for reliable, seen in overlays.items():
            probe.listen(Image, "saliency/overlay", lambda _, seen=seen: seen.append(1), reliable)  # type: ignore[misc]
        probe.wait(1)
        for seen in overlays.values():
            seen.clear()
        sent = player.play(looped(messages, seconds)).sent
    for reliable, seen in overlays.items():
        kind = "reliable" if reliable else "best-effort"
        rows.append({"live": f"overlays at a {kind} subscriber", "": f"{len(seen)} of {sent}"})
    return rows
