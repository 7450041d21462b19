"""The node's topics as an MCAP bag, for Foxglove, RViz or `ros2 bag play`."""

import shutil
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from saliency_ros.attention.result import Result
from saliency_ros.results import outputs
from saliency_ros.results.cloud import cloud_fields
from saliency_ros.results.folder import OutputFolder
from saliency_ros.results.markers import marker_array
from saliency_ros.results.overlay import Overlay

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
        self._texts = outputs.Texts()
        self._links: dict[str, Any] = {}
        self._recorded = -1  # nanoseconds
        self._time = 0.0

    def add(self, result: Result, overlay: Overlay) -> None:
        """Record all that the node would publish for a result."""
        frame = result.frame
        assumed = self._recorded + round((result.time - self._time) * 1e9)
        in_order = frame.stamp > self._recorded and not result.stamp_doubted
        self._recorded = frame.stamp if in_order else assumed
        self._time = result.time
        seconds, nanoseconds = divmod(frame.stamp, 10**9)
        stamp = self._new("builtin_interfaces/msg/Time", sec=seconds, nanosec=nanoseconds)
        header = self._new("std_msgs/msg/Header", stamp=stamp, frame_id=frame.frame_id)

        for topic, point in outputs.points(result, result.settings).items():
            self._write(topic, self._point(point, header))
        for topic, text in self._texts.of(result):
            self._write(topic, self._new("std_msgs/msg/String", data=text))
        for topic, cloud in outputs.CLOUDS.items():
            self._write(topic, self._cloud(cloud(result), header))
        self._write(outputs.MARKERS_TOPIC, marker_array(result, header, self._new))
        for topic, make in outputs.images(result, overlay).items():
            self._write(topic, self._image(make(), header))
        for method, make in result.slow_maps.items():
            self._write(outputs.SLOW_TOPICS[method], self._image(make(), header))

    def close(self) -> None:
        """Finish the bag and move it into place."""
        self._writer.close()
        for file in (self._scratch / NAME).iterdir():
            file.rename(self._folder.claim(f"{NAME}/{file.name}"))
        shutil.rmtree(self._scratch)

    def _point(self, point: Iterable[float], header: Any) -> Any:
        x, y, z = point
        place = self._new("geometry_msgs/msg/Point", x=x, y=y, z=z)
        return self._new("geometry_msgs/msg/PointStamped", header=header, point=place)

    def _cloud(self, points: np.ndarray, header: Any) -> Any:
        fields = cloud_fields(points, partial(self._new, "sensor_msgs/msg/PointField"))
        data = points.view(np.uint8)
        return self._new("sensor_msgs/msg/PointCloud2", header=header, data=data, **fields)

    def _image(self, image: np.ndarray, header: Any) -> Any:
        return self._new(
            "sensor_msgs/msg/Image",
            header=header,
            height=image.shape[0],
            width=image.shape[1],
            encoding="mono8" if image.ndim == 2 else "bgr8",
            step=image[0].size,
            data=image.ravel(),
        )

    def _new(self, kind: str, /, **fields: Any) -> Any:
        """Make a message. rosbags has no defaults, so the fields that are not given are emptied."""
        for name, (form, detail) in self._store.fielddefs[kind][1]:
            if name not in fields:
                fields[name] = self._empty(form, detail)
        return self._store.types[kind](**fields)

    def _empty(self, form: Nodetype, detail: Any) -> Any:
        if form == Nodetype.NAME:
            return self._new(detail)
        if form == Nodetype.BASE:
            return "" if detail[0] == "string" else 0
        return np.empty(0, np.uint8)  # an empty sequence of anything

    def _write(self, topic: str, message: Any) -> None:
        kind = message.__msgtype__
        if topic not in self._links:
            self._links[topic] = self._writer.add_connection(
                f"/{topic}", kind, typestore=self._store
            )
        data = self._store.serialize_cdr(message, kind)
        self._writer.write(self._links[topic], self._recorded, data)
