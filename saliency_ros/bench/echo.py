"""The benchmark's yardstick: it receives frames as the saliency node does, and only answers."""

from geometry_msgs.msg import PointStamped
from rclpy.node import Node

from saliency_ros.nodes import READY
from saliency_ros.nodes.ros.camera_input import CameraInput
from saliency_ros.nodes.ros.diagnostics import steady_timer


class EchoNode(Node):
    """Publishes an empty fixation with each frame's header."""

    def __init__(self) -> None:
        super().__init__("saliency")
        answers = self.create_publisher(PointStamped, "saliency/fixation_pixel", 10)
        camera = CameraInput(
            self, "raw", lambda frame: answers.publish(PointStamped(header=frame.header))
        )
        steady_timer(self, 0.1, lambda: camera.poll("raw"))
        print(READY, flush=True)
