"""What the live node and the replay share: parameters, attention, outputs and diagnostics."""

import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import Header
from std_srvs.srv import SetBool

from saliency_ros.attention.pipeline import Pipeline, warm_up
from saliency_ros.attention.result import Result
from saliency_ros.base.allocator import warming_up
from saliency_ros.base.errors import InputError
from saliency_ros.base.jit import compiled_kernels
from saliency_ros.frames.depth import warm_up_depth
from saliency_ros.frames.frame import Frame, Steering
from saliency_ros.geometry.reprojection import warm_up_reprojection
from saliency_ros.maps import network
from saliency_ros.nodes import READY
from saliency_ros.nodes.ros.diagnostics import Diagnostics, Trouble
from saliency_ros.nodes.ros.health import Health
from saliency_ros.nodes.ros.messages import header_of
from saliency_ros.nodes.ros.output_topics import OutputTopics
from saliency_ros.nodes.ros.settings import LiveSettings
from saliency_ros.nodes.ros.worker import NewestWorker
from saliency_ros.parameters.settings import Settings

Report = tuple[list[Trouble], Mapping[str, object]]


class Attending:
    """Answers the frames that one thread hands it.

    `report_inputs` gives the troubles and figures of wherever those frames come from.
    """

    def __init__(self, node: Node, report_inputs: Callable[[], Report]) -> None:
        self._node = node
        self._report_inputs = report_inputs
        self._settings = LiveSettings(node, Settings(), _check_model, checked=["learned.model"])
        self._pipeline = Pipeline()
        self._outputs = OutputTopics(node)
        self._slow_worker = NewestWorker("slow maps", self._publish_slow_maps, self.note_failure)
        self._rays_from = "none yet"
        self._following = ""
        self.warm = False
        self.health = Health()
        self.diagnostics = Diagnostics(node, self._report)
        node.create_service(SetBool, "~/enable", self._on_enable)

    @property
    def settings(self) -> Settings:
        """The parameters of this moment."""
        return self._settings.value

    def warm_up(self, with_depth: bool) -> str:
        """Get the kernels and the network ready. Return why that has failed, if it has."""
        try:
            with warming_up():
                warm_up(self.settings)
                if with_depth:
                    warm_up_depth()
                    warm_up_reprojection()
        except InputError as error:
            return str(error)
        except Exception:
            return traceback.format_exc()
        self.warm = True
        print(READY, flush=True)  # not logged, so that it shows at any log level
        return ""

    def forget(self) -> None:
        """Begin as if no frame had come yet."""
        self._outputs.forget(self._pipeline.closing_events())
        self._pipeline = Pipeline()

    @contextmanager
    def refusing_bad_frames(self, topic: str) -> Iterator[None]:
        """Count and name a frame that raises InputError in this block, and go on."""
        try:
            yield
        except InputError as error:
            self.health.count("refused")
            self.complain(Trouble("refused", f"refused a frame on {topic}: {error}"))

    def answer(
        self, frame: Frame, settings: Settings, steering: Iterable[Steering], arrived: float
    ) -> None:
        """Publish the fixation first, and then do all that can wait. `arrived` is monotonic."""
        result = self._pipeline.step(frame, settings, steering)
        header = header_of(frame)
        self._outputs.publish_fixation(result, header)
        self.health.processed(time.monotonic() - arrived)
        self._take_note(result)
        self._outputs.publish_the_rest(result, header)
        if result.slow_maps:
            self._slow_worker.submit((result, header))
        self._pipeline.idle()

    def complain(self, trouble: Trouble) -> None:
        """Show a passing trouble in the status and the log."""
        self.health.note(trouble)
        self.diagnostics.log(trouble)

    def note_failure(self, trace: str) -> None:
        """Show a bug that a worker has survived."""
        self.health.count("failures")
        self._node.get_logger().error(trace, throttle_duration_sec=10)
        self.complain(Trouble("failure", f"a worker failed: {trace.splitlines()[-1]}", error=True))

    def close(self) -> None:
        """Stop the slow maps, which would report the closed topics as failures."""
        self._slow_worker.close()

    def _take_note(self, result: Result) -> None:
        frame = result.frame
        self.health.count("fixations", result.fixation is not None)
        self.health.count("with_depth", frame.depth is not None)
        self.health.count("with_pose", frame.pose is not None)
        self._following = result.following
        self._rays_from = "CameraInfo" if frame.camera else "camera.horizontal_fov"
        for kind, text in frame.notes.items():
            if kind == "optical_frame":  # this comes once, and nothing is amiss
                self._node.get_logger().info(text)
            else:
                self.complain(Trouble(kind, text, remark=kind == "assumed_lens"))

    def _publish_slow_maps(self, job: tuple[Result, Header]) -> None:
        result, header = job
        for method in result.slow_maps:
            self.health.count(method, self._outputs.publish_slow_map(method, result, header))

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        (outcome,) = self._node.set_parameters([Parameter("enabled", value=request.data)])
        response.success = outcome.successful
        response.message = outcome.reason or ("enabled" if request.data else "disabled")
        return response

    def _report(self) -> Report:
        troubles, input_figures = self._report_inputs()
        passing, figures = self.health.report()
        if not self.warm:
            text = "compiling kernels, which only the first start needs"
            troubles.insert(0, Trouble("cold", text))
        return [*troubles, *passing], {
            "enabled": self.settings.enabled,
            **figures,
            **input_figures,
            "following": self._following,
            "method": self.settings.method,
            "rays_from": self._rays_from,
            "compiled_kernels": compiled_kernels(),
            "ignored_parameters": "; ".join(self._settings.ignored),
        }


def _check_model(settings: Settings) -> None:
    if settings.learned.model:
        network.load(settings.learned.model, settings.threads)
