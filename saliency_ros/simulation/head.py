"""A pan-tilt head with a camera. It reads no clock: callers say what time it is."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.rotations import head_rotation, yaw_pitch
from saliency_ros.head.gaze import Move
from saliency_ros.parameters.definitions import parameter
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.simulation.scene import Scene

_EXPOSURE = 0.008  # seconds, which blurs a saccade
_NOISE = 3  # grey levels
_LATTICE = 4  # pixels between the rays that are traced; the rest are interpolated


@dataclass(frozen=True)
class HeadSettings:
    """The parameters of the simulated head's node."""

    scene: str = parameter("drawn", "`drawn`, or the path of a photo")
    seed: int = parameter(0, "Which drawn scene", (0, 2**31 - 1))
    delay: float = parameter(0.1, "Seconds from a frame's stamp to its publication", (0, 2))
    max_speed: float = parameter(2.0, "Radians a second that the head can turn", (0.01, 20))


class Head:
    """Its joints are the gaze node's defaults: pan positive to the left, tilt positive down."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.camera = scene, Camera.from_fov(640, 480, 1.047)
        self.joints: np.ndarray = np.zeros(2)
        self._goal: np.ndarray = np.zeros(2)
        self._velocity: np.ndarray = np.zeros(2)
        self.time = self._speed = 0.0
        shape = (self.camera.height // _LATTICE, self.camera.width // _LATTICE)
        pixels = np.indices(shape)[::-1].reshape(2, -1).T
        self._rays = self.camera.resized(shape).rays(pixels).reshape(*shape, 3).astype(np.float32)
        self._random = np.random.RandomState(0)
        self._noise = self._random.normal(0, _NOISE, (1024, 640, 3)).round().astype(np.int8)

    def command(self, move: Move, max_speed: float = HeadSettings.max_speed) -> None:
        """Replace the running move, as joint_trajectory_controller does."""
        self._goal = GazeSettings().limited(move.goal)
        speed = math.dist(self._goal, self.joints) / max(move.duration, 1e-6)
        self._speed = min(speed, max_speed)

    def advance(self, time: float) -> None:
        """Move on to a later time in seconds."""
        step, remaining = time - self.time, math.dist(self._goal, self.joints)
        moved = (self._goal - self.joints) * min(1, self._speed * step / max(remaining, 1e-12))
        self.joints, self.time, self._velocity = self.joints + moved, time, moved / max(step, 1e-9)

    def look(self) -> np.ndarray:
        """Render the present view, with motion blur and sensor noise."""
        yaw, pitch = np.degrees(yaw_pitch(cv2.transform(self._rays, head_rotation(*self.joints))))
        where = resized(self.scene.to_pixels(yaw, pitch), self.camera.shape)
        panorama = self.scene.panorama(self.time)
        view = cv2.remap(panorama, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)  # type: ignore[call-overload]
        smear = np.abs(self._velocity) * _EXPOSURE * self.camera.intrinsics[0]
        if smear.max() >= 2:
            view = cv2.blur(view, [2 * int(length / 2) + 1 for length in smear])
        top = self._random.randint(len(self._noise) - len(view))
        return cv2.add(view, self._noise[top : top + len(view)], dtype=cv2.CV_8U)
