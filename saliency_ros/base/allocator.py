"""glibc's allocator, which by default hands each frame's memory back and then faults it in anew."""

import ctypes
import gc

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST = 32 * 2**20  # bytes; glibc takes no larger threshold, and a 4K frame fits


def keep_freed_memory() -> None:
    """Reuse large blocks. Receiving a VGA frame otherwise costs over 600 page faults."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _LARGEST)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST)


def settle_memory() -> None:
    """After warm-up, hand back what compiling has left, and spare the rest from collection.

    A full collection walks all of numba's objects, which holds up several frames.
    """
    gc.collect()
    gc.freeze()
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
