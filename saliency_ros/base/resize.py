"""Changing an image's size at a cost that does not grow with the frame."""

from functools import lru_cache

import cv2
import numpy as np
from numpy import uint64 as u64

from saliency_ros.base.jit import kernel


def fitted(shape: tuple[int, ...], longer: float) -> tuple[int, int]:
    """Return the (height, width) of the same proportions with that longer side."""
    scale = longer / max(shape[:2])
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def resized(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize to (height, width). Each pixel of a reduction averages up to 4×4 of the source."""
    height, width = shape[:2]
    if image.shape[:2] == (height, width):
        return image
    if image.shape[:2] == (1, 1):  # OpenCV 4.5 mistakes one pixel for a scalar
        return image.repeat(height, 0).repeat(width, 1)
    # A general INTER_AREA costs more than a whole map; at a factor of exactly 2 it is fast.
    if image.shape[0] > 2 * height or image.shape[1] > 2 * width:
        if image.dtype == np.uint8 and image.shape[2:] == (3,):
            return _reduced_frame(image, height, width)
        image = cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def _reduced_frame(bgr: np.ndarray, height: int, width: int) -> np.ndarray:
    """On three channels this is twice as fast as OpenCV's two steps."""
    rows = np.ascontiguousarray(bgr).reshape(len(bgr), -1)
    rows.flags.writeable = False  # as some frames are, so that one compiled kernel serves all
    out = np.empty((height, width, 3), np.uint8)
    down = taps(len(bgr), height, 4)
    across = taps(bgr.shape[1], width, 4)
    _average_sixteen(rows, down, across, np.empty(rows.shape[1], np.uint16), out)
    return out


@lru_cache(maxsize=64)
def taps(pixels: int, cells: int, count: int) -> np.ndarray:
    """Divide a row of pixels into cells, and return `count` evenly spread indices for each."""
    places = (2 * np.arange(count * cells) + 1) * pixels // (2 * count * cells)
    return places.astype(np.uint32).reshape(cells, count)


@kernel
def _average_sixteen(
    rows: np.ndarray, down: np.ndarray, across: np.ndarray, sums: np.ndarray, out: np.ndarray
) -> None:
    """Add up four whole rows of interleaved BGR, which vectorises, and then four of their sums."""
    for y in range(len(down)):
        a, b, c, d = down[y, 0], down[y, 1], down[y, 2], down[y, 3]
        for i in range(len(sums)):
            sums[i] = rows[a, i] + rows[b, i] + rows[c, i] + rows[d, i]
        for x in range(len(across)):
            a, b, c, d = across[x, 0], across[x, 1], across[x, 2], across[x, 3]
            for channel in range(3):
                size, at = u64(3), u64(channel)
                total = sums[size * a + at] + sums[size * b + at]
                total += sums[size * c + at] + sums[size * d + at]
                out[y, x, channel] = (total + 8) >> 4


def reduced(image: np.ndarray, max_side: int) -> np.ndarray:
    """Reduce an image whose longer side is over `max_side`; 0 never reduces."""
    if 0 < max_side < max(image.shape[:2]):
        return resized(image, fitted(image.shape, max_side))
    return image


def picked(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize by picking pixels, as depth needs: blending would invent depths at every edge."""
    for axis in (0, 1):
        if image.shape[axis] != shape[axis]:
            image = image.take(taps(image.shape[axis], shape[axis], 1)[:, 0], axis)
    return image


def sampled(image: np.ndarray, matrix: np.ndarray, side: int) -> np.ndarray:
    """Return a square whose pixels lie where a 2×3 matrix puts them. The image's edge repeats."""
    if image.shape[:2] == (1, 1):  # as in `resized`
        return resized(image, (side, side))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, (side, side), None, flags, cv2.BORDER_REPLICATE)
