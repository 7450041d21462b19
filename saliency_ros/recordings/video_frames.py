"""FFmpeg's frames as arrays, for video files and for video in bags."""

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

_ROTATIONS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


class BgrConverter:
    """One for each stream, since FFmpeg takes long to set a conversion up."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def pixels(self, frame: av.VideoFrame) -> np.ndarray:
        """Return the frame upright, as a phone's player shows it: 8-bit BGR, or 16-bit grey."""
        deep_grey = frame.format.name.startswith("gray1")  # thermal or depth, as FFV1 holds them
        converted = self._reformatter.reformat(frame, format="gray16le" if deep_grey else "bgr24")
        pixels, turn = converted.to_ndarray(), _ROTATIONS.get(frame.rotation % 360)
        return np.ascontiguousarray(pixels) if turn is None else cv2.rotate(pixels, turn)
