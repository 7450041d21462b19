"""The 3×3 Gaussian of `rcs`, as rounded averages of bytes: one instruction for a whole vector."""

import numpy as np
from numpy import uint64 as u64

from saliency_ros.base.jit import inline, kernel


@inline
def _average(a: np.uint8, b: np.uint8) -> np.uint8:
    return np.uint8((np.uint16(a) + np.uint16(b) + 1) >> 1)


@kernel
def blur_row(rows: np.ndarray, y: int, scratch: np.ndarray, planes: np.ndarray) -> None:
    """Blur row y of interleaved BGR (H, 3·W) into planes (3, W); scratch is (2, 3·W + 6) bytes."""
    height, size = rows.shape
    above, here, below = u64(max(y - 1, 0)), u64(y), u64(min(y + 1, height - 1))
    for i in range(size):
        scratch[0, i + 3] = _average(_average(rows[above, i], rows[below, i]), rows[here, i])
    for i in range(3):
        scratch[0, i], scratch[0, size + 3 + i] = scratch[0, i + 3], scratch[0, size + i]
    for i in range(size):
        scratch[1, i] = _average(_average(scratch[0, i], scratch[0, i + 6]), scratch[0, i + 3])
    for x in range(planes.shape[1]):
        for channel in range(3):
            planes[channel, x] = scratch[1, 3 * x + channel]
