"""A frame, and any image array as the 8-bit BGR that the methods read."""

import cv2
import numpy as np

from saliency_ros.base.errors import InputError

MAX_SIDE = 16384
MAX_PIXELS = 2**26  # twice an 8K frame, and above a 64-megapixel photo


def check_size(width: int, height: int) -> None:
    """Refuse an empty or huge image; callers do this before they decode anything."""
    if width < 1 or height < 1:
        raise InputError(f"the image is empty ({width}×{height})")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"{width}×{height} is over the limit of {MAX_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE} pixels a side"
        )


def convert(image: np.ndarray, code: int) -> np.ndarray:
    """Call cv2.cvtColor, which in OpenCV 4.5 fails on a single pixel."""
    if image.shape[:2] == (1, 1):
        return cv2.cvtColor(image.repeat(2, 1), code)[:, :1]
    return cv2.cvtColor(image, code)


def to_8_bit(image: np.ndarray) -> np.ndarray:
    """Reduce 16 bits to 8. Sensors fill 8 to 16 of them, and no message says how many."""
    if image.dtype == np.uint8:
        return image
    # Judged on a lattice with its brightest few points left out, so that hot pixels do not count.
    step = max(1, min(image.shape[:2]) // 64) | 1
    lattice = image[::step, ::step].ravel()
    rank = len(lattice) - 1 - len(lattice) // 2000
    bright = int(np.partition(lattice, rank)[rank])
    bits = next(bits for bits in (8, 10, 12, 14, 16) if bright < 2**bits)
    return cv2.convertScaleAbs(image, alpha=255 / (2**bits - 1))


def to_bgr(image: np.ndarray) -> np.ndarray:
    """Accept grey, BGR or BGRA, in 8 bits, 16 bits or floats in [0, 1]. Alpha is dropped."""
    if not isinstance(image, np.ndarray):
        raise InputError(f"expected an image array, not {type(image).__name__}")
    channels = image.shape[2] if image.ndim == 3 else 1
    if image.ndim not in (2, 3) or channels not in (1, 3, 4):
        raise InputError(f"expected the shape (H, W), (H, W, 3) or (H, W, 4), not {image.shape}")
    check_size(image.shape[1], image.shape[0])
    if image.dtype.kind == "f":
        if not 0 <= image.min() <= image.max() <= 1:
            raise InputError("a float image must hold only values from 0 to 1")
        image = np.rint(image * 255).astype(np.uint8)
    elif image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"expected uint8, uint16 or float pixels, not {image.dtype}")
    if channels == 4:
        image = convert(image, cv2.COLOR_BGRA2BGR)
    image = to_8_bit(np.ascontiguousarray(image))
    return convert(image, cv2.COLOR_GRAY2BGR) if channels == 1 else image
