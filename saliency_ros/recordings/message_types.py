"""Turning a bag's bytes into messages, by the bag's own definitions or by known ones."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import zstandard
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from saliency_ros.base.errors import InputError
from saliency_ros.recordings.storage.records import Channel, Record

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Up to Humble, SQLite bags hold no definitions. These are the types that rosbags does not know.
_HEADER = "std_msgs/Header header"
_POSE = "geometry_msgs/PoseWithCovariance pose"
_PACKET = f"{_HEADER}, int32 width, int32 height, string encoding, uint64 pts, uint8 flags"
_PACKET += ", bool is_bigendian, uint8[] data"
_FOXGLOVE = "builtin_interfaces/Time timestamp, string frame_id, uint8[] data, string format"
_SHARED = {
    "ffmpeg_image_transport_msgs/FFMPEGPacket": _PACKET,
    "foxglove_msgs/CompressedImage": _FOXGLOVE,
    "foxglove_msgs/CompressedVideo": _FOXGLOVE,
    "vision_msgs/Detection2DArray": f"{_HEADER}, Detection2D[] detections",
    # Humble nests these two differently from the versions before it, but in the same bytes.
    "vision_msgs/BoundingBox2D": "geometry_msgs/Pose2D center, float64 size_x, float64 size_y",
    "vision_msgs/ObjectHypothesisWithPose": f"string class_id, float64 score, {_POSE}",
}
_DETECTION = f"{_HEADER}, ObjectHypothesisWithPose[] results, BoundingBox2D bbox"
_DETECTION_LAYOUTS = (
    f"{_DETECTION}, string id",  # since Galactic
    f"{_DETECTION}, sensor_msgs/Image source_img, bool is_tracking, string tracking_id",  # Foxy
)


def deserialise(record: Record) -> Any:
    """Return the message, or raise InputError."""
    channel, data = record.channel, record.data
    if channel.encoding not in ("cdr", "ros1"):
        raise InputError(f"it is serialised as '{channel.encoding:.40}', not as a ROS message")
    failures = []
    for store in _stores(channel):
        try:
            if channel.encoding == "ros1":
                return store.deserialize_ros1(data, _ros2_name(channel.kind))
            if data[:4] == _ZSTD_MAGIC:  # the bag is compressed message by message
                data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
            return store.deserialize_cdr(data, _ros2_name(channel.kind))
        except Exception as error:
            failures.append(error)
    raise InputError(f"it is damaged, or not a {channel.kind:.80} ({failures[0]})")


def _stores(channel: Channel) -> Iterator[Typestore]:
    """Yield the definitions to try. A message fits only one that takes exactly its length."""
    if own := _own_store(channel):
        yield own
    if channel.encoding == "ros1":
        yield _ros1_store()
    else:
        yield from map(_ros2_store, _DETECTION_LAYOUTS)


def _ros2_name(kind: str) -> str:
    parts = re.split("/|::", kind)
    return f"{parts[0]}/msg/{parts[-1]}"


@cache
def _own_store(channel: Channel) -> Typestore | None:
    if not channel.definition.strip():
        return None
    with suppress(Exception):  # a definition that does not parse is as good as none
        store, types = get_typestore(Stores.EMPTY), {}
        if idl_files := re.split(r"(?m)^=+\s+IDL: .*$", channel.definition)[1:]:
            for text in idl_files:
                types.update(get_types_from_idl(re.sub("#include.*", "", text).strip()))
        else:
            types = get_types_from_msg(channel.definition, _ros2_name(channel.kind))
        store.register(types)
        return store
    return None


@cache
def _ros1_store() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)


@cache
def _ros2_store(detection: str) -> Typestore:
    store, types = get_typestore(Stores.ROS2_HUMBLE), {}
    for name, fields in {**_SHARED, "vision_msgs/Detection2D": detection}.items():
        types.update(get_types_from_msg(fields.replace(", ", "\n"), _ros2_name(name)))
    store.register(types)
    return store
