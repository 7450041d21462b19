"""The topics through which other nodes steer attention."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import Image
from std_msgs.msg import Float32MultiArray, UInt32

from saliency_ros.base.errors import InputError
from saliency_ros.frames.inbox import Inbox
from saliency_ros.nodes.ros.diagnostics import Trouble
from saliency_ros.nodes.ros.intake import Intake
from saliency_ros.nodes.ros.matching import MatchingSubscription
from saliency_ros.nodes.ros.messages import optional_message


class SteeringInput:
    """Puts steering into `inbox`, and names what it refuses."""

    def __init__(self, intake: Intake, inbox: Inbox, complain: Callable[[Trouble], None]) -> None:
        self.inbox = inbox
        self._intake = intake
        self._complain = complain
        self._subscriptions: list[MatchingSubscription] = []
        self._subscribe("bias", Image, Inbox.add_bias, latched=True)
        self._subscribe("look_at", PointStamped, Inbox.add_request)
        self._subscribe("task", PointStamped, Inbox.add_task)
        self._subscribe("follow", UInt32, Inbox.add_follow)
        self._subscribe("hint", PointStamped, Inbox.add_hint)
        self._subscribe("reach", Float32MultiArray, Inbox.add_reach)
        self._detections = optional_message("vision_msgs", "Detection2DArray")
        if self._detections:
            self._subscribe("detections", self._detections, Inbox.add_detections)

    def poll(self) -> None:
        """Keep up with the publishers."""
        for subscription in self._subscriptions:
            subscription.poll()

    def close(self) -> None:
        """Unsubscribe."""
        for subscription in self._subscriptions:
            subscription.close()

    def troubles(self) -> list[Trouble]:
        """A missing vision_msgs matters only once someone publishes detections."""
        topic = self._intake.node.resolve_topic_name("saliency/detections")
        if self._detections or not self._intake.node.count_publishers(topic):
            return []
        return [Trouble("detections", f"{topic} is not read: install vision_msgs and restart")]

    def _subscribe(
        self, name: str, kind: Any, add: Callable[[Inbox, Any], None], latched: bool = False
    ) -> None:
        topic = self._intake.node.resolve_topic_name(f"saliency/{name}")

        def take(message: Any) -> None:
            try:
                add(self.inbox, message)
            except InputError as error:
                self._complain(Trouble(name, f"refused a message on {topic}: {error}"))

        self._subscriptions.append(MatchingSubscription(self._intake, kind, topic, take, latched))
