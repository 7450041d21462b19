"""The gaze node: fixations in, commands for a pan-tilt head out."""

from collections.abc import Mapping
from dataclasses import replace

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from saliency_ros.base.errors import InputError
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.head.drive import PERIOD
from saliency_ros.head.gaze import Gaze
from saliency_ros.nodes.ros.diagnostics import Diagnostics, Trouble, steady_timer
from saliency_ros.nodes.ros.head_commands import COMMAND_TYPES, command_message
from saliency_ros.nodes.ros.settings import LiveSettings
from saliency_ros.parameters.definitions import definitions, unknown
from saliency_ros.parameters.gaze_settings import GazeSettings, may_be_a_limit

_INPUTS = ("saliency/fixation", "joint_states")


class GazeNode(Node):
    """Turns the head to each fixation, within its limits."""

    def __init__(self) -> None:
        super().__init__("gaze")
        self._settings = LiveSettings(self, GazeSettings(), check_whole=_check_whole)
        slips = filter(may_be_a_limit, self._settings.unknown_names)
        misspelt = [unknown(name, definitions(GazeSettings)) for name in slips]
        if causes := misspelt + self._settings.misaddressed:
            raise InputError(f"the head could move without a limit: {'; '.join(causes)}")
        self._gaze, self._commands, self._ending = Gaze(), 0, False
        self._kind = self._settings.value.command
        self._publisher = self.create_publisher(COMMAND_TYPES[self._kind], "joint_trajectory", 1)
        any_publisher = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
        for kind, topic, callback in (
            (PointStamped, "saliency/fixation", self._on_fixation),
            (PointStamped, "saliency/fixation_pixel", self._on_pixel),
            (PointStamped, "saliency/shift", self._on_shift),
            (JointState, "joint_states", self._on_joints),
        ):
            self.create_subscription(kind, topic, callback, any_publisher)
        self.create_service(SetBool, "~/enable", self._on_enable)
        steady_timer(self, PERIOD, self._steer)
        Diagnostics(self, self._report)
        self._steer()

    def wind_down(self) -> bool:
        """Stop the head for good, and return whether it is done, so that the process may end."""
        self._ending = True
        self._steer()
        return not self._gaze.drive.stopping

    def _on_fixation(self, message: PointStamped) -> None:
        point = message.point.x, message.point.y, message.point.z
        self._gaze.see_fixation(nanoseconds(message) / 1e9, point, message.header.frame_id)
        self._steer()

    def _on_pixel(self, message: PointStamped) -> None:
        self._gaze.fixations.image_frame = message.header.frame_id

    def _on_shift(self, message: PointStamped) -> None:
        self._gaze.target.shift(nanoseconds(message) / 1e9)

    def _on_joints(self, message: JointState) -> None:
        settings = self._settings.value
        self._gaze.see_joints(nanoseconds(message) / 1e9, message.name, message.position, settings)

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self.set_parameters([Parameter("enabled", value=request.data)])
        self._steer()
        if request.data:
            self._gaze.forgive()
        caveat = "" if request.data else self._gaze.unstopped
        response.success, response.message = not caveat, "enabled" if request.data else "disabled"
        response.message += caveat and f", but the head may still be moving: {caveat}"
        return response

    def _steer(self) -> None:
        settings, now = self._settings.value, self.get_clock().now()
        settings = replace(settings, enabled=False) if self._ending else settings
        command = self._gaze.step(now.nanoseconds / 1e9, settings)
        addressed = self._gaze.drive.settings
        if addressed.command != self._kind:
            self.destroy_publisher(self._publisher)
            self._kind, kind = addressed.command, COMMAND_TYPES[addressed.command]
            self._publisher = self.create_publisher(kind, "joint_trajectory", 1)
        if command:
            self._publisher.publish(
                command_message(command, addressed, self._gaze.held, now.to_msg)
            )
            self._commands += 1

    def _report(self) -> tuple[list[Trouble], Mapping[str, object]]:
        troubles, settings, gaze = [], self._settings.value, self._gaze
        if gaze.status and (settings.enabled or settings.conflict):
            topics = map(self.resolve_topic_name, _INPUTS)
            dead = [f"no publisher on {name}" for name in topics if not self.count_publishers(name)]
            troubles.append(Trouble("still", "; ".join([f"holding still: {gaze.status}", *dead])))
        if not self._publisher.get_subscription_count():
            text = f"no controller on {self._publisher.topic_name} takes a {self._kind} command"
            troubles.append(Trouble("no controller", text))
        elif gaze.not_following:
            text = "the head does not follow: check that its controller is active"
            troubles.append(Trouble("not following", text))
        figures = {"enabled": settings.enabled, "commands": self._commands}
        return troubles, {**figures, "stamp_delay": f"{gaze.target.delay:.2f}"}


def _check_whole(settings: GazeSettings) -> None:
    if settings.conflict:
        raise InputError(settings.conflict)
