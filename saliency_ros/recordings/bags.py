"""ROS 2 and ROS 1 bags as streams of records: whole, split, compressed or cut short."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import yaml
import zstandard

from saliency_ros.base.errors import InputError
from saliency_ros.frames.topics import nanoseconds
from saliency_ros.recordings.arrivals import Arrival, read_record
from saliency_ros.recordings.message_types import deserialise
from saliency_ros.recordings.photos import natural_order
from saliency_ros.recordings.storage.mcap import McapStorage
from saliency_ros.recordings.storage.records import Channel, Record, Storage
from saliency_ros.recordings.storage.ros1 import Ros1Storage
from saliency_ros.recordings.storage.sqlite import SqliteStorage
from saliency_ros.recordings.video_packets import VideoPackets


def _suffix(path: Path) -> str:
    name = path.name.lower().removesuffix(".zstd").removesuffix(".active")
    return Path(name).suffix


def bag_files(path: Path) -> list[Path]:
    """List the files of the bag at this path in order; there are none if it is not a bag."""
    paths = sorted(path.iterdir(), key=natural_order) if path.is_dir() else [path]
    files = [p for p in paths if _suffix(p) in (".mcap", ".db3", ".bag") and p.name[0] != "."]
    # `ros2 bag play` leaves a decompressed copy beside each compressed file.
    return [f for f in files if f.is_file() and f.with_name(f.name + ".zstd") not in files]


class Bag:
    """An open bag. `counts` has its messages by channel, and leaves out those without any."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        """What needs closing or deleting goes on `stack`."""
        files = bag_files(path)
        if len({_suffix(file) == ".bag" for file in files}) > 1:
            raise InputError(f"{path} holds both ROS 1 and ROS 2 bags: name one file")
        self._missing = _missing_parts(path)
        self._video = VideoPackets()
        self._parts = [_open(_decompressed(file, stack), stack) for file in files]
        self.counts: Counter[Channel] = sum((part.counts for part in self._parts), Counter())
        if not self.counts and self.problems():
            raise InputError(f"nothing can be read: {self.problems()[0]}")

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield the messages of these topics in the order of recording."""
        for part in self._parts:
            if any(channel.topic in topics for channel in part.counts):
                yield from part.records(topics)

    def arrivals(self, roles: Mapping[str, str]) -> Iterator[Arrival]:
        """Yield those messages, with the video packets of the role `image` as frames."""
        last_packet = None
        for record in self.records(roles):
            arrival = read_record(record, deserialise)
            if roles[arrival.topic] == "image" and self._video.accepts(arrival.message):
                last_packet = arrival
                yield from _as_frames(arrival, self._video.decode(arrival.message))
            else:
                yield arrival
        if last_packet:
            yield from _as_frames(last_packet, self._video.flush())

    def problems(self) -> list[str]:
        """Say what is lost, as far as the bag has been read."""
        missing = [f"{name} is missing" for name in self._missing]
        damaged = [
            f"{part.path.name} is cut short or damaged ({part.damage}): the rest of it is read"
            for part in self._parts
            if part.damage
        ]
        return [*missing, *damaged, *self._video.problems()]


def _as_frames(packet: Arrival, images: list[Any]) -> Iterator[Arrival]:
    for image in images:
        yield packet._replace(size=len(image.data), message=image, stamp=nanoseconds(image))


def _open(file: Path, stack: ExitStack) -> Storage:
    if _suffix(file) == ".db3":
        return SqliteStorage(file, stack)
    return McapStorage(file) if _suffix(file) == ".mcap" else Ros1Storage(file)


def _decompressed(file: Path, stack: ExitStack) -> Path:
    if file.suffix != ".zstd":
        return file
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), file.stem)
    with zstandard.open(file) as source, copy.open("wb") as target, suppress(zstandard.ZstdError):
        shutil.copyfileobj(source, target)  # a short copy is reported when it is opened
    return copy


def _missing_parts(path: Path) -> list[str]:
    try:
        metadata = yaml.safe_load((path / "metadata.yaml").read_bytes())
        listed = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return [name for name in listed if not (path / Path(name).name).exists()]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return []  # each file says all else about itself
