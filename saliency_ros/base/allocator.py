"""Settings of glibc's allocator and Python's collector, whose defaults cost a frame time."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST = 32 * 2**20  # bytes; glibc takes no larger threshold, and a 4K frame fits


def keep_freed_memory() -> None:
    """Reuse large blocks. Receiving a VGA frame otherwise costs over 600 page faults."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _LARGEST)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST)


@contextmanager
def warming_up() -> Iterator[None]:
    """Collect garbage seldom while kernels compile, and never again look at what that leaves.

    A full collection walks all of numba's objects, which would later hold up several frames.
    numba would also load SciPy's BLAS where it is installed, which no kernel uses.
    """
    usual = gc.get_threshold()
    gc.set_threshold(50_000, 50, 100)
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules["scipy.linalg"] is None:
            del sys.modules["scipy.linalg"]
        gc.collect()
        gc.freeze()
        gc.set_threshold(*usual)
