"""Read one MCAP file, also one that a killed writer left without its index.

The `mcap` package needs that index to seek, and builds an object for every record that it passes.
Skipping unwanted messages in place is what makes a run quick to analyse.
"""

import struct
import zlib
from collections.abc import Collection, Iterator
from io import BytesIO
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.bags.format import Channel, FileSummary, Message

_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQQ")  # channel, (sequence), log time, publish time
_CHUNK_TIMES = struct.Struct("<QQ")
_MESSAGE_OPCODE = int(Opcode.MESSAGE)
_DESCRIBING = (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.STATISTICS)
_BLOCK_BYTES = 1 << 20  # of loose messages that are read together
_LARGEST_CHUNK_BYTES = 1 << 30
_DAMAGE = (McapError, struct.error, ValueError, RuntimeError, OverflowError, zstandard.ZstdError)


class _Block(NamedTuple):
    """A chunk, or a stretch of messages outside any chunk."""

    start: int
    end: int
    offset: int
    length: int
    chunk: bool


class McapFile:
    """The messages of one file. Damaged parts are left out, and `summary.complete` says so."""

    def __init__(self, path: Path) -> None:
        self.summary = FileSummary(path, complete=False)
        self._schemas: dict[int, records.Schema] = {}
        self._channels: dict[int, Channel] = {}
        self._statistics: records.Statistics | None = None
        self._blocks: list[_Block] = []
        with path.open("rb") as file:
            if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
                raise LapsimError(f"{path} is not an MCAP file; give a run folder or a ROS 2 bag")
            self._scan(file, path.stat().st_size)
            self._summarise(file)
        self._blocks.sort(key=itemgetter(0))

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
                found = self._messages_in(self._content(file, block), wanted)
                waiting += (message for message in found if message.time >= start)
                waiting.sort(key=itemgetter(0))
        yield from waiting

    def _scan(self, file: BinaryIO, size: int) -> None:
        offset = len(MCAP0_MAGIC)
        while offset + _RECORD.size <= size and not self.summary.complete:
            file.seek(offset)
            opcode, length = _RECORD.unpack(file.read(_RECORD.size))
            # A power cut can leave zeros where the tail was to be.
            if not opcode or offset + _RECORD.size + length > size:
                return
            try:
                self._note(file, opcode, offset, length)
            except _DAMAGE:
                return
            offset += _RECORD.size + length

    def _note(self, file: BinaryIO, opcode: int, offset: int, length: int) -> None:
        if opcode == Opcode.CHUNK:
            start, end = _CHUNK_TIMES.unpack(file.read(_CHUNK_TIMES.size))
            self._blocks.append(_Block(start, end, offset + _RECORD.size, length, chunk=True))
        elif opcode == Opcode.MESSAGE:
            _, time, _ = _MESSAGE.unpack(file.read(_MESSAGE.size))
            self._note_loose(_Block(time, time, offset, _RECORD.size + length, chunk=False))
        elif opcode in _DESCRIBING:
            self._describe(opcode, file.read(length))
        elif opcode == Opcode.FOOTER:
            self.summary.complete = True

    def _note_loose(self, block: _Block) -> None:
        last = self._blocks[-1] if self._blocks else None
        if last is None or last.chunk or last.length > _BLOCK_BYTES:
            self._blocks.append(block)
            return
        length = block.offset + block.length - last.offset
        start, end = min(last.start, block.start), max(last.end, block.end)
        self._blocks[-1] = last._replace(start=start, end=end, length=length)

    def _describe(self, opcode: int, body: bytes) -> None:
        stream: Any = ReadDataStream(BytesIO(body))
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(stream)
            self._schemas[schema.id] = schema
        elif opcode == Opcode.STATISTICS:
            self._statistics = records.Statistics.read(stream)
        else:
            record = records.Channel.read(stream)
            if used := self._schemas.get(record.schema_id):
                self._channels[record.id] = self.summary.channels[record.topic] = Channel(
                    topic=record.topic,
                    type=used.name,
                    type_hash=record.metadata.get("topic_type_hash", ""),
                    definition=used.data.decode(errors="replace"),
                    qos=record.metadata.get("offered_qos_profiles", ""),
                )

    def _summarise(self, file: BinaryIO) -> None:
        summary, statistics = self.summary, self._statistics
        counts = statistics.channel_message_counts if statistics else {}
        if statistics and counts and counts.keys() <= self._channels.keys():
            summary.start, summary.end = statistics.message_start_time, statistics.message_end_time
            for key, count in counts.items():
                summary.counts[self._channels[key].topic] += count
            return
        for block in self._blocks:
            content = self._content(file, block)
            for message in self._messages_in(content, self._channels, describe=True):
                summary.count(message.channel.topic, message.time)

    def _content(self, file: BinaryIO, block: _Block) -> bytes:
        file.seek(block.offset)
        data = file.read(block.length)
        try:
            return _unpack_chunk(data) if block.chunk else data
        except _DAMAGE:
            self.summary.complete = False
            return b""

    def _messages_in(
        self, content: bytes, wanted: dict[int, Channel], *, describe: bool = False
    ) -> list[Message]:
        found = []
        end = 0
        try:
            while end < len(content):
                opcode, length = _RECORD.unpack_from(content, end)
                at = end + _RECORD.size
                end = at + length
                if opcode == _MESSAGE_OPCODE:
                    key, time, sent = _MESSAGE.unpack_from(content, at)
                    if key in wanted:
                        data = content[at + _MESSAGE.size : end]
                        found.append(Message(time, wanted[key], data, sent))
                elif describe and opcode in _DESCRIBING:
                    self._describe(opcode, content[at:end])
        except _DAMAGE:
            self.summary.complete = False
        return found


def _unpack_chunk(data: bytes) -> bytes:
    chunk = records.Chunk.read(ReadDataStream(BytesIO(data)))
    if chunk.uncompressed_size > _LARGEST_CHUNK_BYTES:
        raise ValueError("the chunk is implausibly large")
    content: bytes = chunk.data
    if chunk.compression == "zstd":
        content = zstandard.decompress(content, chunk.uncompressed_size)
    elif chunk.compression == "lz4":
        content = lz4.frame.decompress(content)
    if chunk.uncompressed_crc not in (0, zlib.crc32(content)):
        raise ValueError("the chunk fails its checksum")
    return content
