"""rosbag2's SQLite files, read without changing them or anything beside them."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from saliency_ros.recordings.storage.records import Channel, Record, Storage


class SqliteStorage(Storage):
    """A damaged database is read in the order of its rows, since its index may be gone."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        super().__init__(path)
        self._channels: dict[int, Channel] = {}
        self._database = stack.enter_context(closing(_connect(path, stack)))
        try:
            self._count()
        except sqlite3.Error as error:
            self._damaged(error)
            self.counts.clear()
            with suppress(sqlite3.Error):
                self._database.execute("PRAGMA writable_schema=ON")  # or a short file is refused
                self._count()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Each message's data is fetched by itself, so that a bad page costs only that one."""
        numbers = [str(n) for n, channel in self._channels.items() if channel.topic in topics]
        query = (
            f"SELECT id, topic_id, timestamp FROM messages WHERE topic_id IN ({','.join(numbers)})"
        )
        execute = self._database.execute
        try:
            for row, number, time in execute(
                f"{query} ORDER BY {'id' if self.damage else 'timestamp, id'}"
            ):
                try:
                    (data,) = execute("SELECT data FROM messages WHERE id = ?", [row]).fetchone()
                except sqlite3.Error as error:
                    self._damaged(error)
                    continue
                yield Record(self._channels[number], time, data)
        except sqlite3.Error as error:
            self._damaged(error)

    def _count(self) -> None:
        execute, definitions = self._database.execute, {}
        with suppress(sqlite3.Error):  # up to Humble there is no such table
            query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
            definitions = dict(execute(query).fetchall())
        for number, *fields in execute("SELECT id, name, type, serialization_format FROM topics"):
            topic, kind, encoding = map(str, fields)
            self._channels[number] = Channel(topic, kind, encoding, definitions.get(kind) or "")
        for (number,) in execute("SELECT topic_id FROM messages ORDER BY id"):
            if number in self._channels:
                self.counts[self._channels[number]] += 1


def _connect(path: Path, stack: ExitStack) -> sqlite3.Connection:
    """A killed recorder leaves its last messages in a log, and SQLite writes when it reads that."""
    logs = [path.with_name(path.name + ending) for ending in ("-wal", "-journal")]
    logs = [log for log in logs if log.is_file() and log.stat().st_size]
    if not logs:
        return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    scratch = Path(stack.enter_context(TemporaryDirectory()))
    for file in (path, *logs):
        shutil.copyfile(file, scratch / file.name)
    return sqlite3.connect(scratch / path.name)
