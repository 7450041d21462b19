"""The ROS nodes: the only code that imports rclpy."""

READY = "saliency is ready for frames"
