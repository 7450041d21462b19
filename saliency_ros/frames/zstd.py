"""image_transport's `zstd`: a CompressedImage that holds an Image's fields and packed pixels."""

import struct
import zlib
from types import SimpleNamespace
from typing import Any

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import check_size

_FIELDS = struct.Struct("<IIBII")  # height, width, byte order, step, the encoding's length


def is_zstd(message: Any) -> bool:
    """Tell whether a message comes from this transport."""
    return getattr(message, "format", "").strip() == "zstd"


def unpack_zstd(message: Any) -> SimpleNamespace:
    """Return the fields of the Image, or raise InputError."""
    data = memoryview(message.data)
    if len(data) < _FIELDS.size:
        raise InputError("the zstd image is empty or cut short")
    height, width, big_endian, step, length = _FIELDS.unpack_from(data)
    check_size(width, height)
    encoding, packed = data[_FIELDS.size :][:length], data[_FIELDS.size + length :]
    if not packed:
        raise InputError("the zstd image is cut short")
    return SimpleNamespace(
        height=height,
        width=width,
        is_bigendian=big_endian,
        step=step,
        encoding=str(encoding, "utf-8", "replace"),
        data=_unpacked(packed, height * (8 * width + 4096)),  # the widest pixels, in padded rows
    )


def _unpacked(packed: memoryview, limit: int) -> bytes:
    """The transport packs with zlib, despite its name."""
    try:
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, limit)
    except zlib.error as error:
        raise InputError(f"the zstd image is damaged, or not packed with zlib ({error})") from None
