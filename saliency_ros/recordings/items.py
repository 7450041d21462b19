"""What every kind of recording is read as."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from saliency_ros.frames.frame import Frame
from saliency_ros.frames.inbox import Inbox


class Item(NamedTuple):
    """A frame that is yet to be decoded, so that a bad one can be named and skipped."""

    name: str
    load: Callable[[], Frame]  # to be called before the next item is taken


@dataclass
class Source:
    """Frames of a `sequence` follow one another."""

    items: Iterator[Item]
    count: int | None
    problems: Callable[[], list[str]] = list  # what is lost or assumed, as far as items were read
    sequence: bool = True
    photos: bool = False  # items are files, named as such
    inbox: Inbox = field(default_factory=Inbox)  # holds the steering for the item just read
