"""The gaze node: fixations in, trajectories for a pan-tilt head out."""

from collections.abc import Mapping

from geometry_msgs.msg import PointStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from saliency_ros.base.errors import InputError
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.head.gaze import Gaze, Move
from saliency_ros.nodes.ros.diagnostics import Diagnostics, Trouble
from saliency_ros.nodes.ros.settings import LiveSettings
from saliency_ros.parameters.definitions import definitions, unknown
from saliency_ros.parameters.gaze_settings import GazeSettings, may_be_a_limit


class GazeNode(Node):
    """Turns the head to each fixation, within its limits."""

    def __init__(self) -> None:
        super().__init__("gaze")
        self._settings = LiveSettings(self, GazeSettings())
        slips = filter(may_be_a_limit, self._settings.unknown_names)
        misspelt = [unknown(name, definitions(GazeSettings)) for name in slips]
        if causes := misspelt + self._settings.misaddressed:
            raise InputError(f"the head could move without a limit: {'; '.join(causes)}")
        self._gaze, self._commands = Gaze(), 0
        self._publisher = self.create_publisher(JointTrajectory, "joint_trajectory", 1)
        any_publisher = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(
            PointStamped, "saliency/fixation", self._on_fixation, any_publisher
        )
        self.create_subscription(JointState, "joint_states", self._on_joints, any_publisher)
        self.create_service(SetBool, "~/enable", self._on_enable)
        Diagnostics(self, self._report)

    def _now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def _on_fixation(self, message: PointStamped) -> None:
        point = message.point
        self._gaze.see_fixation(nanoseconds(message) / 1e9, (point.x, point.y, point.z))
        self._steer()

    def _on_joints(self, message: JointState) -> None:
        settings = self._settings.value
        self._gaze.see_joints(nanoseconds(message) / 1e9, message.name, message.position, settings)
        self._steer()

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self.set_parameters([Parameter("enabled", value=request.data)])
        self._steer()
        caveat = "" if request.data else self._gaze.unstopped
        response.success, response.message = not caveat, "enabled" if request.data else "disabled"
        response.message += caveat and f", but the head is still moving: {caveat}"
        return response

    def _steer(self) -> None:
        settings = self._settings.value
        decide = self._gaze.step if settings.enabled else self._gaze.halt
        self._send(decide(self._now(), settings))

    def _send(self, move: Move | None) -> None:
        if move is None:
            return
        point = JointTrajectoryPoint(
            positions=move.goal.tolist(), time_from_start=Duration(seconds=move.duration).to_msg()
        )
        # The stamp stays zero, which means now; with the image's, the move would end in the past.
        names = [axis.joint for axis in self._settings.value.axes]
        self._publisher.publish(JointTrajectory(joint_names=names, points=[point]))
        self._commands += 1

    def _report(self) -> tuple[list[Trouble], Mapping[str, object]]:
        troubles, enabled = [], self._settings.value.enabled
        if enabled and self._gaze.status:
            troubles.append(Trouble("still", f"holding still: {self._gaze.status}"))
        if not self._publisher.get_subscription_count():
            troubles.append(Trouble("unheard", f"no controller on {self._publisher.topic_name}"))
        elif self._gaze.unheeded:
            text = "the head does not follow: check that its controller is active"
            troubles.append(Trouble("unheeded", text))
        return troubles, {"enabled": enabled, "commands": self._commands}
