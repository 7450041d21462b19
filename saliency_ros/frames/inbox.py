"""Messages in, frames and steering out, for the node and for bags alike."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from saliency_ros.base.errors import InputError
from saliency_ros.frames.encodings import decode
from saliency_ros.frames.frame import Bias, Frame, Steering
from saliency_ros.frames.one_camera import OneCamera
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.camera import from_info


class Inbox:
    """Keeps what comes beside one camera's images. One thread may add while another reads."""

    def __init__(self) -> None:
        self._one_camera = OneCamera()
        self._infos: deque[Any] = deque(maxlen=64)
        self._biases: deque[Bias] = deque(maxlen=1)

    def add_info(self, message: Any) -> None:
        """Take a CameraInfo."""
        self._infos.append(message)

    def add_bias(self, message: Any) -> None:
        """Take an image of weights, or raise InputError."""
        self._biases.append(Bias(decode(message), nanoseconds(message)))

    def steering(self) -> Iterator[Steering]:
        """Hand over all that has come since the last call."""
        while self._biases:
            yield self._biases.popleft()

    def frame(self, message: Any, rectified: bool) -> Frame:
        """Decode an Image or CompressedImage and add its calibration, or raise InputError."""
        frame = Frame(decode(message), nanoseconds(message), None, message.header.frame_id)
        self._one_camera.admit(frame.frame_id)
        if info := self._info(frame):
            try:
                frame.camera, note = from_info(info, frame.bgr.shape, rectified)
            except InputError as error:
                note = f"{error}: using camera.horizontal_fov"
            frame.notes.update({"camera": note} if note else {})
        return frame

    def _info(self, frame: Frame) -> Any:
        """Take that of the frame's stamp, else the latest. Some drivers misname its frame."""
        infos = list(self._infos)[::-1]
        own = [info for info in infos if info.header.frame_id == frame.frame_id]
        own = own or [info for info in infos if not self._one_camera.saw(info.header.frame_id)]
        return min(own, key=lambda info: nanoseconds(info) != frame.stamp, default=None)
