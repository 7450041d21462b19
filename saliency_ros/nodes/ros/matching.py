"""A subscription whose QoS follows its publishers'."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions

from saliency_ros.nodes.ros.intake import Delivery, Intake
from saliency_ros.nodes.ros.settings import overrides

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks  # type: ignore[no-redef]

_POLICIES = (
    QoSPolicyKind.HISTORY,
    QoSPolicyKind.DEPTH,
    QoSPolicyKind.RELIABILITY,
    QoSPolicyKind.DURABILITY,
)
_QUEUES = {Delivery.FRAMES: 1, Delivery.EACH: 4, Delivery.BATCHES: 100}  # messages


def remapped(node: Node, name: str) -> str | None:
    """Return the topic to which the user has remapped a name, if any."""
    topic = node.resolve_topic_name(name)
    return topic if topic != node.resolve_topic_name(name, only_expand=True) else None


def overridable(node: Node, topic: str, role: str) -> QoSOverridingOptions:
    """Let through the policies that the user has set for a "publisher" or "subscription".

    rclpy would freeze every policy named here at its first value, the unset ones too.
    """
    prefix, given = f"qos_overrides.{node.resolve_topic_name(topic)}.{role}.", overrides(node)
    return QoSOverridingOptions([p for p in _POLICIES if prefix + p.name.lower() in given])


class MatchingSubscription:
    """Reliable, which repairs lost fragments, unless a publisher offers only best effort.

    With `latched`, it also asks for the last message where every publisher keeps one.
    """

    def __init__(
        self,
        intake: Intake,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        latched: bool = False,
        delivery: Delivery = Delivery.EACH,
    ) -> None:
        self.kind, self.topic = kind, topic
        self.publishers: list[Any] = []
        self._lost = self._lost_told = 0
        self._intake, self._node, self._callback = intake, intake.node, callback
        self._latched, self._delivery = latched, delivery
        self._chosen = (ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)
        self._subscription: Any = None
        self.poll()

    def poll(self) -> None:
        """Look at the publishers, and subscribe anew if they call for another QoS."""
        self.publishers = self._node.get_publishers_info_by_topic(self.topic)
        chosen = self._suited([found.qos_profile for found in self.publishers])
        changed, self._chosen = chosen != self._chosen, chosen
        if changed and self._subscription:
            self.close()
            # Fragments still on their way to the old subscription can hang a new reliable one
            # (see watchdog.py), so that waits for the next poll.
            if chosen[0] == ReliabilityPolicy.RELIABLE:
                return
        if not self._subscription:
            self._subscribe()

    def take_lost(self) -> int:
        """Count the messages that were sent and never arrived, since the last call."""
        lost = self._lost - self._lost_told
        self._lost_told += lost
        return lost

    def close(self) -> None:
        """Unsubscribe."""
        if self._subscription:
            self._intake.unsubscribe(self._subscription)
            self._subscription = None

    def _suited(self, offered: list[QoSProfile]) -> tuple[Any, Any]:
        if any(qos.reliability == ReliabilityPolicy.BEST_EFFORT for qos in offered):
            return ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.VOLATILE
        kept = {qos.durability for qos in offered} == {DurabilityPolicy.TRANSIENT_LOCAL}
        if kept and self._latched:
            return ReliabilityPolicy.RELIABLE, DurabilityPolicy.TRANSIENT_LOCAL
        return ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE

    def _subscribe(self) -> None:
        # rclpy writes the user's overrides into this profile.
        queue = _QUEUES[self._delivery]
        self.qos = QoSProfile(depth=queue, reliability=self._chosen[0], durability=self._chosen[1])
        self._subscription = self._intake.subscribe(
            self.kind,
            self.topic,
            self._callback,
            self.qos,
            self._delivery,
            event_callbacks=SubscriptionEventCallbacks(
                message_lost=self._on_lost, use_default_callbacks=False
            ),
            qos_overriding_options=overridable(self._node, self.topic, "subscription"),
        )

    def _on_lost(self, event: Any) -> None:
        self._lost += event.total_count_change
