"""A head with a camera. It reads no clock: callers say what time it is."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from saliency_ros.base.resize import resized
from saliency_ros.geometry.camera import Camera
from saliency_ros.geometry.rotations import FROM_OPTICAL, head_rotation, yaw_pitch
from saliency_ros.head.chain import Chain, pan_tilt_chain
from saliency_ros.head.linkage import bearings, rigid, roll_matrix
from saliency_ros.head.trajectory import Trajectory
from saliency_ros.parameters.definitions import parameter
from saliency_ros.parameters.gaze_settings import GazeSettings
from saliency_ros.simulation.drivers import TrajectoryDriver
from saliency_ros.simulation.scene import Diorama, distance_to_walls

_CYCLE = 0.005  # seconds between the controller's updates
_EXPOSURE = 0.008  # seconds, which blurs a saccade
_NOISE = 3  # grey levels
_STROLL = np.array([1.0, 0.0, 1.0])  # metres from the middle of the room to the end of a walk
_LATTICE = 4  # pixels between the rays that are traced; the rest are interpolated


@dataclass(frozen=True)
class HeadSettings:
    """The parameters of the simulated head's node."""

    scene: str = parameter("drawn", "`visit`, `room`, `drawn`, or the path of a photo")
    seed: int = parameter(0, "Which drawn scene", (0, 2**31 - 1))
    description: str = parameter("", "`example`, or the path of a URDF; empty for pan and tilt")
    joints: str = parameter("", "With `description`: the controller's joints", many=True)
    camera_frame: str = parameter("camera_optical_frame", "The camera's optical frame")
    delay: float = parameter(0.1, "Seconds from a frame's stamp to its publication", (0, 2))
    max_speed: float = parameter(2.0, "Radians a second that the head can turn", (0.01, 20))
    walk: float = parameter(0.0, "Top speed, in metres a second, of a walk to and fro", (0, 2))
    lag: float = parameter(0.03, "Time constant of its servos, in seconds", (0, 2))
    steady_error: float = parameter(
        0.0, "Radians that each joint rests from its command", (-0.2, 0.2)
    )
    loss: float = parameter(0.0, "Share of the commands that are lost", (0, 1))
    interpolation_method: str = parameter(
        "splines", "As in joint_trajectory_controller", choices=("splines", "none")
    )


IDEAL = HeadSettings(lag=0.0)


class Head:
    """A camera on simple servos, behind a joint_trajectory_controller.

    Without a chain it has the gaze node's defaults: pan positive to the left, tilt positive down.
    """

    def __init__(
        self, scene: Diorama, servo: HeadSettings = IDEAL, chain: Chain | None = None
    ) -> None:
        self.chain = chain or pan_tilt_chain(GazeSettings())
        self.servo = servo
        self.time = 0.0
        self.joints: np.ndarray = self.chain.rest[: len(self.chain.commanded)]
        self.velocity = np.zeros_like(self.joints)
        self._driver = TrajectoryDriver(self.joints)
        self._losses = np.random.RandomState(servo.seed)
        natural = self.chain.camera.poses(self.chain.rest)
        heading = float(bearings(natural[:3, 2])[0])
        room = rigid(FROM_OPTICAL @ head_rotation(heading, 0), natural[:3, 3].tolist())
        self._to_room = np.linalg.inv(room)
        self.scene = scene
        self.camera = Camera.from_fov(640, 480, 1.047)
        shape = (self.camera.height // _LATTICE, self.camera.width // _LATTICE)
        pixels = np.indices(shape)[::-1].reshape(2, -1).T
        self._rays = self.camera.resized(shape).rays(pixels).reshape(*shape, 3).astype(np.float32)
        self._random = np.random.RandomState(0)
        self._noise = self._random.normal(0, _NOISE, (1024, 640, 3)).round().astype(np.int8)

    def command(self, trajectory: Trajectory) -> None:
        """Receive a trajectory, unless it is lost on the way."""
        if self._losses.rand() >= self.servo.loss:
            self._driver.interpolates = self.servo.interpolation_method == "splines"
            self._driver.receive(self.time, trajectory, self.joints, self.velocity)

    def advance(self, time: float) -> None:
        """Move on to a later time in seconds."""
        servo = self.servo
        count = math.ceil((time - self.time) / _CYCLE - 1e-9)
        for index in range(1, count + 1):
            cycle = (time - self.time) / count
            share = 1 - math.exp(-cycle / servo.lag) if servo.lag else 1
            farthest = servo.max_speed * cycle
            setpoint = self._driver.setpoint(self.time + index * cycle)
            way = share * (setpoint + servo.steady_error - self.joints)
            way *= farthest / max(math.hypot(*way), farthest)
            joints = self.chain.limits.clipped(self.joints + way)
            self.velocity = (joints - self.joints) / cycle
            self.joints = joints
        self.time = time

    def pose(self) -> np.ndarray:
        """Return the 4×4 from the optical frame to that of a level head at rest, in mid-room."""
        pose = self._pose_at(self.joints)
        pose[:3, 3] += _STROLL * math.sin(self.servo.walk * self.time / math.hypot(*_STROLL))
        return pose

    def _pose_at(self, joints: np.ndarray) -> np.ndarray:
        chain = self.chain
        upright = chain.camera.poses(np.append(joints, chain.rest[len(joints) :]))
        return self._to_room @ upright @ rigid(roll_matrix(chain.roll))

    def depth(self) -> np.ndarray:
        """Return float32 metres along the optical axis, at a quarter of the image's size."""
        origin, rays = self._in_room()
        return distance_to_walls(origin, rays) * self._rays[..., 2]

    def _in_room(self) -> tuple[np.ndarray, np.ndarray]:
        pose = self.pose().astype(np.float32)
        return pose[:3, 3], cv2.transform(self._rays, pose[:3, :3])

    def look(self) -> np.ndarray:
        """Render the present view, with motion blur and sensor noise."""
        origin, rays = self._in_room()
        if origin.any():
            rays = origin + rays * distance_to_walls(origin, rays)[..., None]
        yaw, pitch = np.degrees(yaw_pitch(rays))
        where = resized(self.scene.to_pixels(yaw, pitch), self.camera.shape)
        panorama = self.scene.panorama(self.time)
        view = cv2.remap(panorama, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)  # type: ignore[call-overload]
        opened = self._pose_at(self.joints - self.velocity * _EXPOSURE)[:3, 2]
        smear = np.abs(opened @ self.pose()[:3, :2]) * self.camera.intrinsics[0]
        if smear.max() >= 2:
            view = cv2.blur(view, [2 * int(length / 2) + 1 for length in smear])
        top = self._random.randint(len(self._noise) - len(view))
        return cv2.add(view, self._noise[top : top + len(view)], dtype=cv2.CV_8U)
