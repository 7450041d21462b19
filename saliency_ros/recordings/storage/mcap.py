"""MCAP files, with or without chunks, indexes and a summary.

The library's own readers need the whole index, or hold the whole file in memory to sort it, and
stop at the first damage. Here it parses the records, and they are merged by time as they are read.
"""

import heapq
import itertools
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mcap import records as mcap
from mcap.reader import SeekingReader
from mcap.stream_reader import MAGIC_SIZE, StreamReader, breakup_chunk

from saliency_ros.recordings.storage.records import Channel, Record, Storage


class _Block(NamedTuple):
    """A chunk, or a message outside any."""

    start: int  # its earliest time
    offset: int
    channels: tuple[int, ...]  # empty if they are not known


class McapStorage(Storage):
    """Takes what the summary says, and reads through the parts that it leaves out."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._size = path.stat().st_size
        self._schemas: dict[int, mcap.Schema] = {}
        self._channels: dict[int, Channel] = {}
        self._blocks: list[_Block] = []
        with path.open("rb") as file:
            stated, chunks = self._read_summary(file)
            found = self._find_blocks(file, chunks)
        for number, count in (stated if chunks else found).items():
            if number in self._channels:
                self.counts[self._channels[number]] += count
            else:
                self._damaged(ValueError(f"channel {number} is not defined"))

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Only chunks that overlap in time are in memory together."""
        wanted = {n: channel for n, channel in self._channels.items() if channel.topic in topics}
        waiting: list[tuple[int, int, Record]] = []
        order = itertools.count()
        with self.path.open("rb") as file:
            for start, offset, channels in sorted(self._blocks):
                while waiting and waiting[0][0] <= start:
                    yield heapq.heappop(waiting)[2]
                if channels and wanted.keys().isdisjoint(channels):
                    continue
                try:
                    parts = _parts(self._record_at(file, offset))
                except Exception as error:
                    self._damaged(error)
                    continue
                for part in parts:
                    if isinstance(part, mcap.Message) and part.channel_id in wanted:
                        record = Record(wanted[part.channel_id], part.log_time, part.data)
                        heapq.heappush(waiting, (record.time, next(order), record))
        yield from (record for _, _, record in sorted(waiting))

    def _read_summary(self, file: BinaryIO) -> tuple[dict[int, int], dict[int, mcap.ChunkIndex]]:
        """Return the counts by channel and the chunks by offset, or nothing unless it has all."""
        with suppress(Exception):  # all that a summary says can also be found without it
            summary = SeekingReader(file, record_size_limit=self._size).get_summary()
            if summary:
                for record in (*summary.schemas.values(), *summary.channels.values()):
                    self._define(record)
            if summary and summary.statistics:
                counts = summary.statistics.channel_message_counts
                whole = sum(counts.values()) == summary.statistics.message_count
                if whole and counts.keys() <= self._channels.keys():
                    return counts, {each.chunk_start_offset: each for each in summary.chunk_indexes}
        return {}, {}

    def _find_blocks(self, file: BinaryIO, chunks: dict[int, mcap.ChunkIndex]) -> Counter[int]:
        """Walk the data section, stepping over indexed chunks. Count the messages that are met."""
        found: Counter[int] = Counter()
        offset: int | None = MAGIC_SIZE
        while offset is not None:
            if index := chunks.get(offset):
                channels = tuple(index.message_index_offsets)
                self._blocks.append(_Block(index.message_start_time, offset, channels))
                offset += index.chunk_length + index.message_index_length
                continue
            try:
                record = self._record_at(file, offset)
            except Exception as error:
                self._damaged(error)
                offset = min((later for later in chunks if later > offset), default=None)
                continue
            found.update(self._add_block(record, offset))
            offset = None if isinstance(record, mcap.DataEnd | mcap.Footer) else file.tell()
        return found

    def _add_block(self, record: mcap.McapRecord, offset: int) -> list[int]:
        """Note what a record defines and holds, and return the channel of each message."""
        try:
            parts = _parts(record)
        except Exception as error:
            self._damaged(error)
            return []
        for part in parts:
            self._define(part)
        messages = [part for part in parts if isinstance(part, mcap.Message)]
        channels = [message.channel_id for message in messages]
        if messages:
            start = min(message.log_time for message in messages)
            self._blocks.append(_Block(start, offset, tuple(set(channels))))
        return channels

    def _define(self, record: mcap.McapRecord) -> None:
        if isinstance(record, mcap.Schema):
            self._schemas[record.id] = record
        elif isinstance(record, mcap.Channel):
            schema = self._schemas.get(record.schema_id)
            if schema or not record.schema_id:
                name, text = (schema.name, schema.data) if schema else ("", b"")
                self._channels[record.id] = Channel(
                    record.topic, name, record.message_encoding, text.decode(errors="replace")
                )

    def _record_at(self, file: BinaryIO, offset: int) -> mcap.McapRecord:
        file.seek(offset)
        reader = StreamReader(file, skip_magic=True, emit_chunks=True, record_size_limit=self._size)
        record = next(reader.records)
        if file.tell() == self._size and not isinstance(record, mcap.DataEnd | mcap.Footer):
            self._damaged(EOFError("it ends inside its data"))
        return record


def _parts(record: mcap.McapRecord) -> list[mcap.McapRecord]:
    return breakup_chunk(record) if isinstance(record, mcap.Chunk) else [record]
