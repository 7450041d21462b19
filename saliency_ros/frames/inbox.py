"""Messages in, frames and steering out, for the node and for bags alike."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.depth_pairing import DepthPairing
from saliency_ros.frames.detections import read_detections
from saliency_ros.frames.encodings import decode, decode_pixels
from saliency_ros.frames.frame import Bias, Detections, Frame, Request, Steering
from saliency_ros.frames.levels import Levels
from saliency_ros.frames.one_camera import OneCamera
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.camera import from_info
from saliency_ros.geometry.transforms import (
    LateTransformError,
    TransformTree,
    same_frame,
    transforms_in,
)

_WAITING = 8  # requests, and messages of detections, that are kept for the next frame


class _Info(NamedTuple):
    """rclpy's fields are slow to read, so those that each frame searches are read once."""

    stamp: int
    frame_id: str
    message: Any


class Inbox:
    """Keeps what comes beside one camera's images. One thread may add while another reads."""

    def __init__(self) -> None:
        self._one_camera, self._levels = OneCamera(), Levels()
        self._infos: deque[_Info] = deque(maxlen=64)
        self._biases: deque[Bias] = deque(maxlen=1)
        self._requests: deque[tuple[np.ndarray, int, str]] = deque(maxlen=_WAITING)
        self._detections: deque[tuple[Detections, str]] = deque(maxlen=_WAITING)
        self._depths = DepthPairing()
        self._fixed_frame = ""  # as it was for the last frame
        self.transforms = TransformTree()

    def add_info(self, message: Any) -> None:
        """Take a CameraInfo."""
        self._infos.append(_Info(nanoseconds(message), message.header.frame_id, message))

    def add_bias(self, message: Any) -> None:
        """Take an image of weights, or raise InputError."""
        self._biases.append(Bias(decode(message), nanoseconds(message)))

    def add_depth(self, message: Any) -> None:
        """Take a depth Image or CompressedImage. The frame that takes it notes any fault in it."""
        self._depths.add(message)

    def add_transforms(self, message: Any, static: bool) -> None:
        """Take a TFMessage's sound transforms, and raise InputError if it has another."""
        self.transforms.add(transforms_in(message), static)

    def add_request(self, message: Any) -> None:
        """Take a PointStamped to look at, or raise InputError."""
        point = np.array([message.point.x, message.point.y, message.point.z], float)
        if not np.abs(point).max() < 1e100:
            raise InputError(f"a point to look at must be finite, not {tuple(point.tolist())}")
        self._requests.append((point, nanoseconds(message), message.header.frame_id))

    def add_detections(self, message: Any) -> None:
        """Take a Detection2DArray, or raise InputError."""
        self._detections.append(read_detections(message))

    def steering(self, frame: Frame) -> Iterator[Steering]:
        """Hand over all that has come since the last call. The frame's notes name what is refused.

        Requests are in the frame's optical frame. An empty frame_id is taken to mean that one.
        """
        for _ in range(len(self._biases)):
            yield self._biases.popleft()
        for _ in range(len(self._detections)):
            detections, frame_id = self._detections.popleft()
            if same_frame(frame_id or frame.frame_id, frame.frame_id):
                yield detections
            else:
                frame.notes["detections"] = (
                    f"refused detections in '{frame_id:.60}': they must be of this camera's "
                    f"images, which are in '{frame.frame_id:.60}'"
                )
        for _ in range(len(self._requests)):
            point, stamp, frame_id = self._requests.popleft()
            try:
                yield self._request(point, stamp, frame_id, frame)
            except InputError as error:
                frame.notes["look_at"] = f"refused a point to look at in '{frame_id:.60}': {error}"

    def frame(
        self, message: Any, rectified: bool, fixed_frame: str = "", hurried: bool = False
    ) -> Frame:
        """Decode an Image or CompressedImage, or raise InputError.

        Adds the calibration, depth and pose that have come by now, and notes what is amiss.
        A `hurried` caller calls `review` itself, once it has answered the frame.
        """
        pixels, frame_id = decode_pixels(message), message.header.frame_id
        self._one_camera.admit(frame_id)
        frame = Frame(pixels, nanoseconds(message), None, frame_id, levels=self._levels)
        if not hurried:
            self.review(frame)
        if info := self._info(frame):
            try:
                frame.camera, note = from_info(info, frame.bgr.shape, rectified)
            except InputError as error:
                note = f"{error}: using camera.horizontal_fov"
            frame.notes.update({"camera": note} if note else {})
        try:
            frame.depth, frame.depth_stamp = self._depths.nearest(frame.stamp, frame.frame_id)
        except InputError as error:
            frame.notes["depth"] = f"{error}; attention goes on without depth"
        self._fixed_frame = fixed_frame
        if fixed_frame:
            try:
                frame.pose = self.transforms.lookup(fixed_frame, frame.frame_id, frame.stamp)
            except InputError as error:
                frame.notes["tf"] = (
                    f"no pose of '{frame.frame_id:.60}' in '{fixed_frame:.60}', "
                    f"so vision takes over: {error}"
                )
        return frame

    def review(self, frame: Frame) -> None:
        """Add the notes that take time to find and do not change the frame's result."""
        self._one_camera.compare_views(frame)

    def _request(self, point: np.ndarray, stamp: int, frame_id: str, frame: Frame) -> Request:
        if same_frame(frame_id or frame.frame_id, frame.frame_id):
            return Request(point, stamp)
        if not self._fixed_frame:
            raise InputError(f"give it in '{frame.frame_id:.60}', or set fixed_frame to use tf")
        try:
            to_fixed = self.transforms.lookup(self._fixed_frame, frame_id, stamp or frame.stamp)
        except LateTransformError:  # a request is often newer than a slow link, such as the map's
            to_fixed = self.transforms.lookup(self._fixed_frame, frame_id, 0)
        if frame.pose is None:
            raise InputError(f"the camera has no pose in '{self._fixed_frame:.60}'")
        return Request(np.linalg.solve(frame.pose, to_fixed @ (*point, 1))[:3], frame.stamp)

    def _info(self, frame: Frame) -> Any:
        """Take that of the frame's stamp, else the latest. Some drivers misname its frame."""
        infos = list(self._infos)[::-1]
        own = [info for info in infos if info.frame_id == frame.frame_id]
        own = own or [info for info in infos if not self._one_camera.saw(info.frame_id)]
        own = [info for info in own if info.stamp == frame.stamp] or own
        return own[0].message if own else None
