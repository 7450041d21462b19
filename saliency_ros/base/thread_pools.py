"""OpenCV and BLAS each bring a pool of threads, but `threads` alone should decide the cores."""

import os


def limit_thread_pools() -> None:
    """Keep both to one thread. BLAS reads its setting once, when NumPy is first imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import cv2

    cv2.setNumThreads(1)
