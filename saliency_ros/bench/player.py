"""A camera that plays messages to a node, and times the fixations that come back."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from saliency_ros.bench.footage import RATE
from saliency_ros.bench.probe import Probe
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.nodes.ros.messages import image_message


def messages_of(frames: Sequence[np.ndarray]) -> list[Any]:
    """Wrap frames once, so that a camera has only to send them."""
    return [image_message(frame, Header()) for frame in frames]


def looped(messages: Sequence[Any], seconds: float, rate: float = RATE) -> Iterator[Any]:
    """Repeat messages for as many as fill the time."""
    return itertools.islice(itertools.cycle(messages), round(seconds * rate))


class Playback(NamedTuple):
    """How many frames were sent, and the milliseconds until each answer."""

    sent: int
    latencies: list[float]
    rate: float = RATE  # Hz that the camera really reached

    @classmethod
    def joined(cls, parts: Sequence["Playback"]) -> "Playback":
        """Return several as one."""
        return cls(
            sum(part.sent for part in parts), [ms for part in parts for ms in part.latencies]
        )

    @property
    def answered(self) -> float:
        """The share of the frames that gave a fixation."""
        return len(self.latencies) / max(self.sent, 1)

    def latency(self, percentile: float = 50) -> float:
        """Return a percentile of the latency in milliseconds, or NaN without answers."""
        return float(np.percentile(self.latencies, percentile)) if self.latencies else float("nan")


class Player:
    """Stamps each frame as it is sent, and then calls `accompany` with its header."""

    def __init__(self, probe: Probe, reliable: bool = True, compressed: bool = False) -> None:
        self._probe = probe
        kind, topic = (CompressedImage, "image/compressed") if compressed else (Image, "image")
        self._camera = probe.publisher(kind, topic, reliable)
        self._answers = probe.listen(PointStamped, "saliency/fixation_pixel", self._on_answer)
        self._sent: dict[int, float] = {}
        self.latencies: list[float] = []
        self.accompany: Callable[[Header], None] = lambda _: None

    def connect(self) -> None:
        """Wait until the node listens and can be heard."""
        self._probe.until(self._camera.get_subscription_count, what="the node to subscribe")
        self._probe.wait(0.5)

    def play(self, messages: Iterable[Any], rate: float = RATE, linger: float = 0.3) -> Playback:
        """Send messages at `rate` Hz, and wait `linger` seconds for the last answers."""
        self._sent, self.latencies, sent = {}, [], 0
        began = due = time.monotonic()
        for message in messages:
            self._probe.wait(due - time.monotonic())
            message.header = self._probe.header()
            self._sent[nanoseconds(message)] = now = time.monotonic()
            self._camera.publish(message)
            self.accompany(message.header)
            sent, due = sent + 1, max(due + 1 / rate, now + 0.5 / rate)  # no bursts to catch up
            # The answer is heard before the next frame is made, which may take a while.
            self._probe.wait(now + 0.5 / rate - time.monotonic())
        self._probe.wait(linger)
        return Playback(sent, self.latencies, sent / (due - began) if sent else 0)

    def close(self) -> None:
        """Let the camera die."""
        self._probe.node.destroy_publisher(self._camera)
        self._probe.node.destroy_subscription(self._answers)

    def _on_answer(self, message: PointStamped) -> None:
        if sent := self._sent.pop(nanoseconds(message), None):
            self.latencies.append(1e3 * (time.monotonic() - sent))
