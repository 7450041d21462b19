"""ROS 1 bags. rosbags needs the index, which is written last; a bag without one is scanned."""

import io
import itertools
import math
import struct
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from rosbags.interfaces import Connection
from rosbags.rosbag1.reader import Header, Reader, RecordType, decompressors

from saliency_ros.recordings.storage.records import Channel, Record, Storage

_MAGIC = b"#ROSBAG V2.0\n"


class _IndexReader(Reader):
    """Keeps the index, also where opening fails later on, at a damaged chunk."""

    links: Sequence[Connection] = ()
    offsets: Sequence[int] = ()  # of the chunks

    def close(self) -> None:
        self.links = list(self.connections)
        self.offsets = sorted(chunk.pos for chunk in self.chunk_infos)
        super().close()


class Ros1Storage(Storage):
    """Reading goes on after a damaged chunk where there is an index."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._channels: dict[int, Channel] = {}
        reader = _IndexReader(path)
        try:
            with reader:
                self._indexed = True
        except Exception as error:
            self._damaged(error)
            self._indexed = False
        self._chunks = reader.offsets
        for link in reader.links:
            self._channels[link.id] = Channel(link.topic, link.msgtype, "ros1", link.msgdef.data)
            self.counts[self._channels[link.id]] += link.msgcount
        if not self._indexed:
            self.counts = Counter(record.channel for record in self._scan())

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Without an index, messages come in the order in which they were written."""
        if not self._indexed:
            yield from (record for record in self._scan() if record.channel.topic in topics)
            return
        with Reader(self.path) as reader:
            links = [link for link in reader.connections if link.topic in topics]
            time = 0
            for start in sorted(chunk.start_time for chunk in reader.chunk_infos) if links else ():
                if time and start <= time:
                    continue
                try:
                    for link, time, data in reader.messages(links, start):
                        yield Record(self._channels[link.id], time, data)
                    return
                except Exception as error:
                    self._damaged(error)

    def _scan(self) -> Iterator[Record]:
        with self.path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                return
            for start, end in itertools.pairwise([len(_MAGIC), *self._chunks, math.inf]):
                file.seek(int(start))
                try:
                    yield from self._scanned(file, end)
                except Exception as error:
                    self._damaged(error)

    def _scanned(self, file: BinaryIO, end: float = math.inf) -> Iterator[Record]:
        while file.tell() < end and file.read(1):
            file.seek(-1, io.SEEK_CUR)
            header = Header.read(file)
            operation = header.get_uint8("op")
            if operation == RecordType.CONNECTION:
                fields = Header.read(file)
                kind, definition = map(fields.get_string, ("type", "message_definition"))
                channel = Channel(header.get_string("topic"), kind, "ros1", definition)
                self._channels[header.get_uint32("conn")] = channel
                continue
            (size,) = struct.unpack("<L", file.read(4))
            if operation == RecordType.CHUNK and header.get_string("compression") == "none":
                continue  # its records follow in place, also in a chunk that was never finished
            data = file.read(size)
            if len(data) < size:
                raise EOFError("it ends inside a record")
            if operation == RecordType.CHUNK:
                chunk = decompressors[header.get_string("compression")](data)
                yield from self._scanned(io.BytesIO(chunk))
            elif operation == RecordType.MSGDATA:
                channel = self._channels[header.get_uint32("conn")]
                yield Record(channel, header.get_time("time"), data)
