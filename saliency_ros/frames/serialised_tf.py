"""Reading a TFMessage from its bytes, several times faster than rclpy can build its objects."""

import struct

from saliency_ros.base.errors import InputError
from saliency_ros.geometry.transforms import Transform

PLAIN_CDR = b"\0\1"  # begins a message in little-endian CDR, which is what ROS 2 sends today
_COUNT = struct.Struct("<I").unpack_from
_STAMP_AND_COUNT = struct.Struct("<iII").unpack_from
_RIGID = struct.Struct("<7d").unpack_from


def transforms_from_cdr(data: bytes) -> list[Transform]:
    """Read one that begins with PLAIN_CDR, or raise InputError.

    After four bytes of preamble, each number lies at a multiple of its own size, and each string
    is a count and that many bytes, of which the last is zero.
    """
    transforms: list[Transform] = []
    body, at = data[4:], 4
    try:
        for _ in range(_COUNT(body)[0]):
            seconds, nanoseconds, size = _STAMP_AND_COUNT(body, at)
            parent = body[at + 12 : at + 11 + size].decode()
            at = (at + 12 + size + 3) & ~3
            (size,) = _COUNT(body, at)
            child = body[at + 4 : at + 3 + size].decode()
            at = (at + 4 + size + 7) & ~7
            transforms.append((parent, child, seconds * 10**9 + nanoseconds, _RIGID(body, at)))
            at += 56
    except (struct.error, UnicodeDecodeError):
        raise InputError("it is damaged or cut short") from None
    return transforms
