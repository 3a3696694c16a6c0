"""Read one SQLite file of a bag, in any of rosbag2's schema versions.

rosbags' reader misses what a killed recorder left in the journal, and fails on a `#` in the path.
"""

import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.bags.format import Channel, FileSummary, Message

JOURNAL_SUFFIXES = ("-wal", "-journal")


class SqliteFile:
    """The messages of one file. Only a `private` copy may be changed to apply its journal."""

    def __init__(self, path: Path, *, private: bool = False) -> None:
        self.summary = FileSummary(path)
        # SQLite wants the host of a Windows share as part of the path.
        uri = re.sub(r"^file://(?!/)", "file:////", path.absolute().as_uri())
        self._uri = uri + ("" if private else "?immutable=1")
        self._channels: dict[int, Channel] = {}
        with self._database() as database:
            self._read_topics(database)
            self._count(database)

    def messages(self, topics: Collection[str], start: int = 0) -> Iterator[Message]:
        """Yield some topics' messages from a time on, in order of arrival."""
        keys = [key for key, channel in self._channels.items() if channel.topic in topics]
        query = (
            "SELECT timestamp, topic_id, data FROM messages WHERE timestamp >= ? "
            f"AND topic_id IN ({', '.join('?' * len(keys))}) ORDER BY timestamp, id"
        )
        with self._database() as database:
            for time, key, data in database.execute(query, (start, *keys)):
                yield Message(time, self._channels[key], data, time)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._uri, uri=True)) as database:
                yield database
        except sqlite3.Error as error:
            raise LapsimError(
                f"{self.summary.path} cannot be read as a bag ({error}); "
                "give a run folder or a ROS 2 bag"
            ) from error

    def _read_topics(self, database: sqlite3.Connection) -> None:
        rows = database.execute("SELECT * FROM topics")
        names = [column[0] for column in rows.description]
        for values in rows:
            row = dict(zip(names, values, strict=True))
            channel = Channel(
                topic=row["name"],
                type=row["type"],
                type_hash=row.get("type_description_hash", ""),
                qos=row.get("offered_qos_profiles", ""),
            )
            self._channels[row["id"]] = self.summary.channels[channel.topic] = channel

    def _count(self, database: sqlite3.Connection) -> None:
        summary = self.summary
        query = "SELECT topic_id, count(*), min(timestamp), max(timestamp) FROM messages GROUP BY 1"
        rows = [row for row in database.execute(query) if row[0] in self._channels]
        for key, count, _, _ in rows:
            summary.counts[self._channels[key].topic] += count
        summary.start = min((start for _, _, start, _ in rows), default=0)
        summary.end = max((end for _, _, _, end in rows), default=0)
