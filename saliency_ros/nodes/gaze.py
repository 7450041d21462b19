"""The gaze node: fixations in, commands for a head out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float32MultiArray, String
from std_srvs.srv import SetBool

from saliency_ros.base.errors import InputError
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.geometry.transforms import transforms_in
from saliency_ros.head.gaze import Gaze
from saliency_ros.head.limits import PERIOD
from saliency_ros.nodes.ros import head_action, stretch_action
from saliency_ros.nodes.ros.body_input import BodyInput
from saliency_ros.nodes.ros.diagnostics import Diagnostics, Trouble, steady_timer
from saliency_ros.nodes.ros.head_action import CommandAction, action_type
from saliency_ros.nodes.ros.head_commands import TOPIC, CommandTopic, message_type
from saliency_ros.nodes.ros.intake import polled, taken
from saliency_ros.nodes.ros.messages import optional_message
from saliency_ros.nodes.ros.settings import LiveSettings
from saliency_ros.nodes.ros.stretch_action import StretchAction
from saliency_ros.parameters.definitions import definitions, unknown
from saliency_ros.parameters.gaze_settings import GazeSettings, may_be_a_limit

_REACH_TICKS = 2  # between two messages
_ANY_PUBLISHER = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class GazeNode(Node):
    """Turns the head to each fixation, within its limits."""

    def __init__(self) -> None:
        super().__init__("gaze")
        self._settings = LiveSettings(
            self, GazeSettings(), check=_check_installed, check_whole=_check_whole
        )
        slips = filter(may_be_a_limit, self._settings.unknown_names)
        misspelt = [unknown(name, definitions(GazeSettings)) for name in slips]
        if causes := misspelt + self._settings.misaddressed:
            raise InputError(f"the head could move without a limit: {'; '.join(causes)}")
        self._gaze = Gaze(self.resolve_topic_name(TOPIC))
        self._body = BodyInput(self, self._gaze)
        self._commands = 0
        self._ticks = 0
        self._ending = False
        self._output = self._connect(self._settings.value.command)
        self._reach = self.create_publisher(Float32MultiArray, "saliency/reach", 1)
        self._pixels = polled(self, PointStamped, "saliency/fixation_pixel", depth=1)
        self._targets: Any = None
        for kind, topic, callback, qos in (
            (PointStamped, "saliency/fixation", self._on_fixation, _ANY_PUBLISHER),
            (PointStamped, "saliency/shift", self._on_shift, _ANY_PUBLISHER),
            (String, "robot_description", self._on_description, _LATCHED),
        ):
            self.create_subscription(kind, topic, callback, qos)
        if transforms := optional_message("tf2_msgs", "TFMessage"):
            self.create_subscription(transforms, "/tf_static", self._on_static, _LATCHED)
        self.create_service(SetBool, "~/enable", self._on_enable)
        steady_timer(self, PERIOD, self._tick)
        steady_timer(self, 0.5, self._ask_for_frame)
        Diagnostics(self, self._report)
        self._steer()

    def wind_down(self) -> bool:
        """Stop the head for good, and return whether it is done, so that the process may end."""
        self._ending = True
        self._steer()
        return not self._gaze.stopping and not self._output.busy

    def _connect(self, kind: str) -> CommandTopic | CommandAction | StretchAction:
        if kind == stretch_action.KIND:
            return StretchAction(self)
        return CommandAction(self) if kind == head_action.KIND else CommandTopic(self, kind)

    def _on_fixation(self, message: PointStamped) -> None:
        point = message.point.x, message.point.y, message.point.z
        self._gaze.see_fixation(nanoseconds(message) / 1e9, point, message.header.frame_id)
        self._steer()

    def _on_image_header(self, message: PointStamped | PointCloud2) -> None:
        self._gaze.fixations.image_frame = message.header.frame_id

    def _on_shift(self, message: PointStamped) -> None:
        self._gaze.see_shift(nanoseconds(message) / 1e9)

    def _on_description(self, message: String) -> None:
        self._gaze.body.describe(message.data)

    def _on_static(self, message: Any) -> None:
        self._gaze.body.add_static(transforms_in(message))

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self.set_parameters([Parameter("enabled", value=request.data)])
        self._steer()
        response.success = True
        response.message = "enabled" if request.data else "disabled"
        if request.data:
            self._gaze.reset_mounting_check()
        elif self._gaze.unstopped:
            response.success = False
            response.message += f", but the head may still be moving: {self._gaze.unstopped}"
        return response

    def _tick(self) -> None:
        """One timer serves both jobs, since waking costs rclpy more than either of them."""
        self._steer()
        self._ticks += 1
        if self._ticks % _REACH_TICKS == 0:
            self._publish_reach()

    def _steer(self) -> None:
        settings = self._settings.value
        if self._ending:
            settings = replace(settings, enabled=False)
        self._body.collect(settings)
        for pixel in taken(self._pixels, 1):
            self._on_image_header(pixel)
        now = self.get_clock().now().nanoseconds / 1e9
        command = self._gaze.step(now, settings, self._output.taken)
        controller = self._gaze.controller
        kind = controller.settings.command if controller else settings.command
        if kind != self._output.kind:
            self._output.close()
            self._output = self._connect(kind)
        if command and controller:
            self._output.send(command, controller.chain)
            self._commands += 1

    def _publish_reach(self) -> None:
        heard = self._output.connected and self._reach.get_subscription_count()
        if heard and (reach := self._gaze.reach()):
            self._reach.publish(Float32MultiArray(data=list(reach)))

    def _ask_for_frame(self) -> None:
        """Listen to the targets until they name the camera: an empty view gives no fixation."""
        settings = self._settings.value
        wanted = settings.joints and self._gaze.fixations.camera_frame(settings) is None
        if wanted and self._targets is None:
            self._targets = self.create_subscription(
                PointCloud2, "saliency/targets", self._on_image_header, _ANY_PUBLISHER
            )
        elif self._targets is not None and not wanted:
            self.destroy_subscription(self._targets)
            self._targets = None

    def _report(self) -> tuple[list[Trouble], Mapping[str, object]]:
        settings = self._settings.value
        gaze = self._gaze
        output = self._output
        troubles = []
        if gaze.status and (settings.enabled or settings.conflict):
            inputs = ["saliency/fixation", "joint_states"]
            if settings.joints:
                inputs.append("robot_description")
            topics = map(self.resolve_topic_name, inputs)
            dead = [f"no publisher on {name}" for name in topics if not self.count_publishers(name)]
            troubles.append(Trouble("still", "; ".join([f"holding still: {gaze.status}", *dead])))
        if not output.connected:
            text = f"no controller on {output.name} takes a {output.kind} command"
            troubles.append(Trouble("no controller", text))
        elif output.refusal:
            troubles.append(Trouble("refusal", output.refusal))
        elif gaze.blocked:
            text = (
                f"the head does not follow: {', '.join(gaze.blocked)} strayed past `tolerance`, so "
                "it is blocked or limp, or its controller is not active. It will try again gently"
            )
            troubles.append(Trouble("blocked", text))
        if settings.joints and (refusal := gaze.body.refusal) and refusal not in gaze.status:
            troubles.append(Trouble("description", f"ignored a description: {refusal}"))
        if settings.fixed_frame and not self._body.reads_tf:
            troubles.append(Trouble("tf", "fixed_frame needs tf2_msgs, which is not installed"))
        troubles += [Trouble(text[:10], text) for text in gaze.attitude.complaints]
        return troubles, {
            "enabled": settings.enabled,
            "mode": gaze.mode.value,
            "controller": gaze.controller.state.value if gaze.controller else "none",
            "body_turn_from": gaze.attitude.source,
            "commands": self._commands,
            "stamp_delay": f"{gaze.stamp_delay:.2f}",
        }


def _check_installed(settings: GazeSettings) -> None:
    if settings.command in (head_action.KIND, stretch_action.KIND):
        action_type()
    else:
        message_type(settings.command)


def _check_whole(settings: GazeSettings) -> None:
    if settings.conflict:
        raise InputError(settings.conflict)
