"""Photos as people have them."""

import re
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import to_bgr
from saliency_ros.frames.encodings import decode_file

_SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"),
    *(".avif", ".heic", ".heif"),  # so that they are named where they cannot be read
)
_BEHIND_ALPHA = 128  # mid grey, against which both black and white things show


def is_photo(path: Path) -> bool:
    """Judge by the name. Hidden files, such as macOS's `._name.jpg`, are not photos."""
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and not path.is_dir()


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """Return a sort key that puts frame2 before frame10."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path.name


def photos_in(folder: Path) -> list[Path]:
    """List a folder's photos in natural order."""
    return sorted(filter(is_photo, folder.iterdir()), key=natural_order)


def _read_pixels(path: Path) -> np.ndarray:
    """Return grey or BGR in the file's own depth, upright by its EXIF orientation."""
    try:
        return decode_file(np.fromfile(path, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None


def read_photo(path: Path, behind: int = _BEHIND_ALPHA) -> np.ndarray:
    """Return 8-bit BGR as a viewer shows it: with the grey level `behind` transparent pixels."""
    pixels = _read_pixels(path)
    try:
        bgr = to_bgr(pixels)
        with Image.open(path) as image:
            if "A" not in image.getbands() and "transparency" not in image.info:
                return bgr
            alpha = np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))[..., 3:] / 255
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {error}") from None
    return np.rint(bgr * alpha + behind * (1 - alpha)).astype(np.uint8)


def write_photo(path: Path, image: np.ndarray) -> None:
    """Write in the format that the suffix names; unlike cv2.imwrite, a failure raises."""
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
