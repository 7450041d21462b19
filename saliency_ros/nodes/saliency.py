"""The saliency node. One thread takes messages, one works, and the executor answers services."""

import time
import traceback
from collections.abc import Mapping
from typing import Any, NamedTuple

from rclpy.node import Node
from std_msgs.msg import Header

from saliency_ros.attention.pipeline import Pipeline, warm_up
from saliency_ros.attention.result import Result
from saliency_ros.base.allocator import warming_up
from saliency_ros.base.errors import InputError
from saliency_ros.base.jit import compiled_kernels
from saliency_ros.frames.depth import warm_up_depth
from saliency_ros.maps import network
from saliency_ros.nodes import READY
from saliency_ros.nodes.ros.camera_input import CameraInput
from saliency_ros.nodes.ros.depth_input import DepthInput
from saliency_ros.nodes.ros.diagnostics import Diagnostics, Trouble, steady_timer
from saliency_ros.nodes.ros.health import SILENCE, Health
from saliency_ros.nodes.ros.intake import Intake
from saliency_ros.nodes.ros.output_topics import OutputTopics
from saliency_ros.nodes.ros.settings import LiveSettings
from saliency_ros.nodes.ros.steering_input import SteeringInput
from saliency_ros.nodes.ros.tf_input import TfInput
from saliency_ros.nodes.ros.worker import NewestWorker
from saliency_ros.parameters.settings import Settings


class _Arrival(NamedTuple):
    message: Any
    time: float


def _check_model(settings: Settings) -> None:
    if settings.learned.model:
        network.load(settings.learned.model, settings.threads)


class SaliencyNode(Node):
    """Subscribes to a camera and publishes maps and fixations."""

    def __init__(self) -> None:
        super().__init__("saliency")
        self._worker = NewestWorker("saliency", self._process, self._failed)
        self._slow_worker = NewestWorker("slow maps", self._publish_slow_maps, self._failed)
        self._intake = intake = Intake(self)
        self._settings = LiveSettings(self, Settings(), _check_model)
        self._pipeline, self._outputs, self._health = Pipeline(), OutputTopics(self), Health()
        self._warm, self._camera_source = False, "none yet"
        self.cannot_start = ""  # why the warm-up has failed, which ends the process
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
            frame = camera.inbox.frame(message, camera.rectified, fixed_frame, hurried=True)
            result = self._pipeline.step(frame, settings, camera.inbox.steering(frame))
        except InputError as error:
            self._health.count("refused")
            self._complain(Trouble("refused", f"refused a frame on {camera.images.topic}: {error}"))
            return
        self._outputs.publish_fixation(result, message.header)
        self._health.processed(time.monotonic() - arrival.time)
        self._health.count("fixations", result.fixation is not None)
        self._outputs.publish_the_rest(result, message.header)
        if result.slow_maps:
            self._slow_worker.submit((result, message.header))
        self._health.count("with_depth", frame.depth is not None)
        self._health.count("with_pose", frame.pose is not None)
        self._camera_source = "CameraInfo" if frame.camera else "camera.horizontal_fov"
        camera.inbox.review(frame)
        for kind, text in frame.notes.items():
            self._complain(Trouble(kind, text))
        self._pipeline.idle()

    def _publish_slow_maps(self, job: tuple[Result, Header]) -> None:
        result, header = job
        for method in result.slow_maps:
            self._health.count(method, self._outputs.publish_slow_map(method, result, header))

    def _warm_up(self) -> None:
        try:
            with warming_up():
                warm_up(self._settings.value)
                if self._depth.compressed:
                    warm_up_depth()
        except Exception as error:
            known = isinstance(error, InputError)
            self.cannot_start = str(error) if known else traceback.format_exc()
            return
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
            text = (
                f"one frame has taken {seconds:.0f} s: unless a method is being compiled for its "
                "first use, choose a faster one or lower max_side"
            )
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
