"""One frame and its stamp in, one result out. The node and `saliency run` both call this.

It reads no clock and knows no ROS: the same frames and stamps always give the same results.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.bias import Bias
from saliency_ros.attention.camera import Camera, from_info
from saliency_ros.attention.chooser import Chooser
from saliency_ros.attention.clock import FrameClock
from saliency_ros.attention.motion import MIN_SIDE, MotionDetector
from saliency_ros.attention.priority import Priority, prioritise
from saliency_ros.errors import InputError
from saliency_ros.frames.arrays import Frame
from saliency_ros.frames.one_camera import OneCamera
from saliency_ros.maps.methods import compute_map
from saliency_ros.maps.resize import fitted, resized
from saliency_ros.settings import METHODS, Settings

MOTION_SIDE = 160  # motion is measured at this longer side, and targets are chosen at half of it


class Fixation(NamedTuple):
    """Where to look: a pixel of the input, its unit ray, a strength in [0, 1], and if it is new."""

    u: float
    v: float
    ray: np.ndarray
    strength: float
    shift: bool


@dataclass(frozen=True)
class Result:
    """What one frame gave. Images are made only when asked for."""

    frame: Frame
    time: float  # seconds by the frames' stamps; always increases
    fixation: Fixation | None
    values: np.ndarray  # the map, at the working size
    priority: Priority
    inhibited: list[int]
    camera: Camera
    rotation: np.ndarray  # of the camera since the last frame
    camera_note: str  # what had to be assumed about the camera, if anything

    def map_image(self) -> np.ndarray:
        """Return the map as mono8 at the frame's size."""
        return to_mono8(self.values, self.frame.bgr.shape)

    def priority_image(self) -> np.ndarray:
        """Return map, motion, bias and inhibition as mono8 at the frame's size."""
        grid = self.priority.grid / max(float(self.priority.grid.max()), 1.0)
        inhibited = np.isin(self.priority.labels, self.inhibited).astype(np.uint8)
        grid[cv2.dilate(inhibited, np.ones((3, 3), np.uint8)) > 0] *= 0.15
        return to_mono8(grid, self.frame.bgr.shape)


def to_mono8(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Turn values in [0, 1] into bytes at another size."""
    return resized(cv2.convertScaleAbs(values, alpha=255), shape)


def grid_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the size of the grid on which targets are chosen, for frames of this shape."""
    rows, columns = fitted(shape, MOTION_SIDE / 2)
    return max(rows, MIN_SIDE // 2), max(columns, MIN_SIDE // 2)


class Pipeline:
    """The attention of one camera."""

    def __init__(self) -> None:
        self._one_camera, self._clock = OneCamera(), FrameClock()
        self._chooser = Chooser()
        self._view: _View | None = None
        self._bias: Bias | None = None
        self._lgoh_due = 0.0

    def set_bias(self, bias: np.ndarray, stamp: int = 0) -> None:
        """Steer the coming frames with an 8-bit BGR or grey image, for `bias.timeout`."""
        self._bias = Bias(bias, stamp)

    def step(self, frame: Frame, settings: Settings) -> Result:
        """Process the next frame."""
        self._one_camera.admit(frame.frame_id)
        saliency = compute_map(frame.bgr, settings)
        step = self._clock.tick(frame.stamp)
        camera, note = _camera(frame, settings)
        if step is None:  # a bag has looped
            self._chooser, self._view, self._lgoh_due = Chooser(), None, 0.0
        if self._view is None or self._view.camera != camera:
            self._view = _View(camera, self._view)
        view, now, step = self._view, self._clock.now, step or 0.0

        small = resized(frame.bgr, view.shape)
        rotation, motion = view.detector.update(small, step, settings.motion.weight > 0)
        weights, bias = view.neutral, self._bias  # read once, as another thread may replace it
        if bias and bias.age(frame.stamp, now) <= settings.bias.timeout:
            weights = bias.weights(motion.shape)
        priority = prioritise(saliency, motion, weights, resized(small, motion.shape), settings)
        self._chooser.turn(rotation)
        target = self._chooser.choose(priority, view.grid, now, step, settings.attention)

        fixation = None
        if target:
            u, v = camera.pixels(target.ray)[0].tolist()
            u, v = min(max(u, 0.0), camera.width - 1.0), min(max(v, 0.0), camera.height - 1.0)
            fixation = Fixation(u, v, target.ray, min(target.strength, 1.0), target.shift)
        inhibited = self._chooser.inhibited
        return Result(
            frame, now, fixation, saliency.values, priority, inhibited, camera, rotation, note
        )

    def lgoh_is_due(self, settings: Settings) -> bool:
        """Tell whether LGOH should also run on the last frame, to keep to `lgoh.rate`."""
        now, period = self._clock.now, 1 / settings.lgoh.rate
        self._lgoh_due = min(self._lgoh_due, now + period)  # the rate may have been raised
        if not settings.lgoh.enabled or now < self._lgoh_due - 1e-6:
            return False
        late = now - self._lgoh_due >= period or not self._lgoh_due
        self._lgoh_due = (now if late else self._lgoh_due) + period
        return True


def lgoh_image(bgr: np.ndarray, settings: Settings) -> np.ndarray:
    """Return the LGOH map that runs beside the main method, as mono8."""
    return to_mono8(compute_map(bgr, replace(settings, method="lgoh")).values, bgr.shape)


def warm_up() -> None:
    """Compile or load every kernel, so that no frame has to wait for one."""
    scene = cv2.resize(np.random.RandomState(0).randint(0, 256, (8, 10, 3), np.uint8), (60, 48))
    pipeline = Pipeline()
    for method in METHODS:
        pipeline.step(Frame(scene), Settings(method=method))


class _View:
    """What depends on the camera's geometry alone."""

    def __init__(self, camera: Camera, previous: "_View | None") -> None:
        rows, columns = grid_shape(camera.shape)
        self.camera, self.grid = camera, camera.resized((rows, columns))
        self.shape = (2 * rows, 2 * columns)
        self.neutral = np.ones((rows, columns), np.float32)
        self.detector: MotionDetector = MotionDetector(camera.resized(self.shape))
        if previous and previous.camera.shape == camera.shape:
            self.detector.resume(previous.detector)


def _camera(frame: Frame, settings: Settings) -> tuple[Camera, str]:
    height, width = frame.bgr.shape[:2]
    note = ""
    if frame.info is not None:
        try:
            return from_info(frame.info, frame.bgr.shape, frame.rectified)
        except InputError as error:
            note = f"{error}: using camera.horizontal_fov"
    return Camera.from_fov(width, height, settings.camera.horizontal_fov), note
