"""The benchmark's yardstick: it receives frames as the saliency node does, and only answers."""

from geometry_msgs.msg import PointStamped
from rclpy.node import Node

from saliency_ros.nodes import READY
from saliency_ros.nodes.main import prepare, run
from saliency_ros.nodes.ros.camera_input import CameraInput
from saliency_ros.nodes.ros.dds import large_frames
from saliency_ros.nodes.ros.diagnostics import steady_timer
from saliency_ros.nodes.ros.intake import Intake


class EchoNode(Node):
    """Publishes an empty fixation with each frame's header."""

    def __init__(self) -> None:
        super().__init__("saliency")
        answers = self.create_publisher(PointStamped, "saliency/fixation_pixel", 10)
        self._intake = Intake(self)
        camera = CameraInput(
            self._intake, "raw", lambda frame: answers.publish(PointStamped(header=frame.header))
        )
        steady_timer(self, 0.1, lambda: camera.poll("raw"))
        print(READY, flush=True)

    def destroy_node(self) -> None:
        """Stop taking frames first."""
        self._intake.close()
        super().destroy_node()


if __name__ == "__main__":
    prepare()
    run("echo", EchoNode, large_frames)
