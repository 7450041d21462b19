"""The CameraInfo messages of one image topic, and which of them belongs to an image."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.transforms import same_frame

_KEPT = 64  # messages


class _Info(NamedTuple):
    """rclpy's fields are slow to read, so those that each frame searches are read once."""

    stamp: int
    frame_id: str
    message: Any


class Calibrations:
    """One thread may add while another reads."""

    def __init__(self) -> None:
        self._infos: deque[_Info] = deque(maxlen=_KEPT)

    def add(self, message: Any) -> None:
        """Take a CameraInfo."""
        self._infos.appendleft(_Info(nanoseconds(message), message.header.frame_id, message))

    def find(self, stamp: int, frame_id: str, foreign: Callable[[str], bool]) -> Any:
        """Return the CameraInfo of an image's stamp, else the latest, else None.

        Some drivers misname its frame, so any other serves too unless that frame is `foreign`.
        """
        infos = list(self._infos)
        own = [info for info in infos if info.frame_id == frame_id]
        own = own or [
            info
            for info in infos
            if same_frame(info.frame_id, frame_id) or not foreign(info.frame_id)
        ]
        own = [info for info in own if info.stamp == stamp] or own
        return own[0].message if own else None
