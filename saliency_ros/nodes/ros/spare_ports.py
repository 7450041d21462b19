"""Holding a whole frame in receive buffers that are each too small for it.

Linux's usual limit of 208 KiB holds six of a VGA frame's fifteen fragments, and a camera on this
machine can send them all before a reader wakes. Fast DDS sends every fragment to each port that a
reader announces, so the node announces two spare ones. A socket filter lets each of those keep only
every other one of the fragments that the main port may have no room for.
"""

import contextlib
import ctypes
import os
import socket
import stat
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

_FRAGMENT = 68_000  # bytes that the kernel charges for one
_SO_ATTACH_FILTER = 26

# Classic BPF, from linux/filter.h. A is the accumulator, and X the index.
_LOAD_HALF, _LOAD_BYTE_AT_X, _SET_X, _AND = 0x28, 0x50, 0x01, 0x54
_IF_EQUAL, _IF_ABOVE, _IF_BITS, _RETURN = 0x15, 0x25, 0x45, 0x06
# RTPS, after the 8 bytes of UDP's header.
_VENDOR_AT, _FIRST_SUBMESSAGE_AT, _FRAGMENT_NUMBER_AT = 14, 28, 24
_EPROSIMA, _INFO_TS, _DATA_FRAG, _INFO_TS_SIZE, _LITTLE_ENDIAN = 0x010F, 0x09, 0x16, 12, 1


def free_ports() -> list[int]:
    """Return two UDP ports that are free on the loopback interface."""
    with socket.socket(type=socket.SOCK_DGRAM) as a, socket.socket(type=socket.SOCK_DGRAM) as b:
        for probe in (a, b):
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in (a, b)]


def share_fragments(ports: Sequence[int], buffer: int) -> None:
    """Filter this process's sockets on the two spare ports. Where that fails, both keep all."""
    first = max(2 * buffer // _FRAGMENT - 1, 0)  # the kernel doubles what is asked for
    for found in _own_sockets():
        with found, contextlib.suppress(OSError):
            udp = (found.family, found.type) == (socket.AF_INET, socket.SOCK_DGRAM)
            if udp and (port := found.getsockname()[1]) in ports:
                program = ctypes.create_string_buffer(code := _filter(first, ports.index(port)))
                description = struct.pack("HP", len(code) // 8, ctypes.addressof(program))
                found.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, description)


def _own_sockets() -> Iterator[socket.socket]:
    for name in list(Path("/proc/self/fd").glob("*")):
        with contextlib.suppress(OSError):  # it has been closed meanwhile
            if stat.S_ISSOCK(name.stat().st_mode):
                yield socket.socket(fileno=os.dup(int(name.name)))


def _filter(first: int, parity: int) -> bytes:
    """Drop Fast DDS's fragments up to number `first`, and the later ones of the other parity.

    Anything else is kept: other vendors may send to just one of the ports.
    """
    # Operation, operand, and where to go if a test fails.
    steps = [
        (_LOAD_HALF, _VENDOR_AT, None),
        (_IF_EQUAL, _EPROSIMA, "keep"),
        (_SET_X, _FIRST_SUBMESSAGE_AT, None),
        (_LOAD_BYTE_AT_X, 0, None),
        (_IF_EQUAL, _INFO_TS, "keep"),
        (_LOAD_BYTE_AT_X, _INFO_TS_SIZE, None),
        (_IF_EQUAL, _DATA_FRAG, "keep"),
        (_LOAD_BYTE_AT_X, _INFO_TS_SIZE + 1, None),
        (_IF_BITS, _LITTLE_ENDIAN, "keep"),
        (_LOAD_BYTE_AT_X, _INFO_TS_SIZE + _FRAGMENT_NUMBER_AT, None),
        (_IF_ABOVE, first, "drop"),
        (_AND, 1, None),
        (_IF_EQUAL, parity, "drop"),
        (_RETURN, 2**32 - 1, None),
        (_RETURN, 0, None),
    ]
    labels = {"keep": len(steps) - 2, "drop": len(steps) - 1}
    return b"".join(
        struct.pack("HBBI", operation, 0, labels[label] - index - 1 if label else 0, operand)
        for index, (operation, operand, label) in enumerate(steps)
    )
