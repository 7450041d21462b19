"""/tf as bytes: choosing what is worth reading, and reading it faster than rclpy builds objects."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.transforms import Transform

PLAIN_CDR = b"\0\1"  # begins a message in little-endian CDR, which is what ROS 2 sends today
BYTES_PER_SECOND = 3e6  # that are read at most; a transform has about 100
_BURST = 0.1 * BYTES_PER_SECOND
_SPACING = 9_000_000  # nanoseconds; transforms closer than this add nothing to an interpolation
_COUNT = struct.Struct("<I").unpack_from
_STAMP_AND_COUNT = struct.Struct("<iII").unpack_from
_RIGID = struct.Struct("<7d").unpack_from


def transforms_from_cdr(data: bytes) -> Iterator[Transform]:
    """Read a TFMessage that begins with PLAIN_CDR, or raise InputError.

    After four bytes of preamble, each number lies at a multiple of its own size, and each string
    is a count and that many bytes, of which the last is zero.
    """
    body, at = data[4:], 4
    try:
        for _ in range(_COUNT(body)[0]):
            seconds, nanoseconds, size = _STAMP_AND_COUNT(body, at)
            parent = body[at + 12 : at + 11 + size].decode()
            at = (at + 12 + size + 3) & ~3
            (size,) = _COUNT(body, at)
            child = body[at + 4 : at + 3 + size].decode()
            at = (at + 4 + size + 7) & ~7
            yield parent, child, seconds * 10**9 + nanoseconds, _RIGID(body, at)
            at += 56
    except (struct.error, UnicodeDecodeError):
        raise InputError("it is damaged or cut short") from None


class TfBudget:
    """Bounds the cost of /tf, and counts the messages that it has `skipped` to do so."""

    def __init__(self) -> None:
        self._allowance, self._allowed_at = _BURST, 0.0
        self.skipped = 0

    def chosen(self, batch: list[bytes], now: float) -> list[bytes]:
        """Return the messages to read, in order, of those that have come by `now` in seconds.

        Small messages go first, so that a flood of joints cannot crowd out the odometry.
        """
        earned, self._allowed_at = (now - self._allowed_at) * BYTES_PER_SECOND, now
        self._allowance, chosen = min(self._allowance + earned, _BURST), []
        for index in sorted(_spaced(batch), key=lambda index: len(batch[index])):
            if self._allowance > 0:
                self._allowance -= len(batch[index])
                chosen.append(index)
            else:
                self.skipped += 1
        return [batch[index] for index in sorted(chosen)]


def _spaced(batch: list[bytes]) -> Iterator[int]:
    """Index the newest of each kind of message, and going back from it about 100 a second.

    A kind is told by its length and first link, since a link has only one publisher.
    """
    kept: dict[tuple[int, str], int] = {}
    for index, data in reversed(list(enumerate(batch))):
        with suppress(InputError, StopIteration):
            if data.startswith(PLAIN_CDR):
                _, child, stamp, _ = next(transforms_from_cdr(data))
                kind = len(data), child
                if kind in kept and 0 < kept[kind] - stamp < _SPACING:
                    continue
                kept[kind] = stamp
        yield index
