"""Finding the depth image that belongs to a frame, without ever waiting for it."""

from collections import deque
from typing import Any

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.depth import decode_depth
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.transforms import same_frame

MAX_GAP = 100_000_000  # nanoseconds between the stamps of a frame and its depth
_KEPT = 10  # messages
_STOPPED = 60  # frames without a new depth image; this also holds where stamps stand still


class DepthPairing:
    """Keeps the last few messages, and decodes only those that a frame takes."""

    def __init__(self) -> None:
        self._messages: deque[Any] = deque(maxlen=_KEPT)
        self._frames_since = 0
        self._decoded: tuple[Any, np.ndarray] | None = None

    def add(self, message: Any) -> None:
        """Take an Image or a CompressedImage."""
        self._messages.append(message)
        self._frames_since = 0

    def nearest(self, stamp: int, frame_id: str) -> tuple[np.ndarray | None, int]:
        """Return depth and its stamp, or None if none has ever come, or raise InputError."""
        messages = list(self._messages)[::-1]
        if not messages:
            return None, 0
        self._frames_since += 1
        if self._frames_since > _STOPPED:
            raise InputError(f"depth is missing: none has come for over {_STOPPED} frames")
        own = [each for each in messages if same_frame(each.header.frame_id or frame_id, frame_id)]
        if not own:
            raise InputError(
                f"depth is in the optical frame '{messages[0].header.frame_id:.60}' and the image "
                f"in '{frame_id:.60}': choose the depth topic that is aligned to the image"
            )
        message = min(own, key=lambda each: abs(nanoseconds(each) - stamp))
        behind = stamp - nanoseconds(message)
        if abs(behind) > MAX_GAP:
            raise InputError(
                f"depth is late: the nearest is {behind / 1e9:.2f} s older than the frame"
                if behind > 0
                else f"depth is early: the nearest is {-behind / 1e9:.2f} s newer than the frame"
            )
        if not self._decoded or self._decoded[0] is not message:
            self._decoded = message, decode_depth(message)
        return self._decoded[1], nanoseconds(message)
