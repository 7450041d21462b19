"""FFmpeg's frames as arrays, for video files and for video in bags."""

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from saliency_ros.frames.arrays import check_size

_ROTATIONS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


class BgrConverter:
    """One for each stream, since FFmpeg takes long to set a conversion up."""

    def __init__(self, pixel_aspect: float = 1.0) -> None:
        """Frames whose pixels are `pixel_aspect` times as wide as high are given square ones."""
        self._pixel_aspect = pixel_aspect
        self._reformatter = VideoReformatter()

    def pixels(self, frame: av.VideoFrame) -> np.ndarray:
        """Return the frame as a player shows it, upright: 8-bit BGR, or 16-bit grey."""
        deep_grey = frame.format.name.startswith("gray1")  # thermal or depth, as FFV1 holds them
        width = max(round(frame.width * self._pixel_aspect), 1)
        check_size(width, frame.height)
        converted = self._reformatter.reformat(
            frame, width=width, format="gray16le" if deep_grey else "bgr24"
        )
        pixels = converted.to_ndarray()
        turn = _ROTATIONS.get(frame.rotation % 360)
        return np.ascontiguousarray(pixels) if turn is None else cv2.rotate(pixels, turn)
