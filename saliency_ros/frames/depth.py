"""Depth images, raw or from the `compressedDepth` transport, as arrays."""

import struct
from typing import Any

import cv2
import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.base.jit import kernel
from saliency_ros.frames.arrays import check_size
from saliency_ros.frames.encodings import cut_rows, decode_file
from saliency_ros.frames.zstd import is_zstd, unpack_zstd

_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_HEADER = struct.Struct("<4xff")  # of compressedDepth: an unused enum, then A and B
_RVL_SIZE = struct.Struct("<II")
_PNG = b"\x89PNG"


def decode_depth(message: Any) -> np.ndarray:
    """Return uint16 or float32 in the sender's own unit, or raise InputError with the cause.

    A raw image shares the message's memory.
    """
    message = unpack_zstd(message) if is_zstd(message) else message
    data = np.frombuffer(message.data, np.uint8)
    if hasattr(message, "format"):
        try:
            return _decode_compressed(message.format, data)
        except InputError as error:
            raise InputError(f"depth of format '{message.format:.60}': {error}") from None
    kind = _pixel_type(message.encoding)
    check_size(message.width, message.height)
    rows = np.ascontiguousarray(
        cut_rows(message, data, message.height, message.width * kind.itemsize)
    )
    stored = kind.newbyteorder(">" if message.is_bigendian else "<")
    return rows.view(stored).astype(kind, copy=False)


def warm_up_depth() -> None:
    """Compile or load the RVL kernel."""
    _unpack_rvl(np.zeros(1, np.int32), np.zeros(1, np.uint16))


def _pixel_type(encoding: str) -> np.dtype:
    if encoding not in _TYPES:
        raise InputError(f"the encoding '{encoding:.40}' is not depth, which is 16UC1 or 32FC1")
    return np.dtype(_TYPES[encoding])


def _decode_compressed(described: str, data: np.ndarray) -> np.ndarray:
    """The format reads '<encoding>; compressedDepth <codec>'. Old versions name no codec."""
    encoding, _, codec = described.partition(";")
    metres = _pixel_type(encoding.strip()).kind == "f"
    bare = not metres and data[:4].tobytes() == _PNG  # as the `compressed` transport sends it
    payload = data if bare else data[_HEADER.size :]
    values = _decode_rvl(payload) if "rvl" in codec else decode_file(payload, cv2.IMREAD_UNCHANGED)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError("it does not hold one channel of 16 bits")
    if not metres:
        return values
    a, b = _HEADER.unpack_from(data.data)
    if not (0 < a < np.inf and -np.inf < b < 1):
        raise InputError(f"its header's quantisation is not usable: A is {a:g} and B is {b:g}")
    depth = np.subtract(values, b, dtype=np.float32)
    with np.errstate(all="ignore"):
        np.divide(a, depth, out=depth)
    depth[values == 0] = np.nan
    return depth


def _decode_rvl(data: np.ndarray) -> np.ndarray:
    if len(data) < _RVL_SIZE.size:
        raise InputError("it is cut short")
    width, height = _RVL_SIZE.unpack_from(data.data)
    check_size(width, height)
    words = data[_RVL_SIZE.size : len(data) // 4 * 4].view("<i4").astype(np.int32)
    values = np.zeros(height * width, np.uint16)
    if not _unpack_rvl(words, values):
        raise InputError("it is damaged or cut short")
    return values.reshape(height, width)


@kernel
def _unpack_rvl(words: np.ndarray, values: np.ndarray) -> bool:
    """Fill zeroed `values`, and tell whether the words held exactly that many (Wilson 2017).

    Numbers are written three bits to a nibble, lowest first, and the fourth bit says that more
    follow. They give a count of holes, a count of readings, and each reading's zigzag-coded
    difference from the last, and then begin again.
    """
    filled = number = shift = previous = 0
    readings = -1  # still to come in this run; -1 before the count of holes, 0 before their own
    for index in range(8 * len(words)):
        nibble = int(words[index >> 3]) >> (28 - 4 * (index & 7))
        number |= (nibble & 7) << shift
        shift += 3
        if nibble & 8:
            if shift > 30:
                return False
            continue
        if readings > 0:
            previous += (number >> 1) ^ -(number & 1)
            values[filled] = previous
            filled += 1
            readings = readings - 1 if readings > 1 else -1
        elif number > len(values) - filled:
            return False
        elif readings < 0:
            filled += number
            readings = 0
        else:
            readings = number if number else -1
        if filled == len(values):
            return True
        number = shift = 0
    return False
