"""The joints, the gyro and /tf, which come too often for a callback each, and so are polled."""

import time
from contextlib import suppress
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Imu, JointState

from saliency_ros.base.errors import InputError
from saliency_ros.frames.serialised_tf import TfBudget
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.head.gaze import Gaze
from saliency_ros.nodes.ros.intake import polled, taken
from saliency_ros.nodes.ros.messages import optional_message
from saliency_ros.nodes.ros.tf_input import transforms_of
from saliency_ros.parameters.gaze_settings import GazeSettings

_QUEUE = 100  # messages


class BodyInput:
    """Tells a `Gaze` how the joints stand, and how the body turns."""

    def __init__(self, node: Node, gaze: Gaze) -> None:
        self._node = node
        self._gaze = gaze
        self._kind = optional_message("tf2_msgs", "TFMessage")
        self._budget = TfBudget()
        self._gyro = polled(node, Imu, "gaze/imu", _QUEUE)
        self._joints = polled(node, JointState, "joint_states", _QUEUE)
        self._tf: Any = None

    @property
    def reads_tf(self) -> bool:
        """Whether tf2_msgs is installed."""
        return self._kind is not None

    def collect(self, settings: GazeSettings) -> None:
        """Hand over what has come. /tf is not even subscribed to unless it is wanted."""
        for state in taken(self._joints, _QUEUE):
            self._gaze.see_joints(nanoseconds(state) / 1e9, state.name, state.position, settings)
        for imu in taken(self._gyro, _QUEUE):
            rate = imu.angular_velocity
            if imu.angular_velocity_covariance[0] != -1:  # That marks a sensor without a gyro.
                stamp = nanoseconds(imu) / 1e9
                self._gaze.see_gyro(stamp, (rate.x, rate.y, rate.z), imu.header.frame_id)
        if self._tf and not settings.fixed_frame:
            self._node.destroy_subscription(self._tf)
            self._tf = None
        elif settings.fixed_frame and self.reads_tf:
            self._tf = self._tf or polled(self._node, self._kind, "/tf", _QUEUE, raw=True)
            for data in self._budget.chosen(list(taken(self._tf, _QUEUE)), time.monotonic()):
                with suppress(InputError):  # The saliency node names these.
                    self._gaze.see_transforms(transforms_of(data, self._kind))
