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

import cv2
from sensor_msgs.msg import CompressedImage

from saliency_ros.evaluation.faults import Finding, Frames, answers
from saliency_ros.evaluation.live import RATE, looped, messages_of
from saliency_ros.nodes.player import Player
from saliency_ros.nodes.probe import Probe

# Packets are dropped before reassembly, as a real link drops them.
_LOSS = """table netdev lossy {
  chain incoming {
    type filter hook ingress device "link0" priority 0
    numgen random mod 100 < 1 drop
  }
}"""
_CLONE_NEWNET = 0x40000000


def network(frames: Frames) -> Iterator[Finding]:
    """Measure what arrives at 1% loss each way. Only compressed frames are expected to."""
    if os.geteuid() or not (shutil.which("ip") and shutil.which("nft")):
        print("`network` is left out: it needs root, iproute2 and nftables", file=sys.stderr)
        return
    with _two_hosts() as hosts, multiprocessing.get_context("spawn").Pool(1) as camera_host:
        yield from camera_host.apply(_measure, (hosts, frames))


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
            run(f"ip -n {host} link set link0 up")
            run(f"ip netns exec {host} nft -f -", _LOSS)
        yield hosts


def _measure(hosts: tuple[str, str], frames: Frames) -> list[Finding]:
    """Run in a process of its own, which moves to the camera's host before it starts ROS."""
    with open(f"/run/netns/{hosts[0]}") as namespace:  # noqa: PTH123
        if ctypes.CDLL(None).setns(namespace.fileno(), _CLONE_NEWNET):
            raise OSError(f"cannot enter the network namespace {hosts[0]}")
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    os.environ.pop("ROS_LOCALHOST_ONLY", None)
    jpegs = [cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 80])[1] for frame in frames]
    compressed = [CompressedImage(format="jpeg", data=array.array("B", j.tobytes())) for j in jpegs]
    findings = []
    for transport, messages in (("raw", messages_of(frames)), ("compressed", compressed)):
        for reliable in (True, False):
            with Probe() as probe:
                elsewhere = ("ip", "netns", "exec", hosts[1])
                probe.start("saliency", "-p", f"image_transport:={transport}", prefix=elsewhere)
                player = Player(probe, reliable, transport == "compressed")
                player.connect()
                probe.wait(3)
                playback = player.play(looped(messages, 10), RATE)
            what = f"1% loss, {transport}, {'reliable' if reliable else 'best effort'}"
            finding = answers(what, playback, 0.3, 1000)
            findings.append(finding._replace(passed=finding.passed or transport == "raw"))
    return findings
