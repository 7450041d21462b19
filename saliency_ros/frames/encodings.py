"""sensor_msgs/Image and CompressedImage as arrays, from rclpy's messages or a bag's.

cv_bridge cannot do this job: it lacks `yuyv` and the NV formats, shears some padded rows, fails
to swap bytes on NumPy 2, and needs ROS.
"""

import io
import re
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import check_size, convert, to_bgr
from saliency_ros.frames.zstd import is_zstd, unpack_zstd


class _Packed(NamedTuple):
    channels: int
    depth: int  # bytes to a channel
    conversion: int | None


_FAMILIES = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, None),
    # OpenCV names a mosaic by its second row, ROS by its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_PACKED = {
    **{
        f"{name}{8 * depth}": _Packed(channels, depth, conversion)
        for name, (channels, conversion) in _FAMILIES.items()
        for depth in (1, 2)
    },
    **dict.fromkeys(("yuv422", "uyvy"), _Packed(2, 1, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), _Packed(2, 1, cv2.COLOR_YUV2BGR_YUY2)),
    "8UC1": _Packed(1, 1, None),
    "8UC3": _Packed(3, 1, None),
    "8UC4": _Packed(4, 1, cv2.COLOR_BGRA2BGR),
    "16UC1": _Packed(1, 2, None),
}
_HALF_CHROMA = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
# Limited-range BT.601, from (Y, U, V, 1) to (B, G, R). OpenCV has no code for nv24.
_BT601 = np.array(
    [[1.164, 2.018, 0, -276.93], [1.164, -0.391, -0.813, 135.49], [1.164, 0, 1.596, -222.91]]
)

ENCODINGS = (*_PACKED, *_HALF_CHROMA, "nv24")
_VIDEO_CODECS = {"h264": "264|avc", "hevc": "265|hevc", "vp9": "vp9", "av1": "av1"}
VIDEO_REMEDY = (
    "decode it with `ros2 run image_transport republish`, or have the camera publish raw or JPEG "
    "images; `saliency run` reads such video from a bag"
)


def video_codec(described: str) -> str | None:
    """Return FFmpeg's name for the video codec in a format such as 'H.264' or 'hevc_nvenc'."""
    text = described.lower()
    return next((name for name, words in _VIDEO_CODECS.items() if re.search(words, text)), None)


def decode(message: Any) -> np.ndarray:
    """Return an Image or CompressedImage as 8-bit BGR, or raise InputError with the cause."""
    return to_bgr(decode_pixels(message))


def decode_pixels(message: Any) -> np.ndarray:
    """Return an Image or CompressedImage as grey, BGR or BGRA in its own 8 or 16 bits."""
    message = unpack_zstd(message) if is_zstd(message) else message
    data = np.frombuffer(message.data, np.uint8)
    if hasattr(message, "format"):
        return _decode_compressed(message.format, data)
    if message.encoding not in ENCODINGS:
        raise InputError(
            f"the encoding '{message.encoding:.40}' is not a colour or grey image that can be read"
        )
    check_size(message.width, message.height)
    if message.encoding in _PACKED:
        return _decode_packed(message, data)
    if message.encoding in _HALF_CHROMA:
        if message.width % 2 or message.height % 2:
            raise InputError(f"{message.encoding} needs an even width and height")
        planes = cut_rows(message, data, message.height * 3 // 2, message.width)
        return cv2.cvtColor(planes, _HALF_CHROMA[message.encoding])
    return _decode_nv24(message, data)


def cut_rows(message: Any, data: np.ndarray, count: int, used: int) -> np.ndarray:
    """Cut the bytes into `count` rows and keep the first `used` of each."""
    about = f"{message.width}×{message.height} {message.encoding}"
    step = _step(message, data, count, used)
    if step < used:
        raise InputError(
            f"step is {step}, but a row of {about} has {used} bytes; data has {len(data)} bytes"
        )
    if len(data) < (count - 1) * step + used:  # the last row needs no padding
        raise InputError(f"data has {len(data)} bytes, but {about} needs {count * step}")
    return np.ndarray((count, used), np.uint8, data, strides=(step if count > 1 else used, 1))


def _step(message: Any, data: np.ndarray, count: int, used: int) -> int:
    """Simulators send 0, pixels or bits as the step. Believe the data if it is whole rows.

    Padding of a quarter of the width or more could instead be a channel of another encoding.
    """
    step, rest = divmod(len(data), count)
    whole = not rest and (step == used or (0 < step - used < message.width / 4 and step % 4 == 0))
    return step if whole else message.step


def _decode_packed(message: Any, data: np.ndarray) -> np.ndarray:
    channels, depth, conversion = _PACKED[message.encoding]
    if channels == 2 and message.width % 2:
        raise InputError(f"{message.encoding} needs an even width")
    pixels = np.ascontiguousarray(
        cut_rows(message, data, message.height, message.width * channels * depth)
    )
    if depth == 2:
        pixels = pixels.view(">u2" if message.is_bigendian else "<u2").astype(np.uint16)
    return _convert(pixels.reshape(message.height, message.width, channels), conversion)


def _decode_nv24(message: Any, data: np.ndarray) -> np.ndarray:
    height, width = message.height, message.width
    luma = cut_rows(message, data, 3 * height, width)[:height]
    step = _step(message, data, 3 * height, width)
    if len(data) < 3 * height * step:
        raise InputError(f"data has {len(data)} bytes, but nv24 needs {3 * height * step}")
    chroma = data[height * step : 3 * height * step].reshape(height, -1, 2)
    return cv2.transform(np.dstack([luma, chroma[:, :width]]), _BT601)


def _convert(pixels: np.ndarray, conversion: int | None) -> np.ndarray:
    if conversion is None:
        return pixels
    if pixels.shape[2:] in ((), (1,)) and min(pixels.shape[:2]) < 3:
        raise InputError("a Bayer mosaic needs at least 3×3 pixels")
    return convert(pixels, conversion)


def _decode_compressed(described: str, data: np.ndarray) -> np.ndarray:
    """The format reads '<encoding before>; <codec> compressed <encoding stored>', or less."""
    before, _, after = (part.strip() for part in described.partition(";"))
    if "compressedDepth" in described or before.startswith(("32F", "64F")):
        raise InputError(
            f"'{described:.60}' is depth, not a picture: choose a colour or mono topic"
        )
    try:
        pixels = decode_file(data, cv2.IMREAD_UNCHANGED)
    except InputError as error:
        if video_codec(described):
            raise InputError(f"'{described:.60}' is video: {VIDEO_REMEDY}") from None
        raise InputError(f"compressed image of format '{described:.60}': {error}") from None
    # Where no stored encoding is named, mosaics and TIFF were compressed as they came.
    unchanged = before.startswith("bayer") or after.startswith("tif")
    stored = after.partition("compressed")[2].strip() or (before if unchanged else "")
    if pixels.ndim == 2 and stored.startswith("bayer") and stored in _PACKED:
        return _convert(pixels, _PACKED[stored].conversion)
    swapped = pixels.ndim == 3 and stored.startswith("rgb")
    return _convert(pixels, cv2.COLOR_RGB2BGR if swapped else None)


def decode_file(data: np.ndarray, flags: int) -> np.ndarray:
    """Decode the bytes of an image file, once its header has passed the size limit."""
    if not len(data):
        raise InputError("it is empty")
    try:
        header = Image.open(io.BytesIO(data.data))
    except Image.DecompressionBombError as error:
        raise InputError(f"it is over the size limit ({error})") from None
    except (OSError, ValueError):
        raise InputError("it is not JPEG, PNG or another known kind of image") from None
    check_size(*header.size)
    try:
        if header.format == "JPEG" and data[-2:].tobytes() != b"\xff\xd9":
            header.load()  # raises if it is cut short, where OpenCV 4.5 would fill in grey
        pixels = cv2.imdecode(data, flags)
    except (OSError, cv2.error):
        pixels = None
    if pixels is None:
        raise InputError("it is damaged or cut short")
    return pixels
