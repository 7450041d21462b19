"""Points that other nodes send in any frame of tf, as requests and hints in the optical frame."""

import math
from typing import Any, NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.frame import Frame, Hint, Request, Task
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.transforms import LateTransformError, TransformTree, same_frame
from saliency_ros.parameters.settings import Settings

# Parallax falls with 1/range, so for someone between 1 m and far away this range errs least.
_LIKELY_RANGE = 2.0  # metres
_ROUNDING = 1e-3  # of a unit vector's length, where its sender prints three decimals


class SentPoint(NamedTuple):
    """A PointStamped."""

    point: np.ndarray
    stamp: int
    frame_id: str


def read_point(message: Any, name: str) -> SentPoint:
    """Read a PointStamped, or raise InputError that calls it by `name`."""
    point = np.array([message.point.x, message.point.y, message.point.z], float)
    if not np.abs(point).max() < 1e100:
        raise InputError(f"{name} must be finite, not {tuple(point.tolist())}")
    return SentPoint(point, nanoseconds(message), message.header.frame_id)


def as_request(sent: SentPoint, frame: Frame, tree: TransformTree, settings: Settings) -> Request:
    """Place a point to look at, or raise InputError."""
    to_optical, stamp = _to_optical(sent, frame, tree, settings.fixed_frame)
    return Request(to_optical[:3] @ (*sent.point, 1), stamp)


def as_task(sent: SentPoint, frame: Frame, tree: TransformTree, settings: Settings) -> Task:
    """Place the point of a task, or raise InputError."""
    to_optical, stamp = _to_optical(sent, frame, tree, settings.fixed_frame)
    return Task(to_optical[:3] @ (*sent.point, 1), stamp)


def as_hint(sent: SentPoint, frame: Frame, tree: TransformTree, settings: Settings) -> Hint:
    """Find the direction from the camera to whoever another sensor means, or raise InputError."""
    to_optical, stamp = _to_optical(sent, frame, tree, settings.fixed_frame)
    turn = to_optical[:3, :3]
    origin = to_optical[:3, 3]
    if not _is_bearing(sent, settings):
        return Hint(turn @ sent.point + origin, stamp)
    if sent.point[2] == 0:
        # A flat array of microphones knows no elevation, so its own height must not add one.
        origin = origin - turn[:, 2] * (turn[:, 2] @ origin)
    bearing = turn @ sent.point / np.linalg.norm(sent.point)
    return Hint(_LIKELY_RANGE * bearing + origin, stamp)


def _is_bearing(sent: SentPoint, settings: Settings) -> bool:
    """A microphone sends a unit vector, and a camera without depth one of `fixation.distance`."""
    if settings.fixed_frame and same_frame(sent.frame_id, settings.fixed_frame):
        return False
    length = math.hypot(*sent.point)
    return any(abs(length / unit - 1) < _ROUNDING for unit in (1, settings.fixation.distance))


def _to_optical(
    sent: SentPoint, frame: Frame, tree: TransformTree, fixed_frame: str
) -> tuple[np.ndarray, int]:
    """Return the 4×4 matrix to the optical frame, and the stamp at which that frame is meant."""
    if sent.frame_id and "camera.frame" in frame.notes:
        raise InputError("the camera's optical frame is in doubt: name it with camera.frame")
    if same_frame(sent.frame_id or frame.frame_id, frame.frame_id):
        return np.eye(4), sent.stamp
    if not fixed_frame:
        try:
            return tree.lookup(frame.frame_id, sent.frame_id, frame.stamp), sent.stamp
        except InputError:
            raise InputError(
                f"give it in '{frame.frame_id:.60}', or set fixed_frame to use tf"
            ) from None
    try:
        to_fixed = tree.lookup(fixed_frame, sent.frame_id, sent.stamp or frame.stamp)
    except LateTransformError:  # a point is often newer than a slow link, such as the map's
        to_fixed = tree.lookup(fixed_frame, sent.frame_id, 0)
    if frame.pose is None:
        raise InputError(f"the camera has no pose in '{fixed_frame:.60}'")
    return np.linalg.solve(frame.pose, to_fixed), frame.stamp
