"""What a step of attention is given: a frame, and whatever steers it."""

import math
from dataclasses import InitVar, dataclass, field
from numbers import Integral
from typing import Any, ClassVar, NamedTuple

import numpy as np

from saliency_ros.base.errors import InputError
from saliency_ros.frames.arrays import check_size, checked
from saliency_ros.frames.levels import Levels
from saliency_ros.frames.stereo import Eye
from saliency_ros.geometry.camera import Camera, from_info, same_proportions


@dataclass
class Frame:
    """Takes any array that `checked` does, and holds it as 8-bit BGR."""

    bgr: np.ndarray
    stamp: int = 0  # nanoseconds
    camera: Camera | None = None  # without one, `camera.horizontal_fov` applies
    frame_id: str = "camera"
    depth: np.ndarray | None = None  # aligned, any size; uint16 millimetres or float metres
    depth_stamp: int = 0  # where the depth was not taken with the frame
    pose: np.ndarray | None = None  # 4×4, from the optical frame to a fixed one
    roll: float | None = None  # as `camera.roll`, which applies without it
    holes: np.ndarray | None = None  # nonzero where a depth image shown as `bgr` has no reading
    eye: Eye | None = None  # once `bgr`, and all that goes with it, is half of a stereo frame
    after_pause: bool = False  # whether the camera is known to have been silent before it
    notes: dict[str, str] = field(default_factory=dict)  # what is amiss, by the input's name
    levels: InitVar[Levels | None] = None  # the camera's own, which keeps 16-bit frames steady

    def __post_init__(self, levels: Levels | None) -> None:
        self.bgr, holes = (levels or Levels()).convert(checked(self.bgr), self.frame_id)
        self.holes = self.holes if holes is None else holes
        if self.camera and self.camera.shape != self.bgr.shape[:2]:
            raise InputError(f"the camera is for {self.camera.shape}, not {self.bgr.shape[:2]}")
        self.depth = None if self.depth is None else _checked_depth(self.depth)
        self.pose = None if self.pose is None else _checked_pose(self.pose)

    @property
    def whole(self) -> np.ndarray:
        """The image as it came, in whose pixels boxes and results are."""
        return self.eye.whole if self.eye else self.bgr

    @property
    def left(self) -> int:
        """The column of `whole` at which `bgr` begins."""
        return self.eye.left if self.eye else 0

    def keep_one_eye(self, side: str) -> None:
        """Cut the frame to the half that `camera.stereo` names, unless that has been done."""
        if side == "none" or self.eye:
            return
        self.eye = eye = Eye.of(self.bgr, side)
        self.bgr = eye.cut(self.bgr)
        self.holes = None if self.holes is None else eye.cut(self.holes)
        if self.depth is not None and same_proportions(self.depth.shape, eye.whole.shape):
            self.depth = eye.cut(self.depth)
        if self.camera:
            self.camera, note = self.camera.one_eye()
            self.notes.update({"camera": note} if note else {})

    def calibrate(self, info: Any, rectified: bool) -> None:
        """Take the camera from a CameraInfo, and note what is amiss with it."""
        try:
            self.camera, note = from_info(info, self.whole.shape, rectified, bool(self.eye))
        except InputError as error:
            note = f"{error}: using camera.horizontal_fov"
        if note:
            self.notes["camera"] = note

    def widened(self, image: np.ndarray) -> np.ndarray:
        """Make a map of `bgr`, at any size, one of `whole`. The other eye's half is 0."""
        if not self.eye:
            return image
        width = round(image.shape[1] * self.whole.shape[1] / self.bgr.shape[1])
        return self.eye.placed(image, width)

    def seen(self, item: "Steering") -> "Steering":
        """Bring a bias or boxes from `whole` to `bgr`."""
        if self.eye and isinstance(item, Bias):
            return item._replace(image=self.eye.cut(item.image))
        if self.eye and isinstance(item, Detections):
            return Detections(item.boxes - (self.left, 0, 0, 0, 0), item.stamp)
        return item


def numbers(given: object, name: str) -> np.ndarray:
    """Return what a caller gave as an array of floats, or raise InputError with its name."""
    try:
        return np.array(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold only numbers, in rows of one length") from None


def _checked_depth(depth: np.ndarray) -> np.ndarray:
    if not isinstance(depth, np.ndarray) or depth.shape[2:] not in ((), (1,)) or depth.ndim < 2:
        shape = getattr(depth, "shape", type(depth).__name__)
        raise InputError(f"depth must be an array of the shape (H, W), not {shape}")
    if depth.dtype != np.uint16 and depth.dtype.kind != "f":
        raise InputError(f"depth must be uint16 millimetres or float metres, not {depth.dtype}")
    check_size(depth.shape[1], depth.shape[0])
    return depth.reshape(depth.shape[:2])


def _checked_pose(given: np.ndarray) -> np.ndarray:
    pose = numbers(given, "the pose")
    if pose.shape != (4, 4):
        raise InputError(f"the pose must be a 4×4 matrix, not of the shape {pose.shape}")
    turn = pose[:3, :3]
    rigid = np.isfinite(pose).all() and abs(turn @ turn.T - np.eye(3)).max() < 0.01
    if not rigid or np.linalg.det(turn) < 0 or abs(pose[3] - (0, 0, 0, 1)).max() > 1e-6:
        raise InputError("the pose must be a finite rotation and translation over (0, 0, 0, 1)")
    return pose


class Bias(NamedTuple):
    """8-bit BGR weights over the view, and their stamp in nanoseconds, or 0 for now."""

    image: np.ndarray
    stamp: int = 0


@dataclass(frozen=True)
class Request:
    """A point to attend to, in metres in the optical frame as it stood at the stamp."""

    name: ClassVar[str] = "a point to look at"
    point: np.ndarray
    stamp: int = 0

    def __post_init__(self) -> None:
        if self.point.shape != (3,) or not 1e-9 < np.abs(self.point).max() < 1e9:
            raise InputError(f"{self.name} must be finite and not zero: {self.point}")


@dataclass(frozen=True)
class Task(Request):
    """A point that the robot's own work needs in view. Unlike a request, it allows glances."""

    name: ClassVar[str] = "a task's point"


@dataclass(frozen=True)
class Detections:
    """Rows of left, top, width, height and score, in the pixels of the frame with this stamp."""

    boxes: np.ndarray
    stamp: int = 0

    def __post_init__(self) -> None:
        if self.boxes.shape[1:] != (5,) or not np.isfinite(self.boxes).all():
            raise InputError("each detection must be a finite (left, top, width, height, score)")


@dataclass(frozen=True)
class Follow:
    """The id of a target to attend to until another is given. 0 ends that."""

    id: int

    def __post_init__(self) -> None:
        if isinstance(self.id, bool) or not isinstance(self.id, Integral) or self.id < 0:
            raise InputError(f"follow takes a target's id, or 0 to stop; not {self.id!r:.60}")


@dataclass(frozen=True)
class Hint:
    """A direction in which someone may be, in the optical frame as it stood at the stamp."""

    direction: np.ndarray
    stamp: int = 0

    def __post_init__(self) -> None:
        if self.direction.shape != (3,) or not 1e-9 < np.abs(self.direction).max() < 1e9:
            raise InputError(f"a hint must be a finite (x, y, z) and not zero: {self.direction}")


@dataclass(frozen=True)
class Reach:
    """The radians by which the camera can still turn from where it points, as the robot stands.

    One is negative while the head is past that limit.
    """

    left: float
    right: float
    up: float
    down: float

    def __post_init__(self) -> None:
        angles = (self.left, self.right, self.up, self.down)
        if not all(abs(angle) <= 2 * math.tau for angle in angles):
            raise InputError(f"the reach must be four angles in radians, not {angles}")
        if min(self.left + self.right, self.up + self.down) < -1e-3:
            raise InputError(f"the reach (left, right, up, down) holds no direction: {angles}")


Steering = Bias | Request | Detections | Follow | Hint | Reach
