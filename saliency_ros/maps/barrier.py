"""Minimum barrier distance to the image's border, by raster scans (Zhang et al. 2015)."""

import numpy as np
from numpy import float32 as f32
from numpy import uint64 as u64

from saliency_ros.base.jit import kernel

SCANS = 3


@kernel
def barrier_distance(planes: np.ndarray, entry: np.ndarray) -> np.ndarray:
    """Return per plane the least range of values that a path from the border must span.

    A path that starts at a border pixel has already spanned `entry` (H, W) there.
    """
    count, height, width = planes.shape
    # The span of each pixel's best path so far, with a margin all round that no path can leave.
    upper = np.full((height + 2, width + 2, count), f32(1e9), f32)
    lower = np.full((height + 2, width + 2, count), f32(-1e9), f32)
    for y in range(height):
        for x in range(0, width, 1 if y in (0, height - 1) else max(width - 1, 1)):
            for c in range(count):
                upper[y + 1, x + 1, c] = planes[c, y, x] + entry[y, x] / f32(2)
                lower[y + 1, x + 1, c] = planes[c, y, x] - entry[y, x] / f32(2)
    for scan in range(SCANS):
        step = -1 if scan % 2 else 1
        for i in range(height):
            y = i + 1 if step > 0 else height - i
            for j in range(width):
                x = j + 1 if step > 0 else width - j
                for c in range(count):
                    value = planes[c, u64(y - 1), u64(x - 1)]
                    high, low = upper[u64(y), u64(x), c], lower[u64(y), u64(x), c]
                    for from_y, from_x in ((u64(y - step), u64(x)), (u64(y), u64(x - step))):
                        new_high = max(upper[from_y, from_x, c], value)
                        new_low = min(lower[from_y, from_x, c], value)
                        if new_high - new_low < high - low:
                            high, low = new_high, new_low
                    upper[u64(y), u64(x), c], lower[u64(y), u64(x), c] = high, low
    distance = np.empty((count, height, width), f32)
    for c in range(count):
        for y in range(height):
            for x in range(width):
                distance[c, y, x] = upper[y + 1, x + 1, c] - lower[y + 1, x + 1, c]
    return distance
