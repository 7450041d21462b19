"""Photos as people have them: alone, or in a folder."""

import re
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import to_bgr
from saliency_ros.frames.frame import Frame
from saliency_ros.frames.levels import Levels
from saliency_ros.recordings.photo_files import opened, read_pixels

# A file with such a name is named if it cannot be read. Others count only if they can.
_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"),
    *(".avif", ".heic", ".heif"),
)
_BEHIND_ALPHA = 128  # mid grey, against which both black and white things show


def is_photo(path: Path) -> bool:
    """Tell whether a file is a photo by its content, or is named as one."""
    if path.suffix.lower() in _SUFFIXES:
        return not path.is_dir()
    if path.is_file():
        with suppress(InputError), opened(path):
            return True
    return False


def may_be_video(path: Path) -> bool:
    """Tell whether a file is no photo, an animation, or what may be the first JPEG of many."""
    with suppress(InputError), opened(path) as image:
        if image.format == "JPEG":
            return path.suffix.lower() not in _SUFFIXES
        return getattr(image, "is_animated", False)
    return True


def natural_order(path: Path, decimals: bool = True) -> tuple[list[str | Decimal], str]:
    """Return a sort key that puts frame2 before frame10, and the time 10.033 before 10.1."""
    decimal = r"(?<![0-9]\.)(?<![0-9])[0-9]+\.[0-9]+(?![0-9]|\.[0-9])|" * decimals  # but no date
    parts = re.split(f"({decimal}[0-9]+)", path.name.casefold())
    return [Decimal(part) if i % 2 else part for i, part in enumerate(parts)], path.name


def photos_in(folder: Path) -> list[Path]:
    """List a folder's photos in natural order, without hidden files such as macOS's `._a.jpg`."""
    photos = [path for path in folder.iterdir() if path.name[0] != "." and is_photo(path)]
    # With both take2.1 and take2.10, what follows the dot is a count and not a fraction.
    keys = [{tuple(natural_order(path, way)[0]) for path in photos} for way in (True, False)]
    return sorted(photos, key=lambda path: natural_order(path, len(keys[0]) >= len(keys[1])))


def photo_frame(path: Path, stamp: int = 0, levels: Levels | None = None) -> Frame:
    """Read a photo as a viewer shows it. A sequence of them shares its `levels`."""
    pixels, alpha = read_pixels(path)
    frame = Frame(pixels, stamp, levels=levels)
    _blend(frame.bgr, alpha, _BEHIND_ALPHA)
    return frame


def read_photo(path: Path) -> np.ndarray:
    """Return a photo as 8-bit BGR, or raise InputError."""
    return photo_frame(path).bgr


def read_values(path: Path) -> np.ndarray:
    """Return a mask or a map as its brightest channel in 8 bits; transparent pixels are 0."""
    pixels, alpha = read_pixels(path)
    bgr = to_bgr(pixels)
    _blend(bgr, alpha, 0)
    return bgr.max(2)


def _blend(bgr: np.ndarray, alpha: np.ndarray | None, behind: int) -> None:
    """Put a grey level behind transparent pixels, in place and a row at a time to spare memory."""
    if alpha is not None:
        for row in np.flatnonzero(alpha.min(1) < 255):
            bgr[row] = (bgr[row] - np.float32(behind)) * (alpha[row, :, None] / 255) + behind + 0.5


def write_photo(path: Path, image: np.ndarray) -> None:
    """Write in the format that the suffix names; unlike cv2.imwrite, a failure raises."""
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
