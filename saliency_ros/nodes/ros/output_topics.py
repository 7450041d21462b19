"""The saliency node's publishers. All but the fixation is built only while someone subscribes."""

from collections import deque
from collections.abc import Iterable
from copy import copy
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header, String
from visualization_msgs.msg import MarkerArray

from saliency_ros.attention.events import Event
from saliency_ros.attention.result import Result
from saliency_ros.nodes.ros.matching import overridable
from saliency_ros.nodes.ros.messages import cloud_message, image_message, new_message, point_message
from saliency_ros.results import outputs
from saliency_ros.results.markers import marker_array
from saliency_ros.results.overlay import Overlay

_SIGHTING_TOPIC = "saliency/sighting"
_EVENTS_KEPT = 1024  # everyone who can be known may disengage and leave in one frame


class OutputTopics:
    """Each message carries the header of its frame."""

    def __init__(self, node: Node) -> None:
        self._overlay = Overlay()
        self._texts = outputs.Texts()
        self._sighted: deque[int] = deque(maxlen=256)  # ids
        self._publishers: dict[str, Any] = {}
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        for kind, qos, topics in (
            (PointStamped, QoSProfile(depth=10), [*outputs.POINT_TOPICS, _SIGHTING_TOPIC]),
            (PointCloud2, QoSProfile(depth=10), outputs.CLOUDS),
            (Image, QoSProfile(depth=2), [*outputs.IMAGE_TOPICS, *outputs.SLOW_TOPICS.values()]),
            (MarkerArray, QoSProfile(depth=2), [outputs.MARKERS_TOPIC]),
            (String, QoSProfile(depth=_EVENTS_KEPT), [outputs.EVENTS_TOPIC]),
            (String, latched, [outputs.REASON_TOPIC]),
        ):
            for topic in topics:
                options = overridable(node, topic, "publisher")
                self._publishers[topic] = node.create_publisher(  # overrides change the profile
                    kind, topic, copy(qos), qos_overriding_options=options
                )

    def forget(self, closing: Iterable[Event]) -> None:
        """Tell the last events, and begin afresh, since ids do."""
        for event in closing:
            self._publishers[outputs.EVENTS_TOPIC].publish(String(data=str(event)))
        self._overlay = Overlay()
        self._sighted.clear()

    def publish_fixation(self, result: Result, header: Header) -> None:
        """Publish what the head waits for."""
        for topic, point in outputs.points(result, result.settings).items():
            self._publishers[topic].publish(point_message(point, header))

    def publish_the_rest(self, result: Result, header: Header) -> None:
        """Publish the targets and the images. Every result must come here."""
        self._publish_sighting(result, header)
        for topic, text in self._texts.of(result):
            self._publishers[topic].publish(String(data=text))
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
