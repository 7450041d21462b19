"""Run a kernel on horizontal bands of an image, one band a thread."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

MAX_THREADS = 16
_MIN_PIXELS = 100_000  # a smaller band is done before another thread has woken

# Plain threads serve because kernels release the GIL. numba's own parallel layer can abort the
# process when two threads enter it, as the main method and LGOH would.
_pool = cache(lambda: ThreadPoolExecutor(MAX_THREADS - 1, "saliency-band"))
os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def in_bands(work: Callable[[int, int], None], shape: tuple[int, ...], threads: int) -> None:
    """Call work(first_row, end_row) on up to `threads` bands, each from a multiple of 4."""
    height = shape[0]
    count = max(1, min(threads, height * shape[1] // _MIN_PIXELS, height // 4))
    edges = [height * i // count & ~3 for i in range(count)] + [height]
    others = [_pool().submit(work, edges[i], edges[i + 1]) for i in range(1, count)]
    work(0, edges[1])
    for other in others:
        other.result()
