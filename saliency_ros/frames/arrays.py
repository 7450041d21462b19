"""Checking an image array, and bringing it to the 8-bit BGR that the methods read."""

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


def checked(image: np.ndarray) -> np.ndarray:
    """Return (H, W) or (H, W, 3) in 8 or 16 bits, or raise InputError.

    Accepts grey, BGR or BGRA, in 8 bits, 16 bits or floats in [0, 1]. Alpha is dropped.
    """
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
    return np.ascontiguousarray(image.reshape(image.shape[:2]) if channels == 1 else image)


def as_bgr(pixels: np.ndarray) -> np.ndarray:
    """Give grey pixels three channels."""
    return convert(pixels, cv2.COLOR_GRAY2BGR) if pixels.ndim == 2 else pixels


def lattice(pixels: np.ndarray) -> np.ndarray:
    """Return a few thousand evenly spread pixels."""
    step = max(1, min(pixels.shape[:2]) // 64) | 1
    return np.ascontiguousarray(pixels[::step, ::step])


def full_scale(value: int) -> int:
    """Return the highest value of the fewest of 8, 10, 12, 14 or 16 bits that hold this one."""
    return next(2**bits - 1 for bits in (8, 10, 12, 14, 16) if value < 2**bits)


def to_bgr(image: np.ndarray) -> np.ndarray:
    """Return 8-bit BGR in which 0 stays 0, as weights and masks need.

    Accepts what `checked` does. A camera's frames go through `Levels` instead.
    """
    image = checked(image)
    if image.dtype == np.uint16:
        image = cv2.convertScaleAbs(image, alpha=255 / full_scale(int(image.max())))
    return as_bgr(image)
