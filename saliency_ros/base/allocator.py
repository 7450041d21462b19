"""glibc's allocator, which by default hands each frame's memory back and then faults it in anew."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST = 32 * 2**20  # bytes; glibc takes no larger threshold, and a 4K frame fits


def keep_freed_memory() -> None:
    """Reuse large blocks. Receiving a VGA frame otherwise costs over 600 page faults."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _LARGEST)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST)
