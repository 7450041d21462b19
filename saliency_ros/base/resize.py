"""Changing an image's size at a cost that does not grow with the frame."""

import cv2
import numpy as np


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
        image = cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def reduced(image: np.ndarray, max_side: int) -> np.ndarray:
    """Reduce an image whose longer side is over `max_side`; 0 never reduces."""
    if 0 < max_side < max(image.shape[:2]):
        return resized(image, fitted(image.shape, max_side))
    return image


def sampled(image: np.ndarray, matrix: np.ndarray, side: int) -> np.ndarray:
    """Return a square whose pixels lie where a 2×3 matrix puts them. The image's edge repeats."""
    if image.shape[:2] == (1, 1):  # as in `resized`
        return resized(image, (side, side))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, (side, side), None, flags, cv2.BORDER_REPLICATE)
