"""The saliency node's publishers. All but the fixation is built only while someone subscribes."""

from collections import deque
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from saliency_ros.attention.result import Result
from saliency_ros.nodes.ros.matching import overridable
from saliency_ros.nodes.ros.messages import cloud_message, image_message, new_message, point_message
from saliency_ros.results import outputs
from saliency_ros.results.markers import marker_array
from saliency_ros.results.overlay import Overlay

_SIGHTING_TOPIC = "saliency/sighting"


class OutputTopics:
    """Each message carries the header of its frame."""

    def __init__(self, node: Node) -> None:
        self._overlay = Overlay()
        self._sighted: deque[int] = deque(maxlen=256)  # ids
        self._publishers: dict[str, Any] = {}
        for kind, depth, topics in (
            (PointStamped, 10, [*outputs.POINT_TOPICS, _SIGHTING_TOPIC]),
            (PointCloud2, 10, outputs.CLOUDS),
            (Image, 2, [*outputs.IMAGE_TOPICS, *outputs.SLOW_TOPICS.values()]),
            (MarkerArray, 2, [outputs.MARKERS_TOPIC]),
        ):
            for topic in topics:
                options = overridable(node, topic, "publisher")
                self._publishers[topic] = node.create_publisher(
                    kind, topic, QoSProfile(depth=depth), qos_overriding_options=options
                )

    def forget(self) -> None:
        """Begin afresh, since ids do."""
        self._overlay = Overlay()
        self._sighted.clear()

    def publish_fixation(self, result: Result, header: Header) -> None:
        """Publish what the head waits for."""
        for topic, point in outputs.points(result, result.settings).items():
            self._publishers[topic].publish(point_message(point, header))

    def publish_the_rest(self, result: Result, header: Header) -> None:
        """Publish the targets and the images. Every result must come here."""
        self._publish_sighting(result, header)
        for topic, cloud in outputs.CLOUDS.items():
            if publisher := self._wanted(topic):
                publisher.publish(cloud_message(cloud(result), header))
        if publisher := self._wanted(outputs.MARKERS_TOPIC):
            publisher.publish(marker_array(result, header, new_message))
        self._overlay.follow(result)
        for topic, make in outputs.images(result, self._overlay).items():
            if publisher := self._wanted(topic):
                publisher.publish(image_message(make(), header))

    def publish_slow_map(self, method: str, result: Result, header: Header) -> bool:
        """Compute and publish one of the result's slow maps, and tell whether it was wanted."""
        if publisher := self._wanted(outputs.SLOW_TOPICS[method]):
            publisher.publish(image_message(result.slow_maps[method](), header))
        return publisher is not None

    def _publish_sighting(self, result: Result, header: Header) -> None:
        """Tell of each person once, on the first look at them, as a hint for another camera."""
        fixation = result.fixation
        if fixation and fixation.person and fixation.id not in self._sighted:
            self._sighted.append(fixation.id)
            point = outputs.points(result, result.settings)["saliency/fixation"]
            self._publishers[_SIGHTING_TOPIC].publish(point_message(point, header))

    def _wanted(self, topic: str) -> Any:
        publisher = self._publishers[topic]
        return publisher if publisher.get_subscription_count() else None
