"""Camera and node on two hosts with a lossy link: network namespaces that reach nothing else."""

import array
import contextlib
import ctypes
import multiprocessing
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage

from saliency_ros.bench.findings import Finding, answers
from saliency_ros.bench.footage import Frames
from saliency_ros.bench.player import Playback, Player, looped, messages_of
from saliency_ros.bench.probe import Probe

# Packets are dropped before reassembly, as a real link drops them.
_LOSS = """table netdev lossy {
  chain incoming {
    type filter hook ingress device "link0" priority 0
    numgen random mod 100 < 1 drop
  }
}"""
_CLONE_NEWNET = 0x40000000


class _Case(NamedTuple):
    transport: str
    reliable: bool
    remedy: str = "defaults"


_CASES = (
    *(_Case(kind, reliable) for kind in ("raw", "compressed") for reliable in (True, False)),
    *(_Case("compressed", reliable, "ipfrag") for reliable in (True, False)),
    *(
        _Case(kind, reliable, "LARGE_DATA")
        for kind in ("raw", "compressed")
        for reliable in (True, False)
    ),
)


def network(frames: Frames) -> Iterator[Finding]:
    """Measure what arrives at 1% loss each way, by default and with each remedy."""
    if os.geteuid() or not (shutil.which("ip") and shutil.which("nft")):
        print("`network` is left out: it needs root, iproute2 and nftables", file=sys.stderr)
        return
    for case in _CASES:
        with _two_hosts() as hosts, multiprocessing.get_context("spawn").Pool(1) as camera_host:
            playback = camera_host.apply(_measure, (hosts, frames, case))
        reliability = "reliable" if case.reliable else "best effort"
        finding = answers(
            f"1% loss, {case.transport}, {reliability}, {case.remedy}", playback, 0.9, 1000
        )
        # Only what the manual recommends has to work; the rest shows why.
        recommended = (case.transport, case.remedy) == ("compressed", "LARGE_DATA")
        yield finding._replace(passed=finding.passed or not recommended)


@contextlib.contextmanager
def _two_hosts() -> Iterator[tuple[str, str]]:
    def run(command: str, text: str = "") -> None:
        subprocess.run(command.split(), input=text, text=True, check=True)

    first, second = hosts = (f"saliency-camera-{os.getpid()}", f"saliency-node-{os.getpid()}")
    with contextlib.ExitStack() as stack:
        for host in hosts:
            run(f"ip netns add {host}")
            stack.callback(run, f"ip netns delete {host}")
        run(f"ip -n {first} link add link0 type veth peer name link0 netns {second}")
        for number, host in enumerate(hosts, 1):
            run(f"ip -n {host} address add 192.0.2.{number}/24 dev link0")
            run(f"ip -n {host} link set lo up")
            run(f"ip -n {host} link set link0 gso_max_segs 1 up")  # real packets for TCP too
            run(f"ip netns exec {host} nft -f -", _LOSS)
        yield hosts


def _measure(hosts: tuple[str, str], frames: Frames, case: _Case) -> Playback:
    """Run in a process of its own, which moves to the camera's host before it starts ROS."""
    with Path("/run/netns", hosts[0]).open() as namespace:
        if ctypes.CDLL(None).setns(namespace.fileno(), _CLONE_NEWNET):
            raise OSError(f"cannot enter the network namespace {hosts[0]}")
    elsewhere = ("ip", "netns", "exec", hosts[1])
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    os.environ.pop("ROS_LOCALHOST_ONLY", None)
    if case.remedy == "LARGE_DATA":
        os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "LARGE_DATA"
    if case.remedy == "ipfrag":
        subprocess.run([*elsewhere, "sysctl", "-q", "net.ipv4.ipfrag_time=1"], check=True)
    messages = messages_of(frames) if case.transport == "raw" else [*map(_jpeg, frames)]
    with Probe() as probe:
        probe.start("saliency", "-p", f"image_transport:={case.transport}", prefix=elsewhere)
        player = Player(probe, case.reliable, case.transport == "compressed")
        player.connect()
        probe.wait(3)
        return player.play(looped(messages, 10))


def _jpeg(frame: np.ndarray) -> CompressedImage:
    data = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
    return CompressedImage(format="jpeg", data=array.array("B", data))
