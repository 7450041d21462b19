"""One frame and its stamp in, one result out. The node and `saliency run` both call this.

It reads no clock and knows no ROS: the same frames and stamps always give the same results.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import cv2
import numpy as np

from saliency_ros.attention.bias import BiasWeights
from saliency_ros.attention.chooser import Chooser
from saliency_ros.attention.clock import FrameClock
from saliency_ros.attention.pace import Pace
from saliency_ros.attention.priority import Cues, Priority, prioritise
from saliency_ros.base.resize import fitted, resized
from saliency_ros.frames.frame import Bias, Frame, Steering
from saliency_ros.geometry.camera import Camera
from saliency_ros.maps.compute import compute_map
from saliency_ros.motion.detector import MIN_SIDE, MotionDetector
from saliency_ros.parameters.methods import METHODS
from saliency_ros.parameters.settings import Settings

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
    motion: np.ndarray
    slow_maps: Mapping[str, Callable[[], np.ndarray]]  # by method: those that are due, as mono8

    @cached_property
    def map(self) -> np.ndarray:
        """The chosen method's map at the frame's size."""
        return resized(self.values, self.frame.bgr.shape)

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
        self._clock, self._chooser, self._lgoh = FrameClock(), Chooser(), Pace()
        self._view: _View | None = None
        self._bias: BiasWeights | None = None

    def step(self, frame: Frame, settings: Settings, steering: Iterable[Steering] = ()) -> Result:
        """Process the next frame, with the steering that has come since the last."""
        for item in steering:
            if isinstance(item, Bias):
                self._bias = BiasWeights(item)
        saliency = compute_map(frame.bgr, settings)
        step = self._clock.tick(frame.stamp)
        height, width = frame.bgr.shape[:2]
        camera = frame.camera or Camera.from_fov(width, height, settings.camera.horizontal_fov)
        if step is None:  # a bag has looped
            self._chooser, self._view, self._lgoh = Chooser(), None, Pace()
        if self._view is None or self._view.camera != camera:
            self._view = _View(camera, self._view)
        view, now, step = self._view, self._clock.now, step or 0.0

        small = resized(frame.bgr, view.shape)
        rotation, motion = view.detector.update(small, step, settings.motion.weight > 0)
        weights, bias = view.neutral, self._bias
        if bias and bias.age(frame.stamp, now) <= settings.bias.timeout:
            weights = bias.weights(motion.shape)
        priority = prioritise(
            Cues(saliency, resized(small, motion.shape), motion, weights), settings
        )
        self._chooser.turn(rotation)
        target = self._chooser.choose(priority, view.grid, now, step, settings.attention)

        fixation = None
        if target:
            u, v = camera.pixels(target.ray)[0].tolist()
            u, v = min(max(u, 0.0), camera.width - 1.0), min(max(v, 0.0), camera.height - 1.0)
            fixation = Fixation(u, v, target.ray, min(target.strength, 1.0), target.shift)
        inhibited, slow = self._chooser.inhibited, {}
        if settings.lgoh.enabled and self._lgoh.is_due(now, settings.lgoh.rate):
            slow["lgoh"] = cache(partial(_map_image, frame.bgr, replace(settings, method="lgoh")))
        return Result(
            frame,
            now,
            fixation,
            saliency.values,
            priority,
            inhibited,
            camera,
            rotation,
            motion,
            slow,
        )


def _map_image(bgr: np.ndarray, settings: Settings) -> np.ndarray:
    return to_mono8(compute_map(bgr, settings).values, bgr.shape)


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
