"""Random centre-surround saliency in its limit, in one pass over the frame.

Rows are blurred, converted to Lab and compared with their surround while they are in the
first-level cache. Every inner loop is straight arithmetic without table look-ups, which LLVM
vectorises; the comparison is in 16-bit fixed point, which doubles the pixels in a vector.
Indices that do not count up from zero are unsigned, since numba tests signed ones for a wrap.
"""

from functools import lru_cache

import numpy as np
from numpy import float32 as f32
from numpy import int16 as i16
from numpy import uint64 as u64

from saliency_ros.base.bands import in_bands
from saliency_ros.base.jit import contiguous, helper, inline, kernel
from saliency_ros.maps.blur import blur_row
from saliency_ros.maps.lab import UNIT, convert_run
from saliency_ros.maps.rcs_grid import LEVELS, WEIGHT_UNIT, surround_grid

_TO_LAB = f32(2**16 / (UNIT * WEIGHT_UNIT))


def rcs(bgr: np.ndarray, threads: int = 1) -> np.ndarray:
    """Return each pixel's contrast with the rest of the image, weighted by 1/r, in Lab units."""
    bgr = contiguous(bgr, np.uint8)
    levels, weights, cell = surround_grid(bgr)
    contrast = _aligned(*bgr.shape[:2])
    height, width = contrast.shape
    along = _along(cell)

    def fill(first: int, end: int) -> None:
        scratch = (
            np.empty((2, 3 * width + 6), np.uint8),
            np.empty((3, width), np.uint8),
            np.empty((3, width), f32),
            np.empty((2, 4, 3, width), i16),
            np.empty((3, LEVELS, 2, (weights.shape[1] - 1) * cell), i16),
        )
        _band(bgr.reshape(height, -1), levels, weights, along, contrast, first, end, scratch)

    in_bands(fill, contrast.shape, threads)
    return contrast


@lru_cache(maxsize=8)
def _along(cell: int) -> np.ndarray:
    """Return how far each pixel of a cell lies past its middle, in cells times 2¹⁶."""
    return (2**16 * (2 * np.arange(cell) + 1) // (2 * cell) - 2**15).astype(i16)


def _aligned(height: int, width: int) -> np.ndarray:
    """Allocate on a cache line. NumPy's 16 bytes would split every second vector over two."""
    spare = np.empty(height * width + 16, f32)
    start = -spare.__array_interface__["data"][0] % 64 // 4
    return spare[start : start + height * width].reshape(height, width)


@kernel
def _band(
    rows: np.ndarray,
    levels: np.ndarray,
    weights: np.ndarray,
    along: np.ndarray,
    contrast: np.ndarray,
    first: int,
    end: int,
    scratch: tuple[np.ndarray, ...],
) -> None:
    """Fill rows `first` to `end`, four at a time, which share their weights."""
    (height, width), cell = contrast.shape, len(along)
    blurring, planes, xyz, colours, ramps = scratch
    lab, channels = colours[0], colours[1]
    for top in range(first, end, 4):
        if top == first or top % cell == 0:
            _spread(weights[top // cell], weights[top // cell + 1], along, ramps)
        for j in range(len(lab)):
            blur_row(rows, min(top + j, height - 1), blurring, planes)
            convert_run(planes, xyz, lab[j])
        down = i16(2**16 * (top % cell + 2) // cell - 2**15)
        _compare(lab, levels, ramps, down, channels)
        for j in range(min(4, end - top)):
            for x in range(width):
                squares = f32(0)
                for channel in range(3):
                    squares += f32(channels[j, channel, x]) ** 2
                contrast[u64(top + j), x] = np.sqrt(squares) * _TO_LAB


@inline
def _times(a: i16, b: i16) -> i16:
    """Return a·b / 2¹⁶, which is one instruction for a whole vector."""
    return i16(np.int32(np.int32(a) * np.int32(b)) >> 16)


@helper
def _spread(above: np.ndarray, below: np.ndarray, along: np.ndarray, ramps: np.ndarray) -> None:
    """For every column between two rows of nodes, find the weights midway and their change."""
    cell = len(along)
    for channel in range(len(ramps)):
        for k in range(ramps.shape[1]):
            for node in range(len(above) - 1):
                a, b = above[node, channel, k], above[node + 1, channel, k]
                c, d = below[node, channel, k], below[node + 1, channel, k]
                middle, across = i16((a + b + c + d + 2) // 4), i16((b + d - a - c) // 2)
                change, twist = i16((c + d - a - b) // 2), i16(d - c - b + a)
                for i in range(cell):
                    x = u64(node * cell + i)
                    ramps[channel, k, 0, x] = middle + _times(across, along[i])
                    ramps[channel, k, 1, x] = change + _times(twist, along[i])


@helper
def _compare(
    lab: np.ndarray, levels: np.ndarray, ramps: np.ndarray, down: i16, out: np.ndarray
) -> None:
    """Compute Σk w_k(x) · |level_k - I(x)| for four rows, `down` / 2¹⁶ cells past midway."""
    for channel in range(len(levels)):
        for x in range(lab.shape[2]):
            a = b = c = d = i16(0)
            for k in range(LEVELS):
                weight = i16(ramps[channel, k, 0, x] + _times(ramps[channel, k, 1, x], down))
                level = levels[channel, k]
                a = i16(a + _times(weight, abs(i16(lab[0, channel, x] - level))))
                b = i16(b + _times(weight, abs(i16(lab[1, channel, x] - level))))
                c = i16(c + _times(weight, abs(i16(lab[2, channel, x] - level))))
                d = i16(d + _times(weight, abs(i16(lab[3, channel, x] - level))))
            out[0, channel, x], out[1, channel, x] = a, b
            out[2, channel, x], out[3, channel, x] = c, d
