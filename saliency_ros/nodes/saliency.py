"""The saliency node. One thread takes messages, one works, and the executor answers services."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from saliency_ros.attention.pipeline import Pipeline, warm_up
from saliency_ros.attention.result import Result
from saliency_ros.base.errors import InputError
from saliency_ros.base.jit import compiled_kernels
from saliency_ros.frames.depth import warm_up_depth
from saliency_ros.nodes import READY
from saliency_ros.nodes.ros.camera_input import CameraInput
from saliency_ros.nodes.ros.depth_input import DepthInput
from saliency_ros.nodes.ros.diagnostics import Diagnostics, Trouble, steady_timer
from saliency_ros.nodes.ros.health import SILENCE, Health
from saliency_ros.nodes.ros.intake import Intake
from saliency_ros.nodes.ros.matching import overridable
from saliency_ros.nodes.ros.messages import image_message, point_message
from saliency_ros.nodes.ros.settings import LiveSettings
from saliency_ros.nodes.ros.steering_input import SteeringInput
from saliency_ros.nodes.ros.tf_input import TfInput
from saliency_ros.nodes.ros.worker import NewestWorker
from saliency_ros.parameters.settings import Settings
from saliency_ros.results import outputs
from saliency_ros.results.overlay import Overlay


class _Arrival(NamedTuple):
    message: Any
    time: float


class SaliencyNode(Node):
    """Subscribes to a camera and publishes maps and fixations."""

    def __init__(self) -> None:
        super().__init__("saliency")
        self._worker = NewestWorker("saliency", self._process, self._failed)
        self._slow_worker = NewestWorker("slow maps", self._publish_slow_maps, self._failed)
        self._intake = intake = Intake(self)
        self._settings = LiveSettings(self, Settings())
        self._pipeline, self._overlay, self._health = Pipeline(), Overlay(), Health()
        self._warm, self._camera_source = False, "none yet"
        self._outputs = {
            topic: self._advertise(PointStamped, topic, 10) for topic in outputs.POINT_TOPICS
        }
        for topic in (*outputs.IMAGE_TOPICS, *outputs.SLOW_TOPICS.values()):
            self._outputs[topic] = self._advertise(Image, topic, 2)
        self._diagnostics = Diagnostics(self, self._report)
        self._camera = CameraInput(intake, self._settings.value.image_transport, self._on_frame)
        self._depth = DepthInput(intake, self._camera.inbox.add_depth)
        self._tf = TfInput(intake, self._camera.inbox, self._complain)
        self._steering = SteeringInput(intake, self._camera.inbox, self._complain)
        self._poll()
        steady_timer(self, 0.1, self._poll)
        self._worker.submit(None)

    def destroy_node(self) -> None:
        """Stop the threads first, or they would report the closed topics as failures."""
        self._intake.close()
        self._worker.close()
        self._slow_worker.close()
        super().destroy_node()

    def _advertise(self, kind: Any, topic: str, depth: int) -> Any:
        options = overridable(self, topic, "publisher")
        return self.create_publisher(
            kind, topic, QoSProfile(depth=depth), qos_overriding_options=options
        )

    def _poll(self) -> None:
        settings = self._settings.value
        self._camera.poll(settings.image_transport)
        self._depth.poll(settings.image_transport)
        self._tf.poll(bool(settings.fixed_frame))
        self._steering.poll()

    def _on_frame(self, message: Any) -> None:
        self._health.count("received")
        # A frame from before the kernels were ready would be seconds old when its turn came.
        if not self._warm or self._worker.submit(_Arrival(message, time.monotonic())):
            self._health.count("dropped")

    def _process(self, arrival: _Arrival | None) -> None:
        """On the worker: None is the first job, to get the kernels ready."""
        if arrival is None:
            self._warm_up()
            return
        message, settings, camera = arrival.message, self._settings.value, self._camera
        fixed_frame = settings.fixed_frame if self._tf.available else ""
        try:
            frame = camera.inbox.frame(message, camera.rectified, fixed_frame)
            result = self._pipeline.step(frame, settings, camera.inbox.steering(frame))
        except InputError as error:
            self._health.count("refused")
            self._complain(Trouble("refused", f"refused a frame on {camera.images.topic}: {error}"))
            return
        for topic, point in outputs.points(result, settings).items():
            self._outputs[topic].publish(point_message(point, message.header))
        self._health.processed(time.monotonic() - arrival.time)
        self._health.count("fixations", result.fixation is not None)
        self._overlay.follow(result)
        for topic, make in outputs.images(result, self._overlay).items():
            if self._outputs[topic].get_subscription_count():
                self._outputs[topic].publish(image_message(make(), message.header))
        if result.slow_maps:
            self._slow_worker.submit((result, message.header))
        self._health.count("with_depth", frame.depth is not None)
        self._health.count("with_pose", frame.pose is not None)
        self._camera_source = "CameraInfo" if frame.camera else "camera.horizontal_fov"
        for kind, text in frame.notes.items():
            self._complain(Trouble(kind, text))

    def _publish_slow_maps(self, job: tuple[Result, Header]) -> None:
        result, header = job
        for method, make in result.slow_maps.items():
            publisher = self._outputs[outputs.SLOW_TOPICS[method]]
            if publisher.get_subscription_count():
                publisher.publish(image_message(make(), header))
                self._health.count(method)

    def _warm_up(self) -> None:
        try:
            warm_up(self._settings.value)
            if self._depth.compressed:
                warm_up_depth()
        finally:  # if it failed, frames fail too, and each of those is reported
            self._warm = True
        print(READY, flush=True)  # not logged, since replay.launch.py waits for it at any log level

    def _failed(self, trace: str) -> None:
        self._health.count("failures")
        self.get_logger().error(trace, throttle_duration_sec=10)
        self._complain(Trouble("failure", f"a worker failed: {trace.splitlines()[-1]}", error=True))

    def _complain(self, trouble: Trouble) -> None:
        self._health.note(trouble)
        self._diagnostics.log(trouble)

    def _report(self) -> tuple[list[Trouble], Mapping[str, object]]:
        troubles, figures = self._health.report(self._camera)
        if not self._warm:
            text = "compiling kernels, which only the first start needs"
            troubles.insert(0, Trouble("cold", text))
        elif (seconds := self._worker.busy_for()) > SILENCE:
            text = f"one frame has taken {seconds:.0f} s: choose a faster method or lower max_side"
            troubles.insert(0, Trouble("slow", text, error=True))
        troubles += self._steering.troubles()
        if figures["received"]:
            troubles += self._depth.troubles()
        if self._settings.value.fixed_frame and not self._tf.available:
            text = "fixed_frame has no effect, so vision takes over: install tf2_msgs and restart"
            troubles.append(Trouble("tf", text))
        figures.update(depth_topic=self._depth.topic, depth_received=self._depth.received)
        figures.update(tf_skipped=self._tf.budget.skipped)
        figures.update(method=self._settings.value.method, rays_from=self._camera_source)
        figures.update(compiled_kernels=compiled_kernels())
        figures.update(ignored_parameters="; ".join(self._settings.ignored))
        return troubles, figures
