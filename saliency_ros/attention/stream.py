"""The streaming Python API."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from saliency_ros.attention.pipeline import Pipeline
from saliency_ros.attention.result import Result
from saliency_ros.base.errors import InputError
from saliency_ros.base.resize import reduced
from saliency_ros.frames.arrays import to_bgr
from saliency_ros.frames.depth_values import settle_depth
from saliency_ros.frames.frame import (
    Bias,
    Detections,
    Follow,
    Frame,
    Hint,
    Reach,
    Request,
    Steering,
    Task,
    numbers,
)
from saliency_ros.frames.levels import Levels
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps import network
from saliency_ros.parameters.definitions import updated
from saliency_ros.parameters.settings import Settings

_LARGEST_COPY = 2  # times `max_side`; reducing a larger image is cheaper than copying it


class Attention:
    """The attention of one camera, without ROS. Keywords are the node's parameters."""

    def __init__(self, **parameters: object) -> None:
        self._settings, self._pipeline = updated(Settings(), parameters), Pipeline()
        self._levels = Levels()
        if self._settings.learned.model:
            network.load(self._settings.learned.model, self._settings.threads)

    def step(
        self,
        image: np.ndarray,
        stamp: float,
        intrinsics: Any = None,
        depth: np.ndarray | None = None,
        pose: np.ndarray | None = None,
        *,
        bias: np.ndarray | None = None,
        detections: Iterable[Sequence[float]] | None = None,
        look_at: Sequence[float] | None = None,
        task: Sequence[float] | None = None,
        follow: int | None = None,
        hint: Sequence[float] | None = None,
        reach: Sequence[float] | None = None,
        steering_stamp: float | None = None,
    ) -> Result:
        """Take the next image, its time in seconds, and (fx, fy, cx, cy) or a CameraInfo.

        `depth` is aligned, in uint16 millimetres or float metres. `pose` is 4×4, from the optical
        frame to a fixed one. Each detection is (left, top, width, height, score) in pixels,
        `look_at` and `task` are points in the optical frame, and `hint` is a direction in which
        someone may be. `steering_stamp` is the time of the image that these and the bias were made
        from, if that is an earlier one. `follow` is a target's id, or 0 to stop. `reach` is the
        radians by which the camera can still turn (left, right, up, down).
        """
        frame = Frame(image, _nanoseconds(stamp), depth=depth, pose=pose, levels=self._levels)
        is_info = hasattr(intrinsics, "distortion_model")
        if intrinsics is not None and not is_info:
            frame.camera = Camera.from_intrinsics(frame.bgr.shape, intrinsics)
        frame.keep_one_eye(self._settings.camera.stereo)
        if is_info:
            frame.calibrate(intrinsics, rectified=False)
        settle_depth(frame, self._settings.depth.scale)
        made = 0 if steering_stamp is None else _nanoseconds(steering_stamp) or 1
        steering: list[Steering] = []
        if bias is not None:
            steering.append(Bias(to_bgr(bias), made))
        if detections is not None:
            rows = list(detections) if isinstance(detections, Iterable) else detections
            boxes = numbers(rows, "detections")
            steering.append(Detections(np.empty((0, 5)) if boxes.shape == (0,) else boxes, made))
        if look_at is not None:
            steering.append(Request(numbers(look_at, "look_at"), made))
        if task is not None:
            steering.append(Task(numbers(task, "task"), made))
        if hint is not None:
            steering.append(Hint(numbers(hint, "hint"), made))
        if reach is not None:
            steering.append(_reach(reach))
        if follow is not None:
            steering.append(Follow(follow))
            if follow > self._pipeline.last_id:
                raise InputError(f"cannot follow {follow}: no target has had that id")
        result = self._pipeline.step(frame, self._settings, steering)
        self._pipeline.idle()  # the caller may reuse the image
        # The map is made when it is asked for, and by then the caller may have reused the image.
        max_side = self._settings.max_side
        large = max(frame.bgr.shape) > _LARGEST_COPY * max_side
        kept = reduced(frame.bgr, max_side) if large else frame.bgr
        return replace(result, source=kept.copy() if np.may_share_memory(kept, image) else kept)


def _nanoseconds(stamp: float) -> int:
    if not isinstance(stamp, Real) or not abs(stamp) < 9e9:
        raise InputError(f"the stamp must be a time in seconds, not {stamp!r}")
    return round(float(stamp) * 1e9)


def _reach(given: Sequence[float]) -> Reach:
    angles = numbers(given, "reach")
    if angles.shape != (4,):
        raise InputError(f"reach must be (left, right, up, down) in radians, not {given!r:.60}")
    return Reach(*angles.tolist())
