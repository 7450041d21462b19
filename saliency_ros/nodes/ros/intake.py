"""A thread that takes a node's messages, in place of the executor.

rclpy's executor builds a wait set of all the node's entities twice for each message, holding the
GIL that the frame's own processing needs. Here one small wait set is kept. It uses the same calls
as `rclpy.wait_for_message`.
"""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from enum import IntEnum
from typing import Any, NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

_TURN = 0.05  # seconds at most between turns, and so until a new subscription is heard
_BATCH_TURN = 0.01  # the same, while there are batches to collect
_MOST = 256  # messages of one topic in a turn, so that a flood cannot hold up the others


class Delivery(IntEnum):
    """How a topic is delivered, in this order: a frame follows all that arrived before it."""

    EACH = 0
    BATCHES = 1  # as a list of serialised messages, whose arrival does not wake the thread
    FRAMES = 2


class _Entry(NamedTuple):
    delivery: Delivery
    subscription: Any


class NotForTheExecutor(ReentrantCallbackGroup):
    """The group of subscriptions whose messages we take ourselves."""

    def can_execute(self, entity: Any) -> bool:
        """Never."""
        return False


class Intake:
    """Subscribe and unsubscribe from the executor's thread. Callbacks run on this one."""

    def __init__(self, node: Node) -> None:
        self.node, self._group = node, NotForTheExecutor()
        self._entries: list[_Entry] = []  # replaced whole, which tells the thread of a change
        self._open = True
        self._thread = threading.Thread(target=self._run, name="intake", daemon=True)
        self._thread.start()

    def subscribe(
        self,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        qos: QoSProfile,
        delivery: Delivery = Delivery.EACH,
        **options: Any,
    ) -> Any:
        """Do as `Node.create_subscription` does."""
        options.update(callback_group=self._group, raw=delivery == Delivery.BATCHES)
        subscription = self.node.create_subscription(kind, topic, callback, qos, **options)
        entries = [*self._entries, _Entry(delivery, subscription)]
        self._entries = sorted(entries, key=lambda entry: entry.delivery)
        return subscription

    def unsubscribe(self, subscription: Any) -> None:
        """Do as `Node.destroy_subscription` does."""
        self._entries = [entry for entry in self._entries if entry.subscription is not subscription]
        self.node.destroy_subscription(subscription)

    def close(self) -> None:
        """End the thread, before ROS is shut down beneath it."""
        self._open, self._entries = False, []
        self._thread.join(1)

    def _run(self) -> None:
        while self._open:
            try:
                with suppress(InvalidHandle):  # one was destroyed just now
                    self._serve(self._entries)
            except Exception:  # one message that cannot be read must not end the node
                self.node.get_logger().error(traceback.format_exc(), throttle_duration_sec=5)

    def _serve(self, entries: list[_Entry]) -> None:
        """Deliver messages for as long as these are the subscriptions."""
        waking = [each.subscription for each in entries if each.delivery != Delivery.BATCHES]
        if not waking:
            time.sleep(_TURN)
            return
        events = [event for subscription in waking for event in subscription.event_handlers]
        timeout = round(1e9 * (_TURN if len(waking) == len(entries) else _BATCH_TURN))
        with ExitStack() as in_use:
            context = self.node.context.handle
            for handle in (context, *(each.subscription.handle for each in entries), *events):
                in_use.enter_context(handle)
            wait_set = rclpy_implementation.WaitSet(len(waking), 0, 0, 0, 0, len(events), context)
            while entries is self._entries:
                wait_set.clear_entities()
                for subscription in waking:
                    wait_set.add_subscription(subscription.handle)
                for event in events:
                    event.add_to_wait_set(wait_set)
                wait_set.wait(timeout)
                _deliver(entries, wait_set.get_ready_entities("subscription"))
                for event in events:
                    if event.is_ready(wait_set) and (status := event.take_data()):
                        event.callback(status)


def _deliver(entries: list[_Entry], ready: list[int]) -> None:
    """`ready` is not read at one instant, so once it names any topic, all but frames are tried."""
    for delivery, subscription in entries:
        if delivery == Delivery.BATCHES:
            subscription.callback(list(taken(subscription, _MOST)))
        elif ready and (delivery == Delivery.EACH or subscription.handle.pointer in ready):
            for message in taken(subscription, _MOST if delivery == Delivery.EACH else 1):
                subscription.callback(message)


def polled(node: Node, kind: Any, topic: str, depth: int, raw: bool = False) -> Any:
    """Subscribe to any publisher, for messages that wake nobody and wait to be `taken`."""
    qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
    return node.create_subscription(
        kind, topic, lambda _: None, qos, callback_group=NotForTheExecutor(), raw=raw
    )


def taken(subscription: Any, most: int) -> Iterator[Any]:
    """Yield the messages that wait, for a subscription that is not for the executor."""
    for _ in range(most):
        message = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if message is None:
            return
        yield message[0]
