"""Asking Linux to run a thread as soon as it wakes."""

import ctypes
import os
import platform
import struct
from collections.abc import Iterator
from contextlib import contextmanager

USUAL_SLICE = 0
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # glibc has no wrapper before 2.41
_SHORTEST_SLICE = 100_000  # nanoseconds
# Size, policy, flags, nice, priority, runtime, deadline and period, as in sched_setattr(2).
_ATTRIBUTES = struct.Struct("IIQiIQQQ")


@contextmanager
def waking_promptly() -> Iterator[None]:
    """Give the threads that start in this block the shortest time slice.

    From Linux 6.12, such a thread may interrupt others when it wakes, with no larger share of the
    CPU and no privilege. Older kernels ignore the request, and a real-time policy is left alone.
    """
    set_time_slice(_SHORTEST_SLICE)
    try:
        yield
    finally:
        set_time_slice(USUAL_SLICE)


def set_time_slice(nanoseconds: int) -> None:
    """Set this thread's. One that computes for long does best with USUAL_SLICE."""
    number = _SCHED_SETATTR.get(platform.machine())
    if number and os.sched_getscheduler(0) == os.SCHED_OTHER:
        fields = (_ATTRIBUTES.size, os.SCHED_OTHER, 0, os.nice(0), 0, nanoseconds, 0, 0)
        ctypes.CDLL(None).syscall(number, 0, _ATTRIBUTES.pack(*fields), 0)
