"""What every kind of bag file offers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple


class Channel(NamedTuple):
    """A topic and how to read its messages."""

    topic: str
    kind: str  # the type, as the file spells it
    encoding: str  # `cdr` for ROS 2, `ros1`, or one that is not ROS's
    definition: str = ""  # of the type, as .msg or IDL, if the file has one


def type_name(channel: Channel) -> str:
    """Return the type without its package, such as `Image`."""
    return re.split("[/.:]", channel.kind)[-1]


class Record(NamedTuple):
    """One serialised message, and when it was recorded, in nanoseconds."""

    channel: Channel
    time: int
    data: bytes


class Storage:
    """One file. `counts` has its messages by channel; `damage` says why some cannot be read."""

    def __init__(self, path: Path) -> None:
        self.path, self.damage = path, ""
        self.counts: Counter[Channel] = Counter()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield all that can be read of these topics, in order of time. `damage` may be set."""
        raise NotImplementedError

    def _damaged(self, error: Exception) -> None:
        """Each library has its own errors for damage, so callers catch them all."""
        self.damage = self.damage or str(error) or type(error).__name__
