"""Arrays and points as messages."""

import array
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from cv_bridge import CvBridge
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import Header

from saliency_ros.frames.frame import Frame
from saliency_ros.results.cloud import cloud_fields

_BRIDGE = CvBridge()


def optional_message(package: str, name: str) -> Any:
    """Return a message class, or None where its package is not installed."""
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except ImportError:
        return None


@cache
def message_class(kind: str) -> Any:
    """Return the class of a type such as `sensor_msgs/msg/Image`, or None likewise."""
    return optional_message(kind.partition("/")[0], kind.rpartition("/")[2])


def header_of(frame: Frame) -> Header:
    """Return the header that a frame's results carry."""
    seconds, nanoseconds = divmod(frame.stamp, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame.frame_id)


def image_message(pixels: np.ndarray, header: Header) -> Image:
    """Wrap 8-bit grey or BGR, or depth in float32."""
    # Naming the encoding would call cv_bridge's compiled part, which is tied to one NumPy.
    message = _BRIDGE.cv2_to_imgmsg(pixels, "passthrough")
    names = {"8UC1": "mono8", "8UC3": "bgr8"}
    message.encoding, message.header = names.get(message.encoding, message.encoding), header
    return message


def point_message(point: Iterable[float], header: Header) -> PointStamped:
    """Wrap (x, y, z)."""
    x, y, z = map(float, point)
    return PointStamped(header=header, point=Point(x=x, y=y, z=z))


def cloud_message(points: np.ndarray, header: Header) -> PointCloud2:
    """Wrap a structured array."""
    data = array.array("B", points.tobytes())
    return PointCloud2(header=header, data=data, **cloud_fields(points, PointField))


def new_message(kind: str, /, **fields: Any) -> Any:
    """Make a message of a type such as `std_msgs/msg/Header`."""
    return message_class(kind)(**fields)
