"""Reading a bag file front to back, for those that have lost their index.

rosbags needs the index, which a recorder writes last. Each function here yields what it can and
raises where the file ends.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mcap.reader import NonSeekingReader
from rosbags.rosbag1.reader import Header, RecordType, decompressors


class Record(NamedTuple):
    """One serialised message; `kind` is the ROS 2 name of its type."""

    topic: str
    kind: str
    data: bytes


def scan_mcap(path: Path) -> Iterator[Record]:
    """Read an MCAP file up to its last whole chunk."""
    with path.open("rb") as file:
        for schema, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
            yield Record(channel.topic, schema.name if schema else "", message.data)


def scan_sqlite(path: Path) -> Iterator[Record]:
    """Read a database up to its first missing page."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema=ON")  # or a short file is refused whole
        rows = database.execute("SELECT id, name, type FROM topics")
        topics = {number: (name, kind) for number, name, kind in rows}
        for number, data in database.execute("SELECT topic_id, data FROM messages ORDER BY id"):
            yield Record(*topics[number], data)


def scan_ros1(path: Path) -> Iterator[Record]:
    """Read a ROS 1 bag up to its last whole message, or chunk if it is compressed."""
    with path.open("rb") as file:
        if file.read(13) != b"#ROSBAG V2.0\n":
            raise ValueError("it does not begin as a ROS 1 bag does")
        yield from _ros1_records(file, {})


def _ros1_records(file: BinaryIO, topics: dict[int, tuple[str, str]]) -> Iterator[Record]:
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        header = Header.read(file)
        operation = header.get_uint8("op")
        if operation == RecordType.CONNECTION:
            kind = Header.read(file).get_string("type").replace("/", "/msg/")
            topics[header.get_uint32("conn")] = (header.get_string("topic"), kind)
            continue
        (size,) = struct.unpack("<L", file.read(4))
        if operation == RecordType.CHUNK and header.get_string("compression") == "none":
            continue  # its records follow in place, also in a chunk that was never finished
        data = file.read(size)
        if len(data) < size:
            raise EOFError("the file ends inside a record")
        if operation == RecordType.CHUNK:
            chunk = decompressors[header.get_string("compression")](data)
            yield from _ros1_records(io.BytesIO(chunk), topics)
        elif operation == RecordType.MSGDATA:
            yield Record(*topics[header.get_uint32("conn")], data)
