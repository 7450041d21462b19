"""Writing clips as bags."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scenes import BLUE, clutter, discs, noisy

START = 1_700_000_000 * 10**9


def clip(count=40):
    """A panning view of one still thing and one that moves."""
    world = discs((260, 60, BLUE), background=clutter((240, 400), depth=10))
    return [
        noisy(discs((60 + 3 * n, 150), background=world)[:, n : n + 320], n) for n in range(count)
    ]


def stamps(count):
    return [START + n * 10**9 // 24 for n in range(count)]


def write_bag(
    path, frames, kind="mcap", topics=("/cam/image",), compression=None, focal=None, bad=()
):
    ros1 = kind == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)

    def new(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    if ros1:
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[kind.upper()])
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    links = {}

    def write(topic, stamp, message):
        name = message.__msgtype__
        if topic not in links:
            links[topic] = writer.add_connection(topic, name, typestore=store)
        serialise = store.serialize_ros1 if ros1 else store.serialize_cdr
        writer.write(links[topic], stamp, serialise(message, name))

    with writer:
        for n, (bgr, stamp) in enumerate(zip(frames, stamps(len(frames)), strict=True)):
            time = new("builtin_interfaces/Time", *divmod(stamp, 10**9))
            header, (height, width) = (
                new("std_msgs/Header", *[n] * ros1, time, "eye"),
                bgr.shape[:2],
            )
            pixels = bgr.ravel()[: 5 if n in bad else None]
            for topic in topics:
                write(
                    topic,
                    stamp,
                    new("sensor_msgs/Image", header, height, width, "bgr8", 0, 3 * width, pixels),
                )
            if focal:
                k = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]], float)
                region = new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
                fields = (
                    "plumb_bob",
                    np.zeros(5),
                    k.ravel(),
                    np.eye(3).ravel(),
                    np.zeros(12),
                    0,
                    0,
                    region,
                )
                write(
                    "/cam/camera_info",
                    stamp + 1,
                    new("sensor_msgs/CameraInfo", header, height, width, *fields),
                )
    return path
