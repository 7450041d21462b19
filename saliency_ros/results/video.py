"""An H.264 video whose frames keep their own times."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from saliency_ros.base.resize import reduced, resized

_MAX_SIDE = 1920
_MAX_GAP = 1.0  # seconds; a longer pause in the recording is shortened to this
_TICK = Fraction(1, 1000)
# Fragments of half a second play even after `kill -9`. Closing makes an ordinary MP4 of them.
_FRAGMENTS = {"movflags": "hybrid_fragmented", "frag_duration": "500000", "flush_packets": "1"}


class Video:
    """Takes its size from the first frame. OpenCV's wheels have no H.264, which browsers need."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._threads = threads
        self._file = av.open(str(path.resolve()), "w", container_options=_FRAGMENTS)
        self._stream: Any = None
        self._time = self._ticks = 0.0

    def add(self, bgr: np.ndarray, time: float) -> None:
        """Append a frame that was taken at `time` seconds."""
        if self._stream is None:
            # A fixed quantiser takes a third less time than a rate factor, which looks ahead.
            options = {"preset": "ultrafast", "qp": "27"}
            self._stream = self._file.add_stream("libx264", rate=30, options=options)
            height, width = (max(2, side & ~1) for side in reduced(bgr, _MAX_SIDE).shape[:2])
            codec = self._stream.codec_context
            codec.height = height
            codec.width = width
            codec.pix_fmt = "yuv420p"
            codec.time_base = _TICK
            # With two threads or more, x264 encodes a frame while the caller makes the next.
            codec.thread_type = "FRAME"
            codec.thread_count = self._threads + 1
        else:
            self._ticks += max(min(time - self._time, _MAX_GAP) / _TICK, 1)
        self._time = time
        codec = self._stream.codec_context
        bgr = resized(bgr, (codec.height, codec.width))
        planes: Any = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
        frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        frame.pts = int(self._ticks)
        frame.time_base = _TICK
        self._file.mux(self._stream.encode(frame))

    def close(self) -> None:
        """Finish the file."""
        if self._stream is not None:
            self._file.mux(self._stream.encode())
        self._file.close()
