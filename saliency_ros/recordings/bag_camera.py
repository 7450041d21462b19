"""One camera of a bag as frames, each with what the node would have had beside it."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.inbox import Inbox
from saliency_ros.frames.serialised_tf import PLAIN_CDR, transforms_from_cdr
from saliency_ros.frames.topics import is_rectified, nanoseconds
from saliency_ros.geometry.transforms import Transform, transforms_in
from saliency_ros.recordings.bag_topics import TF_TYPES, CameraTopics, Wanted
from saliency_ros.recordings.bags import Bag
from saliency_ros.recordings.items import Item
from saliency_ros.recordings.message_types import deserialise, type_name
from saliency_ros.recordings.storage.records import Record
from saliency_ros.recordings.video_packets import VideoPackets

_DELAY = 500_000_000  # nanoseconds that a frame and what belongs to it may be recorded apart
_MAX_AHEAD = 2**27  # bytes of messages that are read ahead for that
# How far past a frame's stamp each kind is of use. The inbox keeps only the newest of them.
_REACH = {"info": 0, "depth_info": 0, "depth": 50_000_000, "tf": 500_000_000}


class _Arrival(NamedTuple):
    """A message, or why it cannot be read."""

    record: Record
    message: Any  # for tf, the list of its transforms
    stamp: int = 0


class BagCamera:
    """CameraInfo, depth and tf go by their stamps; steering goes by when it was recorded."""

    def __init__(self, bag: Bag, wanted: Wanted) -> None:
        self.topics, self.inbox = CameraTopics(bag.counts, wanted), Inbox()
        self._bag = bag
        self._settings = wanted.settings
        self._video, self._last_stamp = VideoPackets(), 0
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
        return [*self._bag.problems(), *self.topics.notes, *self._video.problems(), *refusals]

    def items(self) -> Iterator[Item]:
        """Yield each frame once the inbox has all that belongs to it."""
        self._take_latched()
        ahead, size, index = deque[_Arrival](), 0, 0
        beside: list[_Arrival] = []  # those that go by their stamps
        for arrival in itertools.chain(self._arrivals(), [None]):
            if arrival:
                ahead.append(arrival)
                size += len(arrival.record.data)
                beside += [arrival] * (self._role(arrival) in _REACH)
            while ahead and (
                not arrival
                or size > _MAX_AHEAD
                or abs(arrival.record.time - ahead[0].record.time) > _DELAY
            ):
                due = ahead.popleft()
                size -= len(due.record.data)
                if self._role(due) == "image":
                    beside = self._take_beside(beside, due)
                    yield Item(f"frame {index} of {self.topics.image}", partial(self._load, due))
                    index += 1
                elif self._role(due) not in _REACH:
                    self._take(due)
                while beside and due.record.time - beside[0].record.time > _DELAY:
                    self._take(beside.pop(0))

    def _take_latched(self) -> None:
        """A calibration and static transforms also hold for the frames recorded before them."""
        for role, count in (("info", 1), ("depth_info", 1), ("tf_static", None)):
            topics = [topic for topic, its in self.topics.roles.items() if its == role]
            for record in itertools.islice(self._bag.records(topics), count):
                self._take(_read(record), again=True)

    def _arrivals(self) -> Iterator[_Arrival]:
        for record in self._bag.records(self.topics.roles):
            arrival = _read(record)
            if self._role(arrival) == "image" and self._video.accepts(arrival.message):
                yield from self._decoded(record, self._video.decode(arrival.message))
                last = record
            else:
                yield arrival
        if self._video.started:
            yield from self._decoded(last, self._video.flush())

    def _decoded(self, record: Record, images: list[Any]) -> Iterator[_Arrival]:
        for image in images:
            yield _Arrival(record._replace(data=image.data), image, nanoseconds(image))

    def _take_beside(self, beside: list[_Arrival], frame: _Arrival) -> list[_Arrival]:
        """Take what belongs to a frame, and return the rest.

        After a loop, that rest has earlier stamps. Without stamps, the order of recording decides.
        """
        later, stamped = [], frame.stamp not in (0, self._last_stamp)
        self._last_stamp = frame.stamp
        for each in beside:
            before = each.record.time <= frame.record.time
            reached = each.stamp <= frame.stamp + _REACH[self._role(each)]
            if (reached and (before or each.stamp >= frame.stamp - _DELAY)) if stamped else before:
                self._take(each)
            else:
                later.append(each)
        return later

    def _take(self, arrival: _Arrival, again: bool = False) -> None:
        """A message that will come `again` is not counted if it is refused."""
        try:
            self._takers[self._role(arrival)](_message(arrival))
        except (InputError, AttributeError) as error:  # the latter, if its type has other fields
            if not again:
                self._refused[arrival.record.channel.topic] += 1
                self._first_refusal.setdefault(arrival.record.channel.topic, str(error))

    def _load(self, arrival: _Arrival) -> Frame:
        rectified = is_rectified(self.topics.image)
        try:
            return self.inbox.frame(_message(arrival), rectified, self._settings)
        except AttributeError as error:
            raise _other_fields(error) from None

    def _role(self, arrival: _Arrival) -> str:
        return self.topics.roles[arrival.record.channel.topic]


def _read(record: Record) -> _Arrival:
    try:
        if type_name(record.channel) in TF_TYPES:
            transforms = _transforms(record)
            return _Arrival(record, transforms, transforms[0][2] if transforms else 0)
        message = deserialise(record)
        if record.channel.kind.startswith("std_msgs"):  # these have no stamp
            return _Arrival(record, message)
        if hasattr(message, "timestamp"):  # Foxglove's messages have no header
            header = SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
            message = SimpleNamespace(header=header, format=message.format, data=message.data)
        return _Arrival(record, message, nanoseconds(message))
    except InputError as error:
        return _Arrival(record, error)
    except AttributeError as error:
        return _Arrival(record, _other_fields(error))


def _other_fields(error: AttributeError) -> InputError:
    return InputError(f"the bag defines its type without the usual fields ({error})")


def _transforms(record: Record) -> list[Transform]:
    """A humanoid sends thousands a second, so the usual kind is read without making messages."""
    if record.channel.encoding == "cdr" and record.data.startswith(PLAIN_CDR):
        return list(transforms_from_cdr(record.data))
    return transforms_in(deserialise(record))


def _message(arrival: _Arrival) -> Any:
    if isinstance(arrival.message, InputError):
        raise arrival.message
    return arrival.message
