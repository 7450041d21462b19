"""Messages in, frames and steering out, for the node and for bags alike."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any, TypeVar

from saliency_ros.base.errors import InputError
from saliency_ros.frames.calibrations import Calibrations
from saliency_ros.frames.depth_alignment import DepthAlignment
from saliency_ros.frames.depth_pairing import DepthPairing
from saliency_ros.frames.depth_values import go_without_depth
from saliency_ros.frames.detections import SentBoxes, as_detections, read_boxes
from saliency_ros.frames.encodings import decode, decode_pixels
from saliency_ros.frames.frame import (
    Bias,
    Detections,
    Follow,
    Frame,
    Reach,
    Request,
    Steering,
    Task,
)
from saliency_ros.frames.levels import Levels
from saliency_ros.frames.locating import Locator
from saliency_ros.frames.one_camera import OneCamera
from saliency_ros.frames.points import SentPoint, as_hint, as_request, as_task, read_point
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.optical_frames import OpticalFrames
from saliency_ros.geometry.transforms import TransformTree, same_frame, transforms_in
from saliency_ros.parameters.settings import Settings

T = TypeVar("T")

_WAITING = 8  # messages of one kind that are kept for the next frame
_PATIENCE = 30  # frames, within which a CameraInfo should have come
_HINT = "a hint"
_DEFAULTS = Settings()


class Inbox:
    """Keeps what comes beside one camera's images. One thread may add while another reads."""

    def __init__(self) -> None:
        self.transforms = TransformTree()
        optical_frames = OpticalFrames(self.transforms)
        self._one_camera = OneCamera()
        self._levels = Levels()
        self._calibrations = Calibrations()
        self._uncalibrated = 0  # frames in a row
        self._locator = Locator(self.transforms, optical_frames)
        self._depths = DepthPairing()
        self._alignment = DepthAlignment(self.transforms, optical_frames)
        self._biases: deque[Bias] = deque(maxlen=1)
        self._reaches: deque[Reach] = deque(maxlen=1)
        self._follows: deque[Follow] = deque(maxlen=_WAITING)
        self._boxes: deque[SentBoxes] = deque(maxlen=_WAITING)
        self._requests: deque[SentPoint] = deque(maxlen=_WAITING)
        self._tasks: deque[SentPoint] = deque(maxlen=1)
        self._hints: deque[SentPoint] = deque(maxlen=_WAITING)
        self._settings = _DEFAULTS  # as they were for the last frame
        self._stamped_frame = ""  # the last image's own frame_id, which may be a body frame

    def add_info(self, message: Any) -> None:
        """Take the images' CameraInfo."""
        self._calibrations.add(message)

    def add_depth(self, message: Any) -> None:
        """Take a depth Image or CompressedImage. The frame that takes it notes any fault in it."""
        self._depths.add(message)

    def add_depth_info(self, message: Any, rectified: bool = False) -> None:
        """Take the depth's own CameraInfo; `rectified` describes the depth's topic."""
        self._alignment.add_info(message, rectified)

    def add_transforms(self, message: Any, static: bool) -> None:
        """Take a TFMessage's sound transforms, and raise InputError if it has another."""
        self.transforms.add(transforms_in(message), static)

    def add_bias(self, message: Any) -> None:
        """Take an image of weights, or raise InputError."""
        self._biases.append(Bias(decode(message), nanoseconds(message)))

    def add_detections(self, message: Any) -> None:
        """Take a Detection2DArray, or raise InputError."""
        self._boxes.append(read_boxes(message))

    def add_request(self, message: Any) -> None:
        """Take a PointStamped to look at, or raise InputError."""
        self._requests.append(read_point(message, Request.name))

    def add_task(self, message: Any) -> None:
        """Take a PointStamped that the robot's work needs in view, or raise InputError."""
        self._tasks.append(read_point(message, Task.name))

    def add_hint(self, message: Any) -> None:
        """Take a PointStamped towards which someone may be, or raise InputError."""
        self._hints.append(read_point(message, _HINT))

    def add_follow(self, message: Any) -> None:
        """Take a UInt32 with the id of a target to follow, or with 0 to stop."""
        self._follows.append(Follow(message.data))

    def add_reach(self, message: Any) -> None:
        """Take a Float32MultiArray of (left, right, up, down) in radians, or raise InputError."""
        if len(message.data) != 4:
            raise InputError(
                f"the reach must be (left, right, up, down), not {len(message.data)} numbers"
            )
        self._reaches.append(Reach(*map(float, message.data)))

    def frame(self, message: Any, rectified: bool, settings: Settings = _DEFAULTS) -> Frame:
        """Decode an Image or CompressedImage, or raise InputError.

        Adds the calibration, pose and depth that have come by now, and notes what is amiss.
        Its frame_id is the optical frame, which results must carry.
        """
        pixels = decode_pixels(message)
        self._one_camera.admit(message.header.frame_id)
        self._stamped_frame = message.header.frame_id
        self._settings = settings
        frame = Frame(
            pixels, nanoseconds(message), frame_id=self._stamped_frame, levels=self._levels
        )
        frame.keep_one_eye(settings.camera.stereo)
        self._add_camera(frame, rectified)
        self._locator.locate(frame, settings)
        self._add_depth(frame)
        return frame

    def steering(self, frame: Frame) -> Iterator[Steering]:
        """Hand over all that has come since the last call. The frame's notes name what is refused.

        Points are in the frame's optical frame. An empty frame_id is taken to mean that one.
        """
        yield from _taken(self._biases)
        yield from _taken(self._reaches)
        yield from _taken(self._follows)
        for boxes in _taken(self._boxes):
            try:
                yield self._detections(boxes, frame)
            except InputError as error:
                frame.notes["detections"] = f"refused detections: {error}"
        for topic, name, waiting, place in (
            ("hint", _HINT, self._hints, as_hint),
            ("task", Task.name, self._tasks, as_task),
            ("look_at", Request.name, self._requests, as_request),
        ):
            for sent in _taken(waiting):
                try:
                    yield place(sent, frame, self.transforms, self._settings)
                except InputError as error:
                    frame.notes[topic] = f"refused {name} in '{sent.frame_id:.60}': {error}"

    def _add_camera(self, frame: Frame, rectified: bool) -> None:
        fov = self._settings.camera.horizontal_fov
        info = self._calibrations.find(frame.stamp, self._stamped_frame, self._one_camera.saw)
        self._uncalibrated = self._uncalibrated + 1 if info is None else 0
        if info is not None:
            frame.calibrate(info, rectified)
        elif self._uncalibrated > _PATIENCE and fov == _DEFAULTS.camera.horizontal_fov:
            frame.notes["assumed_lens"] = (
                f"the lens is assumed to be {math.degrees(fov):.0f}° wide, since no CameraInfo has "
                "come from beside or below the image topic: name its topic, or set "
                "camera.horizontal_fov"
            )

    def _add_depth(self, frame: Frame) -> None:
        try:
            if depth := self._depths.nearest(frame.stamp, (self._stamped_frame, frame.frame_id)):
                scale = self._settings.depth.scale
                frame.depth = self._alignment.aligned(depth, frame, scale)
                frame.depth_stamp = depth.stamp
        except InputError as error:
            go_without_depth(frame, error)

    def _detections(self, boxes: SentBoxes, frame: Frame) -> Detections:
        own = ("", self._stamped_frame, frame.frame_id)
        if not any(same_frame(boxes.frame_id, name) for name in own):
            raise InputError(
                f"they are in '{boxes.frame_id:.60}', but must be of this camera's images, "
                f"which are in '{self._stamped_frame:.60}'"
            )
        return as_detections(boxes, frame, self._settings.detections)


def _taken(waiting: deque[T]) -> Iterator[T]:
    """Empty a queue, except of what another thread adds meanwhile."""
    for _ in range(len(waiting)):
        yield waiting.popleft()
