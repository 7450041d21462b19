"""The rest of a robot beside a player's camera: depth, tf, a detector and a source of requests."""

import math
import struct
import threading
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from saliency_ros.bench.companions import (
    Detection2DArray,
    TFMessage,
    depth_message,
    detections_message,
    tf_message,
)
from saliency_ros.bench.footage import VGA
from saliency_ros.bench.probe import Probe
from saliency_ros.nodes.ros.messages import point_message

FIXED_FRAME = "odom" if TFMessage else ""
TF_RATE = 500  # Hz
_LINKS, _TO_THE_HEAD = 40, 8
_MARK = 1234567890_123456789  # stands in for the stamps in a message that is serialised once
_REQUEST_EVERY, _DETECTIONS_EVERY = 150, 3  # frames


class Robot:
    """Gives the node the work of a real robot; the depth and poses are not those of the footage.

    It leaves out tf and detections where their packages are missing.
    """

    def __init__(self, probe: Probe, steering: bool = True) -> None:
        self.sends_depth, self.tf_rate = True, TF_RATE
        self._probe, self._frames, self._stopped = probe, 0, threading.Event()
        floor = np.linspace(4000, 1000, VGA[0]).astype(np.uint16)[:, None].repeat(VGA[1], 1)
        floor[:, ::37] = 0
        self._depth, self._depths = depth_message(floor, Header()), probe.publisher(Image, "depth")
        self._requests: Any = steering and probe.publisher(PointStamped, "saliency/look_at")
        self._detections: Any = None
        if steering and Detection2DArray:
            self._detections = probe.publisher(Detection2DArray, "saliency/detections")
        self._thread = threading.Thread(target=self._send_transforms, daemon=True)

    def __enter__(self) -> "Robot":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()

    def accompany(self, header: Header) -> None:
        """Send what belongs to the frame with this header."""
        self._frames += 1
        if self.sends_depth:
            self._depth.header = header
            self._depths.publish(self._depth)
        if self._requests and self._frames % _REQUEST_EVERY == 1:
            where = Header(stamp=header.stamp, frame_id=FIXED_FRAME or header.frame_id)
            self._requests.publish(point_message((math.sin(self._frames), 0, 2), where))
        if self._detections and self._frames % _DETECTIONS_EVERY == 0:
            box = (320 + 200 * math.sin(self._frames / 50), 200, 60, 80)
            self._detections.publish(detections_message([box], header))

    def _send_transforms(self) -> None:
        if not TFMessage:
            return
        node, rigid = self._probe.node, (0, -0.01, 0, 0, 0, 0, 1)
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        static = node.create_publisher(TFMessage, "/tf_static", kept)
        static.publish(tf_message([(f"link_{_TO_THE_HEAD}", "camera", 0, rigid)]))
        names = [FIXED_FRAME, *(f"link_{n + 1}" for n in range(_LINKS))]
        links = [(names[n], names[n + 1], _MARK, rigid) for n in range(_LINKS)]
        data, moving = serialize_message(tf_message(links)), self._probe.publisher(TFMessage, "/tf")
        due = time.monotonic()
        while not self._stopped.wait(due - time.monotonic()):
            due = max(due + 1 / (self.tf_rate or TF_RATE), time.monotonic() - 0.01)
            if self.tf_rate:
                moving.publish(data.replace(_packed(_MARK), _packed(time.time_ns())))


def _packed(stamp: int) -> bytes:
    return struct.pack("<iI", *divmod(stamp, 10**9))
