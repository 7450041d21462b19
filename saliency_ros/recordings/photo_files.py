"""Decoding one photo, in whatever format Pillow opens, and HEIC."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import check_size, checked
from saliency_ros.frames.encodings import decode_file

# Pillow recognises these, but draws them only with other programs, or not at all.
_NOT_PHOTOS = ("BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF")
_KEYED_MODES = ("1", "L", "I", "I;16", "RGB")  # in which one value may stand for transparent
_LEVELS = {"L;2": 4, "L;4": 16}  # of such a PNG
_STRIP = 256  # rows that are converted at a time, so that a huge photo is not held many times


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """Open a photo by its content. Any failure, also inside the block, is an InputError."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd metadata, and of sizes that are checked here
            # Given a name, Pillow maps the file into memory, and then garbles a turned TIFF.
            with path.open("rb") as file, Image.open(file, formats=_formats()) as image:
                yield image
    except Image.UnidentifiedImageError:
        hint = "" if "HEIF" in _formats() else "; HEIC needs the Python package pillow-heif"
        raise InputError(f"{path}: it is not JPEG, PNG or another known image{hint}") from None
    except Exception as error:  # Pillow's many decoders raise many kinds for an odd file
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{path}: {cause}") from None


def read_pixels(path: Path) -> tuple[np.ndarray, np.ndarray | None]:
    """Return upright grey or BGR in the file's own depth, and any 8-bit alpha."""
    with opened(path) as image:
        check_size(*image.size)
        tiles = getattr(image, "tile", None)
        stored = str(tiles[0][3]) if tiles else ""  # names the layout in the file, as in "RGB;16B"
        key = image.info.get("transparency") if image.mode in _KEYED_MODES else None
        has_alpha = key is None and (
            "A" in image.mode.replace("LAB", "") or "transparency" in image.info
        )
        pixels = _by_opencv(path) if _suits_opencv(image, stored) else None
        alpha = None
        if pixels is None or has_alpha:
            upright = _upright(image)
            pixels = _by_pillow(upright) if pixels is None else pixels
            alpha = _converted(upright, "RGBA", [3])[..., 0] if has_alpha else None
        if key is not None:
            clear = np.array(key)[..., ::-1] if np.ndim(key) else _scaled(key, stored)
            clear = 255 * bool(key) if image.mode == "1" else clear
            alpha = (np.atleast_3d(pixels) != clear).any(2) * np.uint8(255)
        if alpha is not None and alpha.shape != pixels.shape[:2]:
            raise InputError("its orientation cannot be applied to its transparency")
        return checked(pixels), alpha


def _scaled(key: int, stored: str) -> int:
    """Only newer Pillows scale the clear level as they do the pixels. Its low bits stay alike."""
    levels = _LEVELS.get(stored)
    return key % levels * 255 // (levels - 1) if levels else key


@cache
def _formats() -> list[str]:
    with suppress(ImportError):  # the nodes run without it
        import pillow_heif

        pillow_heif.register_heif_opener()
    Image.init()
    return [name for name in Image.ID if name not in _NOT_PHOTOS]


def _suits_opencv(image: Image.Image, stored: str) -> bool:
    """OpenCV is the faster for JPEG, and keeps 16 bits where Pillow would drop or rescale them."""
    if image.format in ("JPEG", "MPO", "PPM"):
        return image.mode != "CMYK"
    return image.format in ("PNG", "TIFF") and (";16" in stored or image.mode.startswith("I;16"))


def _by_opencv(path: Path) -> np.ndarray | None:
    with suppress(InputError):  # Pillow then reads it, or says why not
        return decode_file(np.fromfile(path, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    return None


def _upright(image: Image.Image) -> Image.Image:
    image.load()  # this turns a TIFF, and then drops its orientation in all but old versions
    with suppress(Exception):  # damaged EXIF leaves the picture as it is stored
        if image.format != "TIFF" and image.getexif().get(0x0112, 1) != 1:
            turned = ImageOps.exif_transpose(image) or image
            image.close()  # frees its pixels
            return turned
    return image


def _by_pillow(image: Image.Image) -> np.ndarray:
    if image.mode == "F":
        return np.array(image)
    if image.mode.startswith("I"):
        values = np.asarray(image)
        if values.min() < 0 or values.max() > 65535:
            raise InputError("its values do not fit 16 bits without a sign")
        return values.astype(np.uint16)
    grey = image.mode in ("1", "L", "LA")
    return _converted(image, "L", [0]) if grey else _converted(image, "RGBA", [2, 1, 0])


def _converted(image: Image.Image, mode: str, channels: list[int]) -> np.ndarray:
    pixels = np.empty((image.height, image.width, len(channels)), np.uint8)
    for top in range(0, image.height, _STRIP):
        strip = image.crop((0, top, image.width, min(top + _STRIP, image.height))).convert(mode)
        pixels[top : top + _STRIP] = np.atleast_3d(np.asarray(strip))[..., channels]
    return pixels
