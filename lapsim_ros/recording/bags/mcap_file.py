"""Read one MCAP file, also one that is damaged or that a killed writer left without its index."""

import os
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader, breakup_chunk, get_chunk_data_stream
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.bags.format import Channel, FileSummary, Message

_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQQ")  # channel, (sequence), log time, publish time
_FOOTER = struct.Struct("<Q8xI8x")  # where the index starts, and its checksum; then the magic
_MESSAGE_OPCODE, _CHUNK_OPCODE = int(Opcode.MESSAGE), int(Opcode.CHUNK)
_CHECKED_FOOTER_BYTES = 16
_BLOCK_BYTES = 1 << 20  # of messages outside any chunk that are read together
_DAMAGE = (McapError, ZstdError, struct.error, ValueError, RuntimeError, OverflowError, MemoryError)


class _Block(NamedTuple):
    """Successive records of the file, with the times of their first and last message."""

    start: int
    end: int
    offset: int
    length: int


class McapFile:
    """The messages of one file. Damaged parts are left out, and `summary.complete` says so."""

    def __init__(self, path: Path) -> None:
        self.summary = FileSummary(path)
        self._schemas: dict[int, records.Schema] = {}
        self._channels: dict[int, Channel] = {}
        with path.open("rb") as file:
            if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
                raise LapsimError(f"{path} is not an MCAP file; give a run folder or a ROS 2 bag")
            blocks = self._indexed_blocks(file) or self._recovered_blocks(file)
            self._blocks = sorted(blocks, key=itemgetter(0))

    def messages(self, topics: Collection[str], start: int = 0) -> Iterator[Message]:
        """Yield some topics' messages from a time on, in order of arrival."""
        wanted = {
            key: channel for key, channel in self._channels.items() if channel.topic in topics
        }
        waiting: list[Message] = []
        with self.summary.path.open("rb") as file:
            for block in (block for block in self._blocks if wanted and block.end >= start):
                # Blocks may overlap in time.
                yield from (message for message in waiting if message.time <= block.start)
                waiting = [message for message in waiting if message.time > block.start]
                try:
                    file.seek(block.offset)
                    found = _messages_in(file.read(block.length), wanted)
                    waiting += (message for message in found if message.time >= start)
                except _DAMAGE:
                    self.summary.complete = False
                waiting.sort(key=itemgetter(0))
        yield from waiting

    def _indexed_blocks(self, file: BinaryIO) -> list[_Block]:
        """Fill the summary from the file's index and return its chunks, or none if it has none."""
        file.seek(0)
        try:
            index = SeekingReader(file).get_summary()
            if not (index and index.statistics and index.chunk_indexes and _index_is_intact(file)):
                return []
        except (OSError, *_DAMAGE):  # seeking fails in a file that is shorter than a footer
            return []
        for record in (*index.schemas.values(), *index.channels.values()):
            self._note(record)
        counts = index.statistics.channel_message_counts
        if not (counts and counts.keys() <= self._channels.keys()):
            return []
        self.summary.start = index.statistics.message_start_time
        self.summary.end = index.statistics.message_end_time
        for key, count in counts.items():
            self.summary.counts[self._channels[key].topic] += count
        return [
            _Block(c.message_start_time, c.message_end_time, c.chunk_start_offset, c.chunk_length)
            for c in index.chunk_indexes
        ]

    def _recovered_blocks(self, file: BinaryIO) -> Iterator[_Block]:
        """Fill the summary from every record up to any tear, and yield where the messages are."""
        file.seek(0)
        offset = end = len(MCAP0_MAGIC)
        times: list[int] = []
        record = None
        with suppress(*_DAMAGE):
            for record in StreamReader(file, emit_chunks=True).records:
                end = file.tell()
                for part in self._unpacked(record):
                    self._note(part)
                    if isinstance(part, records.Message):
                        times.append(part.log_time)
                if isinstance(record, records.Chunk) or end - offset > _BLOCK_BYTES:
                    if times:
                        yield _Block(min(times), max(times), offset, end - offset)
                    offset, times = end, []
        if times:
            yield _Block(min(times), max(times), offset, end - offset)
        self.summary.complete &= isinstance(record, records.Footer)

    def _unpacked(self, record: records.McapRecord) -> list[records.McapRecord]:
        try:
            return breakup_chunk(record, True) if isinstance(record, records.Chunk) else [record]
        except _DAMAGE:
            self.summary.complete = False
            return []

    def _note(self, record: records.McapRecord) -> None:
        if isinstance(record, records.Message) and record.channel_id in self._channels:
            self.summary.count(self._channels[record.channel_id].topic, record.log_time)
        elif isinstance(record, records.Schema):
            self._schemas[record.id] = record
        elif isinstance(record, records.Channel) and record.schema_id in self._schemas:
            self._channels[record.id] = self.summary.channels[record.topic] = Channel(
                topic=record.topic,
                type=self._schemas[record.schema_id].name,
                type_hash=record.metadata.get("topic_type_hash", ""),
                definition=self._schemas[record.schema_id].data,
                qos=record.metadata.get("offered_qos_profiles", ""),
            )


def _index_is_intact(file: BinaryIO) -> bool:
    """Compare the index with its checksum, if it has one. `mcap` does not."""
    footer_at = file.seek(-_FOOTER.size, os.SEEK_END)
    start, checksum = _FOOTER.unpack(file.read())
    file.seek(start)
    return checksum in (0, zlib.crc32(file.read(footer_at + _CHECKED_FOOTER_BYTES - start)))


def _messages_in(content: bytes, wanted: dict[int, Channel]) -> Iterator[Message]:
    """Yield some channels' messages from successive records, stepping over the others.

    `mcap` builds an object for every message, which slows scoring `beans` again to 9.4 times real
    time, where the target is 10.
    """
    end = 0
    while end < len(content):
        opcode, length = _RECORD.unpack_from(content, end)
        at = end + _RECORD.size
        end = at + length
        if opcode == _MESSAGE_OPCODE:
            key, time, sent = _MESSAGE.unpack_from(content, at)
            if key in wanted:
                yield Message(time, wanted[key], content[at + _MESSAGE.size : end], sent)
        elif opcode == _CHUNK_OPCODE:
            chunk = records.Chunk.read(ReadDataStream(BytesIO(content[at:end])))
            stream, size = get_chunk_data_stream(chunk, validate_crc=True)
            yield from _messages_in(stream.read(size), wanted)
