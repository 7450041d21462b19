"""ROS 2 and ROS 1 bags as streams of messages: whole, split, compressed or cut short."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import yaml
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from saliency_ros.base.errors import InputError
from saliency_ros.recordings import salvage
from saliency_ros.recordings.photos import natural_order
from saliency_ros.recordings.salvage import Record

_SCANNERS = {".mcap": salvage.scan_mcap, ".db3": salvage.scan_sqlite, ".bag": salvage.scan_ros1}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def _storage(path: Path) -> str:
    name = path.name.lower().removesuffix(".zstd").removesuffix(".active")
    return Path(name).suffix


def bag_files(path: Path) -> list[Path]:
    """List the files of the bag at this path in order; there are none if it is not a bag."""
    paths = sorted(path.iterdir(), key=natural_order) if path.is_dir() else [path]
    files = [p for p in paths if _storage(p) in _SCANNERS and p.is_file() and p.name[0] != "."]
    # `ros2 bag play` leaves a decompressed copy beside each compressed file.
    return [file for file in files if file.with_name(file.name + ".zstd") not in files]


class Bag:
    """An open bag. `topics` counts messages by (topic, type); `problems` says what is damaged."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        """What needs closing or deleting goes on `stack`."""
        files = bag_files(path)
        self.problems = _missing_parts(path, files)
        self._ros1 = _storage(files[0]) == ".bag"
        if any((_storage(file) == ".bag") != self._ros1 for file in files):
            raise InputError(f"{path} holds both ROS 1 and ROS 2 bags: name one file")
        self._types = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_HUMBLE)
        self.topics: Counter[tuple[str, str]] = Counter()
        self._parts = [self._index(file, _decompressed(file, stack)) for file in files]
        if not self.topics and self.problems:
            raise InputError(f"nothing can be read: {self.problems[0]}")

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield the messages of these topics in the order of recording."""
        for file, whole in self._parts:
            read = 0
            try:
                for record in self._indexed(file, topics) if whole else self._scanned(file):
                    if record.topic in topics:
                        read += 1
                        yield record
            except Exception as error:  # each storage library has its own errors for damage
                self.problems.append(f"{file.name} is damaged after {read} messages ({error})")

    def deserialise(self, record: Record) -> Any:
        """Return the message, or raise InputError."""
        try:
            data = record.data
            if data[:4] == _ZSTD_MAGIC and not self._ros1:  # compressed message by message
                data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
            read = self._types.deserialize_ros1 if self._ros1 else self._types.deserialize_cdr
            return read(data, record.kind)
        except Exception as error:
            raise InputError(f"the message is damaged ({error})") from None

    def _reader(self, file: Path) -> Any:
        return rosbag1.Reader(file) if self._ros1 else rosbag2.Reader(file)

    def _index(self, original: Path, file: Path) -> tuple[Path, bool]:
        try:
            with self._reader(file) as reader:
                for link in reader.connections:
                    self.topics[link.topic, link.msgtype] += link.msgcount
        except Exception as error:
            found = Counter((record.topic, record.kind) for record in self._scanned(file))
            self.topics += found
            self.problems.append(
                f"{original.name} is cut short or damaged ({error}): "
                f"{found.total()} messages can be read"
            )
            return file, False
        return file, True

    def _indexed(self, file: Path, topics: Collection[str]) -> Iterator[Record]:
        with self._reader(file) as reader:
            links = [link for link in reader.connections if link.topic in topics]
            for link, _, data in reader.messages(links) if links else ():
                yield Record(link.topic, link.msgtype, data)

    def _scanned(self, file: Path) -> Iterator[Record]:
        with suppress(Exception):  # the damage that _index has reported
            yield from _SCANNERS[_storage(file)](file)


def _decompressed(file: Path, stack: ExitStack) -> Path:
    if file.suffix != ".zstd":
        return file
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), file.stem)
    with zstandard.open(file) as source, copy.open("wb") as target, suppress(zstandard.ZstdError):
        shutil.copyfileobj(source, target)  # a short copy is reported when it is opened
    return copy


def _missing_parts(path: Path, files: list[Path]) -> list[str]:
    if not path.is_dir() or _storage(files[0]) == ".bag":
        return []
    try:
        metadata = yaml.safe_load((path / "metadata.yaml").read_bytes())
        listed = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        return [f"{path.name} has no readable metadata.yaml: the recording may have been cut short"]
    return [f"{name} is missing" for name in listed if not (path / Path(name).name).exists()]
