"""Depth, transforms and detections as a robot sends them beside its camera's frames."""

import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from saliency_ros.geometry.transforms import Transform
from saliency_ros.nodes.ros.messages import optional_message

TFMessage = optional_message("tf2_msgs", "TFMessage")
Detection2DArray = optional_message("vision_msgs", "Detection2DArray")


def depth_message(millimetres: np.ndarray, header: Header) -> Image:
    """Wrap uint16 depth."""
    height, width = millimetres.shape
    data = array.array("B", millimetres.astype("<u2").tobytes())
    return Image(
        header=header, encoding="16UC1", height=height, width=width, step=2 * width, data=data
    )


def tf_message(transforms: Iterable[Transform]) -> Any:
    """Make a TFMessage, which needs tf2_msgs."""
    message = TFMessage()
    for parent, child, stamp, rigid in transforms:
        each = TransformStamped(child_frame_id=child)
        each.header.frame_id = parent
        each.header.stamp = Time(sec=stamp // 10**9, nanosec=stamp % 10**9)
        t, q = each.transform.translation, each.transform.rotation
        t.x, t.y, t.z, q.x, q.y, q.z, q.w = map(float, rigid)
        message.transforms.append(each)
    return message


def detections_message(boxes: Iterable[Iterable[float]], header: Header) -> Any:
    """Make a Detection2DArray of (x, y, width, height) about their centres. Needs vision_msgs."""
    message = Detection2DArray(header=header)
    for numbers in boxes:
        message.detections.append(optional_message("vision_msgs", "Detection2D")())
        box = message.detections[-1].bbox
        box.center.position.x, box.center.position.y, box.size_x, box.size_y = map(float, numbers)
    return message
