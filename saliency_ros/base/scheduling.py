"""Asking Linux to run a thread as soon as it wakes."""

import ctypes
import os
import platform
import struct

_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # glibc has no wrapper before 2.41
_KEEP_POLICY = 0x08
_SHORTEST_SLICE = 100_000  # nanoseconds
# Size, policy, flags, nice, priority, runtime, deadline and period, as in sched_setattr(2).
_ATTRIBUTES = struct.Struct("IIQiIQQQ")


def wake_promptly() -> None:
    """Give this thread, and those that it starts, the shortest time slice.

    From Linux 6.12, such a thread may interrupt others when it wakes, with no larger share of the
    CPU and no privilege. Older kernels ignore the request, and a real-time policy refuses it.
    """
    if number := _SCHED_SETATTR.get(platform.machine()):
        fields = (_ATTRIBUTES.size, 0, _KEEP_POLICY, os.nice(0), 0, _SHORTEST_SLICE, 0, 0)
        ctypes.CDLL(None).syscall(number, 0, _ATTRIBUTES.pack(*fields), 0)
