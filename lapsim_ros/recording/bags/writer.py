"""Write a rosbag2 folder of MCAP files, which a killed process leaves readable.

rosbags' writers leave no message behind in that case.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mcap.writer import Writer

from lapsim_ros.core.atomic_file import atomic_write
from lapsim_ros.core.conversions.message_types import definition
from lapsim_ros.recording.bags.folder_lock import lock_folder
from lapsim_ros.recording.bags.format import (
    METADATA_FILE,
    NANOSECONDS,
    Channel,
    FileSummary,
    Message,
    bag_information,
    to_yaml,
)
from lapsim_ros.recording.bags.mcap_file import McapFile
from lapsim_ros.recording.bags.storage import storage_files

# A file's index stays in memory until it is closed, so splitting is what keeps memory flat.
SPLIT_SECONDS = 600
TORN_SUFFIX = ".torn"


class BagWriter:
    """Adds files to a bag folder, which may hold an earlier writer's. Any call may raise `OSError`.

    What `flush` has seen survives the death of this process.
    """

    def __init__(self, folder: Path) -> None:
        """Take the folder. A torn file there is mended, and its bytes are kept under `.torn`."""
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._lock: int | None = lock_folder(folder)
        try:
            self._closed = [_mend(path) for path in storage_files(folder)]
            self._channels = {n: c for file in self._closed for n, c in file.channels.items()}
            (folder / METADATA_FILE).unlink(missing_ok=True)  # it would hide the new files
            self._file = self._next_file()
        except BaseException:
            self._unlock()
            raise

    def write(self, message: Message) -> None:
        """Add a message."""
        summary = self._file.summary
        if summary.counts and message.time - summary.start > SPLIT_SECONDS * NANOSECONDS:
            self._closed.append(self._file.close())
            self._file = self._next_file()
        # Readers match a topic across files by its whole description, so the first one stays.
        channel = self._channels.setdefault(message.channel.topic, message.channel)
        self._file.write(channel, message)

    def flush(self) -> None:
        """Hand all messages so far to the operating system."""
        self._file.flush()

    def close(self) -> None:
        """Write the index and `metadata.yaml`."""
        try:
            information = bag_information([*self._closed, self._file.close()])
            with atomic_write(self._folder / METADATA_FILE) as partial:
                partial.write_text(to_yaml({"rosbag2_bagfile_information": information}), "utf-8")
        finally:
            self.abandon()

    def abandon(self) -> None:
        """Let go of the folder as it is."""
        self._file.abandon()
        self._unlock()

    def _next_file(self) -> "_FileWriter":
        return _FileWriter(self._folder / f"{self._folder.name}_{len(self._closed)}.mcap")

    def _unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None


def write_bag(folder: Path, messages: Iterable[Message]) -> None:
    """Write a whole bag."""
    writer = BagWriter(folder)
    try:
        for message in messages:
            writer.write(message)
        writer.close()
    finally:
        writer.abandon()


def is_being_written(folder: Path) -> bool:
    """Tell whether a living `BagWriter` has the folder."""
    try:
        os.close(lock_folder(folder))
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


class _FileWriter:
    """Writes one MCAP file, with the metadata that rosbag2 expects in it."""

    def __init__(self, path: Path) -> None:
        self.summary = FileSummary(path)
        self._stream = path.open("xb")
        self._writer = Writer(self._stream)
        self._schema_ids: dict[str, int] = {}
        self._channel_ids: dict[str, int] = {}
        self._writer.start(profile="ros2")
        self._write_metadata()  # rosbag2 needs the version to read QoS, also from a torn file

    def write(self, channel: Channel, message: Message) -> None:
        key = self._channel_ids.get(channel.topic) or self._register(channel)
        self._writer.add_message(key, message.time, message.data, message.sent)
        self.summary.count(channel.topic, message.time)

    def flush(self) -> None:
        self._writer.flush()  # type: ignore[no-untyped-call]

    def close(self) -> FileSummary:
        self.flush()
        self._write_metadata()
        self._writer.finish()  # type: ignore[no-untyped-call]
        self._stream.close()
        return self.summary

    def abandon(self) -> None:
        with suppress(OSError):
            self._stream.close()

    def _register(self, channel: Channel) -> int:
        if channel.type not in self._schema_ids:
            text = channel.definition or definition(channel.type).encode()  # SQLite gives none
            self._schema_ids[channel.type] = self._writer.register_schema(
                channel.type, "ros2msg" if text else "unknown", text
            )
        metadata = {"offered_qos_profiles": channel.qos, "topic_type_hash": channel.type_hash}
        schema_id = self._schema_ids[channel.type]
        key: int = self._writer.register_channel(channel.topic, "cdr", schema_id, metadata)
        self._channel_ids[channel.topic] = key
        self.summary.channels[channel.topic] = channel
        return key

    def _write_metadata(self) -> None:
        information = to_yaml(bag_information([self.summary]))
        self._writer.add_metadata("rosbag2", {"serialized_metadata": information})


def _mend(path: Path) -> FileSummary:
    torn = McapFile(path)
    if torn.summary.complete:
        return torn.summary
    with atomic_write(path) as partial:
        partial.unlink(missing_ok=True)
        mended = _FileWriter(partial)
        try:
            for message in torn.messages(torn.summary.channels):
                mended.write(message.channel, message)
            mended.summary.path = path
            mended.close()
        finally:
            mended.abandon()
        path.rename(path.with_name(path.name + TORN_SUFFIX))
    return mended.summary
