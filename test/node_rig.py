"""Driving the saliency node frame by frame, over DDS."""

from collections import defaultdict

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.time import Time
from scenes import discs, wall
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header

from saliency_ros.nodes.ros.messages import image_message
from saliency_ros.results import outputs

VGA = discs((480, 120), background=wall((480, 640)), radius=30)


def header(stamp):
    return Header(stamp=Time(nanoseconds=stamp).to_msg(), frame_id="eye")


class Rig:
    """A node, a camera, and all that the node has published, by short topic name."""

    def __init__(self, probe, *arguments, topic="image", kind=Image, images=(), **options):
        self.probe, self.seen, self.stamp = probe, defaultdict(list), 10**11
        self.camera = probe.publisher(kind, topic)
        for name in (*outputs.POINT_TOPICS, *(f"saliency/{image}" for image in images)):
            sent = PointStamped if name in outputs.POINT_TOPICS else Image
            probe.listen(sent, name, self.seen[name.removeprefix("saliency/")].append)
        probe.listen(PointCloud2, outputs.TARGETS_TOPIC, self.seen["targets"].append)
        self.node = probe.start("saliency", *arguments, **options)
        probe.until(lambda: "saliency" in probe.status and self.camera.get_subscription_count())
        probe.wait(0.3)

    def send(self, frame, stamp=None):
        self.stamp = self.stamp + 10**9 // 30 if stamp is None else stamp
        message = image_message(frame, Header()) if isinstance(frame, np.ndarray) else frame
        message.header = header(self.stamp)
        self.camera.publish(message)

    def answer(self, frame, stamp=None, topic="fixation_pixel"):
        count = len(self.seen[topic])
        self.send(frame, stamp)
        self.probe.until(lambda: len(self.seen[topic]) > count, what=f"{topic}:\n{self.node.log}")
        return self.seen[topic][-1]


def says(probe, words):
    probe.until(lambda: words in probe.status.get("saliency", {}).get("message", ""), what=words)
    return probe.status["saliency"]
