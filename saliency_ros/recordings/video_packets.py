"""H.264, H.265, VP9 and AV1 that a bag holds as one message a frame."""

import re
from types import SimpleNamespace
from typing import Any

import av

from saliency_ros.frames.encodings import video_codec
from saliency_ros.recordings.video_frames import BgrConverter

# The start of a slice of a picture. Some cameras send their parameter sets in messages without one.
_SLICES = {
    "h264": re.compile(rb"\0\0\x01[\x01\x21\x41\x61\x25\x45\x65]"),
    "hevc": re.compile(rb"\0\0\x01[\0-\x3f]"),
}
_MAX_HEADERS = 64  # more than any codec reorders
_MAX_PARAMETERS = 2**16  # bytes


class VideoPackets:
    """Turns one topic's CompressedImage, CompressedVideo or FFMPEGPacket messages into Images."""

    def __init__(self) -> None:
        self._decoder: Any = None
        self._converter, self._parameters = BgrConverter(), b""
        self._headers: dict[int, Any] = {}  # by the number of their packet
        self._packets = self._frames = 0

    def accepts(self, message: Any) -> bool:
        """Tell whether a message is a packet of video."""
        return hasattr(message, "data") and _codec(message) is not None

    def decode(self, message: Any) -> list[SimpleNamespace]:
        """Return the images that this packet completes, each with its own packet's header."""
        codec, data = _codec(message) or "", self._parameters + bytes(message.data)
        if not self._decoder:
            self._decoder = av.CodecContext.create("libdav1d" if codec == "av1" else codec, "r")
            self._decoder.thread_count = 1
        if codec in _SLICES and b"\0\0\x01" in data[:4] and not _SLICES[codec].search(data):
            self._parameters = data[-_MAX_PARAMETERS:]
            return []
        packet, self._parameters = av.Packet(data), b""
        self._packets += 1
        packet.pts, self._headers[self._packets] = self._packets, message.header
        self._headers.pop(self._packets - _MAX_HEADERS, None)
        return self._images(packet) if data else []  # an empty packet would end the stream

    def flush(self) -> list[SimpleNamespace]:
        """Return the images that the decoder still holds at the end."""
        return self._images(None)

    def problems(self) -> list[str]:
        """Count the packets that gave no image."""
        lost = self._packets - self._frames
        text = f"{lost} of {self._packets} video packets gave no frame"
        return [f"{text}: they come before the first key frame, or are damaged"] if lost > 0 else []

    def _images(self, packet: av.Packet | None) -> list[SimpleNamespace]:
        try:
            frames = [frame for frame in self._decoder.decode(packet) if frame.pts in self._headers]
        except av.FFmpegError:
            return []
        self._frames += len(frames)
        return [self._image(frame) for frame in frames]

    def _image(self, frame: Any) -> SimpleNamespace:
        pixels = self._converter.pixels(frame)
        return SimpleNamespace(
            header=self._headers[frame.pts],
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding="bgr8" if pixels.ndim == 3 else "mono16",
            is_bigendian=False,
            step=pixels[0].nbytes,
            data=pixels.data.cast("B"),
        )


def _codec(message: Any) -> str | None:
    field = "encoding" if hasattr(message, "pts") else "format"
    return video_codec(getattr(message, field, ""))
