"""Depth as a small image of 1/depth in metres, in which 0 means no reading."""

import cv2
import numpy as np

from saliency_ros.base.jit import kernel
from saliency_ros.base.resize import picked
from saliency_ros.frames.depth_values import FARTHEST, NEAREST

_INSIDE = 0.8  # of an object's radius; readings further out may be the wall's
_FRONT = 0.35  # share of the readings around a point that must be nearer, to count as the object


def inverse_depth(depth: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Take uint16 millimetres or float metres of any size."""
    depth = picked(depth, shape)
    unit = 1000 if depth.dtype == np.uint16 else 1
    values = np.zeros(depth.shape, np.float32)
    read = (depth >= NEAREST * unit) & (depth <= FARTHEST * unit)
    return np.divide(np.float32(unit), depth, out=values, where=read)


def depth_limits(inverse: np.ndarray, unknown: tuple[float, float]) -> tuple[np.ndarray, ...]:
    """Return the least and greatest value near each cell, or `unknown` where it has no reading."""
    inverse, window = np.ascontiguousarray(inverse[::2, ::2]), np.ones((7, 7), np.uint8)
    greatest = np.where(inverse > 0, inverse, np.float32(unknown[1]))
    least = np.where(inverse > 0, inverse, np.float32(unknown[0]))
    return cv2.erode(least, window), cv2.dilate(greatest, window)


def object_depths(inverse: np.ndarray, pixels: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Return 1/depth of the objects around pixels (N, 2), or 0. Radii are in pixels too."""
    found = np.zeros(len(pixels))
    _object_depths(inverse, pixels, radii, found, np.empty(121, np.float32))
    return found


@kernel
def _object_depths(
    inverse: np.ndarray, pixels: np.ndarray, radii: np.ndarray, found: np.ndarray, seen: np.ndarray
) -> None:
    """Look in a disc that grows until it has readings; what stands in front is the object."""
    height, width = inverse.shape
    for i in range(len(pixels)):
        widest = max(int(_INSIDE * radii[i]), 1)
        reach = count = 0
        while count < 3 and reach < widest:
            reach = min(max(2 * reach, 1), widest)
            step, count = (reach + 4) // 5, 0
            total_across = total_down = 0
            for down in range(-reach, reach + 1, step):
                for across in range(-reach, reach + 1, step):
                    x, y = int(pixels[i, 0] + 0.5) + across, int(pixels[i, 1] + 0.5) + down
                    inside = across * across + down * down <= reach * reach
                    if inside and 0 <= x < width and 0 <= y < height and inverse[y, x] > 0:
                        at, count = count, count + 1
                        while at and seen[at - 1] < inverse[y, x]:  # nearest first
                            seen[at], at = seen[at - 1], at - 1
                        seen[at] = inverse[y, x]
                        total_across += across
                        total_down += down
            # Far readings that all lie to one side are the wall's, beside a point off centre.
            lopsided = 4 * (total_across**2 + total_down**2) > (count * reach) ** 2
            if lopsided and reach > max(radii[i] / 2, 1):
                count = 0
        found[i] = seen[int(_FRONT * count)] if count else 0.0
