"""One camera of a bag as frames, each with what the node would have had beside it.

The replay node imports this, so it may need no library that the nodes do not.
"""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.inbox import Inbox
from saliency_ros.frames.topics import is_rectified
from saliency_ros.recordings.arrivals import Arrival, Recording, other_fields
from saliency_ros.recordings.bag_topics import CameraTopics, Wanted
from saliency_ros.recordings.items import Item

_DELAY = 500_000_000  # nanoseconds that a frame and what belongs to it may be recorded apart
_MAX_AHEAD = 2**27  # bytes of messages that are read ahead for that
# How far past a frame's stamp each kind is of use. The inbox keeps only the newest of them.
_REACH = {"info": 0, "depth_info": 0, "depth": 50_000_000, "tf": 500_000_000}


class BagCamera:
    """CameraInfo, depth and tf go by their stamps; steering goes by when it was recorded."""

    def __init__(self, bag: Recording, wanted: Wanted) -> None:
        self.topics, self.inbox = CameraTopics(bag.counts, wanted), Inbox()
        self.settings = wanted.settings  # may be replaced between frames
        self._bag = bag
        self._last_stamp = 0
        self._refused: Counter[str] = Counter()
        self._first_refusal: dict[str, str] = {}
        self._takers: dict[str, Callable[[Any], None]] = {
            "info": self.inbox.add_info,
            "depth": self.inbox.add_depth,
            "depth_info": partial(
                self.inbox.add_depth_info, rectified=is_rectified(self.topics.depth)
            ),
            "tf": self.inbox.transforms.add,
            "tf_static": partial(self.inbox.transforms.add, static=True),
            "bias": self.inbox.add_bias,
            "look_at": self.inbox.add_request,
            "task": self.inbox.add_task,
            "detections": self.inbox.add_detections,
            "follow": self.inbox.add_follow,
            "hint": self.inbox.add_hint,
            "reach": self.inbox.add_reach,
        }

    def problems(self) -> list[str]:
        """Say what is lost, refused or passed over, as far as the bag has been read."""
        refusals = [
            f"skipped {count} on {topic}: {self._first_refusal[topic]}"
            for topic, count in self._refused.items()
        ]
        return [*self._bag.problems(), *self.topics.notes, *refusals]

    def items(self) -> Iterator[Item]:
        """Yield each frame once the inbox has all that belongs to it."""
        self._take_latched()
        ahead, size, index = deque[Arrival](), 0, 0
        beside: list[Arrival] = []  # those that go by their stamps
        for arrival in itertools.chain(self._bag.arrivals(self.topics.roles), [None]):
            if arrival:
                ahead.append(arrival)
                size += arrival.size
                beside += [arrival] * (self._role(arrival) in _REACH)
            while ahead and (
                not arrival or size > _MAX_AHEAD or abs(arrival.time - ahead[0].time) > _DELAY
            ):
                due = ahead.popleft()
                size -= due.size
                if self._role(due) == "image":
                    beside = self._take_beside(beside, due)
                    yield Item(f"frame {index} of {self.topics.image}", partial(self._load, due))
                    index += 1
                elif self._role(due) not in _REACH:
                    self._take(due)
                while beside and due.time - beside[0].time > _DELAY:
                    self._take(beside.pop(0))

    def _take_latched(self) -> None:
        """A calibration and static transforms also hold for the frames recorded before them."""
        for role, count in (("info", 1), ("depth_info", 1), ("tf_static", None)):
            roles = {topic: its for topic, its in self.topics.roles.items() if its == role}
            for arrival in itertools.islice(self._bag.arrivals(roles), count):
                self._take(arrival, again=True)

    def _take_beside(self, beside: list[Arrival], frame: Arrival) -> list[Arrival]:
        """Take what belongs to a frame, and return the rest.

        After a loop, that rest has earlier stamps. Without stamps, the order of recording decides.
        """
        later, stamped = [], frame.stamp not in (0, self._last_stamp)
        self._last_stamp = frame.stamp
        for each in beside:
            before = each.time <= frame.time
            reached = each.stamp <= frame.stamp + _REACH[self._role(each)]
            if (reached and (before or each.stamp >= frame.stamp - _DELAY)) if stamped else before:
                self._take(each)
            else:
                later.append(each)
        return later

    def _take(self, arrival: Arrival, again: bool = False) -> None:
        """A message that will come `again` is not counted if it is refused."""
        try:
            self._takers[self._role(arrival)](_message(arrival))
        except (InputError, AttributeError) as error:  # the latter, if its type has other fields
            if not again:
                self._refused[arrival.topic] += 1
                self._first_refusal.setdefault(arrival.topic, str(error))

    def _load(self, arrival: Arrival) -> Frame:
        rectified = is_rectified(self.topics.image)
        try:
            return self.inbox.frame(_message(arrival), rectified, self.settings)
        except AttributeError as error:
            raise other_fields(error) from None

    def _role(self, arrival: Arrival) -> str:
        return self.topics.roles[arrival.topic]


def _message(arrival: Arrival) -> Any:
    if isinstance(arrival.message, InputError):
        raise arrival.message
    return arrival.message
