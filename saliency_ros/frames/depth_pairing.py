"""Finding the depth image that belongs to a frame, without ever waiting for it."""

from collections import deque
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.depth import decode_depth
from saliency_ros.frames.topics import nanoseconds

MAX_GAP = 100_000_000  # nanoseconds between the stamps of a frame and its depth
_KEPT = 10  # messages
_STOPPED = 60  # frames without a new depth image; this also holds where stamps stand still


class _Waiting(NamedTuple):
    stamp: int
    frame_id: str
    message: Any


class PairedDepth(NamedTuple):
    """A depth image in its own view and unit."""

    values: np.ndarray
    stamp: int
    frame_id: str
    own_frame: bool  # whether that is the frame of the camera's images


class DepthPairing:
    """Keeps the last few messages, and decodes only those that a frame takes."""

    def __init__(self) -> None:
        self._waiting: deque[_Waiting] = deque(maxlen=_KEPT)
        self._frames_since = 0
        self._decoded: tuple[Any, np.ndarray] | None = None

    def add(self, message: Any) -> None:
        """Take an Image or a CompressedImage."""
        self._waiting.appendleft(_Waiting(nanoseconds(message), message.header.frame_id, message))
        self._frames_since = 0

    def nearest(self, stamp: int, frame_ids: Collection[str]) -> PairedDepth | None:
        """Return an image's depth, or None if none has ever come, or raise InputError.

        Depth in one of the image's `frame_ids`, or in none, goes before any other on the topic.
        """
        waiting = list(self._waiting)
        if not waiting:
            return None
        self._frames_since += 1
        if self._frames_since > _STOPPED:
            raise InputError(f"depth is missing: none has come for over {_STOPPED} frames")
        names = {"", *(name.lstrip("/") for name in frame_ids)}
        own = [each for each in waiting if each.frame_id.lstrip("/") in names]
        chosen = min(own or waiting, key=lambda each: abs(each.stamp - stamp))
        behind = stamp - chosen.stamp
        if abs(behind) > MAX_GAP:
            raise InputError(
                f"depth is late: the nearest is {behind / 1e9:.2f} s older than the frame"
                if behind > 0
                else f"depth is early: the nearest is {-behind / 1e9:.2f} s newer than the frame"
            )
        if not self._decoded or self._decoded[0] is not chosen.message:
            self._decoded = chosen.message, decode_depth(chosen.message)
        return PairedDepth(self._decoded[1], chosen.stamp, chosen.frame_id, own_frame=bool(own))
