"""A subscription whose QoS follows its publishers'."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions

from saliency_ros.frames.topics import nanoseconds
from saliency_ros.nodes.settings import overrides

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


def overridable(node: Node, topic: str, role: str) -> QoSOverridingOptions:
    """Let through the policies that the user has set for a "publisher" or "subscription".

    rclpy would freeze every policy named here at its first value, the unset ones too.
    """
    prefix, given = f"qos_overrides.{node.resolve_topic_name(topic)}.{role}.", overrides(node)
    return QoSOverridingOptions([p for p in _POLICIES if prefix + p.name.lower() in given])


class MatchingSubscription:
    """Best effort, which matches any publisher, until all of them offer to repair lost fragments.

    With `latched`, it also asks for the last message where every publisher keeps one.
    """

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        latched: bool = False,
    ) -> None:
        self.kind, self.topic = kind, topic
        self.publishers: list[Any] = []
        self.lost = 0  # messages that were sent and never arrived
        self._node, self._callback, self._latched = node, callback, latched
        self._chosen = (ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.VOLATILE)
        # After a change the old subscription serves until the new one speaks, so nothing is missed.
        self._subscriptions: list[Any] = []
        self._newest = self._speaking = self._stamp = 0
        self.poll()

    @property
    def qos(self) -> QoSProfile:
        """The profile in force, with the user's overrides."""
        return self._subscriptions[-1].qos_profile

    def poll(self) -> None:
        """Look at the publishers, and subscribe anew if they call for another QoS."""
        self.publishers = self._node.get_publishers_info_by_topic(self.topic)
        chosen = self._suited([found.qos_profile for found in self.publishers])
        if not self._subscriptions or chosen != self._chosen:
            self._chosen, self._newest = chosen, self._newest + 1
            self._subscriptions.append(self._subscribe())
        self.close(keep=1 if self._speaking == self._newest else 2)

    def close(self, keep: int = 0) -> None:
        """Unsubscribe, but for the newest `keep` subscriptions."""
        while len(self._subscriptions) > keep:
            self._node.destroy_subscription(self._subscriptions.pop(0))

    def _suited(self, offered: list[QoSProfile]) -> tuple[Any, Any]:
        if not offered or any(qos.reliability == ReliabilityPolicy.BEST_EFFORT for qos in offered):
            return ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.VOLATILE
        kept = self._latched and all(
            qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offered
        )
        durability = DurabilityPolicy.TRANSIENT_LOCAL if kept else DurabilityPolicy.VOLATILE
        return ReliabilityPolicy.RELIABLE, durability

    def _subscribe(self) -> Any:
        return self._node.create_subscription(
            self.kind,
            self.topic,
            partial(self._on_message, self._newest),
            QoSProfile(depth=1, reliability=self._chosen[0], durability=self._chosen[1]),
            event_callbacks=SubscriptionEventCallbacks(
                message_lost=self._on_lost, use_default_callbacks=False
            ),
            qos_overriding_options=overridable(self._node, self.topic, "subscription"),
        )

    def _on_message(self, generation: int, message: Any) -> None:
        if generation < self._speaking:
            return
        stamp = nanoseconds(message)
        heard_already = generation > self._speaking > 0 and stamp == self._stamp != 0
        self._speaking, self._stamp = generation, stamp
        if not heard_already:
            self._callback(message)

    def _on_lost(self, event: Any) -> None:
        self.lost += event.total_count_change
