"""A bag as a stream of messages, whether its files are read or `ros2 bag play` sends it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol

from saliency_ros.base.errors import InputError
from saliency_ros.frames.serialised_tf import PLAIN_CDR, transforms_from_cdr
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.transforms import transforms_in
from saliency_ros.recordings.bag_topics import TF_TYPES
from saliency_ros.recordings.storage.records import Channel, Record, type_name


class Arrival(NamedTuple):
    """A message, or the InputError that says why it cannot be read. Times are nanoseconds."""

    topic: str
    time: int  # of recording
    size: int  # bytes
    message: Any  # for tf, the list of its transforms
    stamp: int = 0  # 0 for a message without one


class Recording(Protocol):
    """`counts` has the messages by channel."""

    counts: Counter[Channel]

    def arrivals(self, roles: Mapping[str, str]) -> Iterator[Arrival]:
        """Yield the messages of these topics from the start, in the order of recording."""

    def problems(self) -> list[str]:
        """Say what is lost, as far as it has been read."""


def read_record(record: Record, deserialise: Callable[[Record], Any]) -> Arrival:
    """Read a record. `deserialise` returns its message, or raises InputError."""
    arrival = partial(Arrival, record.channel.topic, record.time, len(record.data))
    try:
        if type_name(record.channel) in TF_TYPES:
            # A humanoid sends thousands a second, so the usual kind is read without messages.
            if record.channel.encoding == "cdr" and record.data.startswith(PLAIN_CDR):
                transforms = list(transforms_from_cdr(record.data))
            else:
                transforms = transforms_in(deserialise(record))
            return arrival(transforms, transforms[0][2] if transforms else 0)
        message = deserialise(record)
        if hasattr(message, "timestamp"):  # Foxglove's messages have no header
            header = SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
            message = SimpleNamespace(header=header, format=message.format, data=message.data)
        if record.channel.kind.startswith("std_msgs"):
            return arrival(message)
        return arrival(message, nanoseconds(message))
    except InputError as error:
        return arrival(error)
    except AttributeError as error:
        return arrival(other_fields(error))


def other_fields(error: AttributeError) -> InputError:
    """Explain a field that a message lacks."""
    return InputError(f"the bag defines its type without the usual fields ({error})")
