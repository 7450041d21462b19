"""The node's topics as an MCAP bag, for Foxglove, RViz or `ros2 bag play`."""

import shutil
from collections.abc import Iterable
from typing import Any

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from saliency_ros.attention.result import Result
from saliency_ros.results.cloud import cloud_fields
from saliency_ros.results.folder import OutputFolder

NAME = "topics"


class TopicBag:
    """Messages carry their frame's header, and are recorded in order also where stamps loop."""

    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder
        # rosbags writes only into a folder that it makes itself.
        self._scratch = folder.scratch()
        self._store = get_typestore(Stores.ROS2_HUMBLE)
        self._writer = Writer(self._scratch / NAME, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()
        self._links: dict[str, Any] = {}
        self._header: Any = None
        self._recorded, self._time = -1, 0.0

    def begin(self, result: Result) -> None:
        """Take the header and time for the messages that follow."""
        frame = result.frame
        stamp = self._new("builtin_interfaces/msg/Time", *divmod(frame.stamp, 10**9))
        self._header = self._new("std_msgs/msg/Header", stamp, frame.frame_id)
        assumed = self._recorded + round((result.time - self._time) * 1e9)
        self._recorded = frame.stamp if frame.stamp > self._recorded else assumed
        self._time = result.time

    def add_point(self, topic: str, point: Iterable[float]) -> None:
        """Record a PointStamped."""
        xyz = self._new("geometry_msgs/msg/Point", *point)
        self._write(topic, self._new("geometry_msgs/msg/PointStamped", self._header, xyz))

    def add_cloud(self, topic: str, points: np.ndarray) -> None:
        """Record a structured array as a PointCloud2."""
        types = self._store.types
        fields = cloud_fields(points, types["sensor_msgs/msg/PointField"])
        fields.update(header=self._header, data=points.view(np.uint8))
        self._write(topic, types["sensor_msgs/msg/PointCloud2"](**fields))

    def add_image(self, topic: str, image: np.ndarray) -> None:
        """Record 8-bit grey or BGR."""
        encoding = "mono8" if image.ndim == 2 else "bgr8"
        fields = (*image.shape[:2], encoding, 0, image[0].size, image.ravel())
        self._write(topic, self._new("sensor_msgs/msg/Image", self._header, *fields))

    def close(self) -> None:
        """Finish the bag and move it into place."""
        self._writer.close()
        for file in (self._scratch / NAME).iterdir():
            file.rename(self._folder.claim(f"{NAME}/{file.name}"))
        shutil.rmtree(self._scratch)

    def _new(self, kind: str, *fields: Any) -> Any:
        return self._store.types[kind](*fields)

    def _write(self, topic: str, message: Any) -> None:
        kind = message.__msgtype__
        if topic not in self._links:
            self._links[topic] = self._writer.add_connection(
                f"/{topic}", kind, typestore=self._store
            )
        data = self._store.serialize_cdr(message, kind)
        self._writer.write(self._links[topic], self._recorded, data)
